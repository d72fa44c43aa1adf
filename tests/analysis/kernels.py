"""Small kernels in TTGIR."""

from layoutviz.readers.ttgir import read_kernels

ALIASES = {
    "hip": """
#rows = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.amd_mfma<{version = 3, warpsPerCTA = [2, 2], instrShape = [32, 32, 8], isTransposed = true}>
#a = #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 8}>
#b = #ttg.dot_op<{opIdx = 1, parent = #mma, kWidth = 8}>
""",
    "cuda": """
#rows = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>
#a = #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>
#b = #ttg.dot_op<{opIdx = 1, parent = #mma, kWidth = 2}>
""",
}
HEAD = """
#plain = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
#turned = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 1]}>
#smem = #ttg.shared_memory
"""
POINTERS = "tensor<64x64x!tt.ptr<f16>, #rows>"
ROWS = "tensor<64x64xf16, #rows>"
PLAIN = "!ttg.memdesc<64x64xf16, #plain, #smem, mutable>"
TURNED = "!ttg.memdesc<64x64xf16, #turned, #smem, mutable>"
A, B, C = "tensor<64x64xf16, #a>", "tensor<64x64xf16, #b>", "tensor<64x64xf16, #mma>"

#: The product of a tile with its own transpose.
GRAM = f"""
%x = tt.load %p : {POINTERS}
%s = ttg.local_alloc %x : ({ROWS}) -> {PLAIN}
%t = ttg.memdesc_trans %s {{order = array<i32: 1, 0>}} : {PLAIN} -> {TURNED}
%a = ttg.local_load %s : {PLAIN} -> {A}
%b = ttg.local_load %t : {TURNED} -> {B}
%zero = arith.constant dense<0.0> : {C}
%c = tt.dot %a, %b, %zero : {A} * {B} -> {C}
%d = arith.addf %c, %c : {C}
%y = ttg.convert_layout %d : {C} -> {ROWS}
tt.store %p, %y : {POINTERS}
"""
COPY = f"""
%s = ttg.local_alloc : () -> {PLAIN}
%token = ttg.async_copy_global_to_local %p, %s {{contiguity = 8 : i32}} : {POINTERS} -> {PLAIN[12:]}
"""
FIRST_LINE = 13


def kernel(body, target="hip:gfx942"):
    """The body starts on FIRST_LINE."""
    aliases = ALIASES["cuda" if target.startswith("cuda") else "hip"]
    attributes = f'"ttg.num-warps" = 4 : i32, ttg.target = "{target}"' if target else ""
    function = f"tt.func public @k(%p: {POINTERS}) {{\n{body}tt.return\n}}"
    return read_kernels(f"{aliases}{HEAD}module attributes {{{attributes}}} {{\n{function}\n}}\n")[0]
