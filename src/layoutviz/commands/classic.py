"""The four commands that take the flags of ROCm's plot_layout.py, in all of its generations."""

from layoutviz.commands.common import ARCH, DTYPE, FAIL_ON_CONFLICT, PHASE, SUGGEST, WAVE_SIZE
from layoutviz.commands.spec import Command, Flag


def _pair(name: str, key: str, help: str, *aliases: str) -> Flag:
    return Flag(name, key, "ints", help, aliases, counts=(2,), metavar="R C")


_SHAPE = Flag("--shape", "shape", "ints", "The M×K tensor, also as M N K", counts=(2, 3), metavar="M K")
_SIZE_PER_THREAD = _pair("--sizePerThread", "size_per_thread", "Neighbouring elements in a lane [1 4]", "-s")
_THREADS_PER_WARP = _pair("--threadsPerWarp", "threads_per_warp", "Lanes down and across [16 4]", "-t")
_WARPS_PER_CTA = _pair("--warpsPerCTA", "warps_per_cta", "Warps down and across [1 4]", "-w")
_ORDER = Flag("--order", "order", "ints", "Dimensions, fastest first [1 0]", counts=(2,), metavar="D D")
_NON_K_DIM = Flag("--nonKDim", "non_k_dim", "int", "The instruction's M and N", choices=("16", "32"))
_K_WIDTH = Flag("--kWidth", "k_width", "int", "Neighbours along K in a lane", ("--kpack",))
_MFMA_TRANS = Flag("--mfmaTrans", "mfma_trans", "switch", "The transposed MFMA layout")
_LAYOUT = Flag(
    "--layout",
    "layout",
    "text",
    "How the tile is stored [none]",
    ("--lds_layout",),
    ("swizzle", "padding", "none"),
)
_ACCESS = Flag(
    "--access",
    "access",
    "text",
    "Read as an operand, or write [none]",
    ("--lds_access",),
    ("read", "write", "none"),
)
_AMD_ARCH = ARCH._replace(help="gfx942, gfx950, gfx1250, ... [the oldest fit]")
_BROADCAST = Flag("--broadcast", "broadcast", "switch", "Allow a tensor smaller than the CTA tile")

COMMANDS = (
    Command(
        "blocked",
        "layoutviz.api:blocked",
        "Draw a blocked layout: warps, lanes and registers.",
        (
            "blocked --sizePerThread 1 8 --threadsPerWarp 8 8 --warpsPerCTA 4 1",
            "blocked --shape 64 64 -s 4 1 -t 8 4 -w 2 2 --order 0 1 -o tile.svg",
        ),
        (
            _SHAPE._replace(aliases=("-b", "--blockShape", "--tensorShape")),
            _SIZE_PER_THREAD,
            _THREADS_PER_WARP,
            _WARPS_PER_CTA,
            _ORDER,
            WAVE_SIZE,
            _BROADCAST,
            DTYPE._replace(help="Also judge the global load of this type"),
            Flag("--rowName", "row_name", "text", "The rows' name [M]", ("-r", "--dim0")),
            Flag("--colName", "col_name", "text", "The columns' name [K]", ("-c", "--dim1")),
            Flag("--matrixB", "matrix_b", "switch", "Name the axes K and N", ("-B",)),
        ),
    ),
    Command(
        "dot",
        "layoutviz.api:dot",
        "Draw A, B and C of a matrix product, and its instruction.",
        (
            "dot --shape 32 128 64 --warpsPerCTA 2 2",
            "dot --arch gfx950 --shape 128 128 128 --warpsPerCTA 2 2 --dtypeA f4 --scale",
        ),
        (
            Flag(
                "--shape",
                "shape",
                "ints",
                "C[M,N] = A[M,K] · B[K,N] [32 128 64]",
                counts=(3,),
                metavar="M N K",
            ),
            Flag(
                "--dotShape", "dot_shape", "ints", "The same, and nonKDim is 16", counts=(3,), metavar="M N K"
            ),
            _WARPS_PER_CTA,
            _pair("--tilesPerWarp", "tiles_per_warp", "Neighbouring instructions in a warp [1 1]"),
            _AMD_ARCH,
            _NON_K_DIM,
            _K_WIDTH,
            Flag("--kGroup", "k_group", "int", "Vectors of kWidth in one instruction"),
            Flag(
                "--dtypeA",
                "dtype_a",
                "text",
                "fp16 bf16 fp8 bf8 fp6 bf6 f4 i8 [fp16]",
                ("--dtype",),
                metavar="TYPE",
            ),
            Flag("--dtypeB", "dtype_b", "text", "B's type [A's]", metavar="TYPE"),
            _MFMA_TRANS,
            Flag("--scale", "scale", "switch", "Also draw the scales of an f8f6f4 instruction"),
            WAVE_SIZE,
            _BROADCAST,
        ),
    ),
    Command(
        "wmma",
        "layoutviz.api:wmma",
        "Draw the lanes and registers of the f16 WMMA instruction.",
        ("wmma --waveSize 64", "wmma --arch rdna4"),
        (WAVE_SIZE, ARCH._replace(help="rdna3, rdna4 or gfx1250 [rdna3]")),
    ),
    Command(
        "lds",
        "layoutviz.api:lds",
        "Draw a tile in the banks of shared memory, and count conflicts.",
        (
            "lds --shape 32 64 --kWidth 8 --layout swizzle --access read",
            "lds --arch gfx950 --shape 64 64 --access read --suggest",
        ),
        (
            _SHAPE,
            _pair("--tensorShape", "tensor_shape", "The same, and nonKDim is 16"),
            _LAYOUT,
            _ACCESS,
            _AMD_ARCH,
            DTYPE._replace(aliases=("--dtypeA",)),
            Flag("--banks", "banks", "int", "Banks of 4 bytes", choices=("32", "64")),
            _K_WIDTH,
            _NON_K_DIM,
            _MFMA_TRANS,
            Flag("--mnContig", "mn_contig", "switch", "The tile is K×N, contiguous along N"),
            Flag("--mfma-trans-load", "trans_load", "switch", "Use the transposing read"),
            _SIZE_PER_THREAD,
            _THREADS_PER_WARP,
            _ORDER,
            Flag("--swizzleVec", "swizzle_vec", "int", "Elements that the swizzle keeps together"),
            Flag("--perPhase", "per_phase", "int", "Rows that share a phase [Triton's choice]"),
            Flag("--maxPhase", "max_phase", "int", "Phases of the swizzle [Triton's choice]"),
            Flag("--padInterval", "pad_interval", "int", "Bytes between paddings"),
            Flag("--padAmount", "pad_amount", "int", "Bytes of padding"),
            Flag("--sharedLayout", "shared_layout", "text", "[[interval, amount], ...], [[row, col], ...]"),
            WAVE_SIZE,
            PHASE,
            SUGGEST,
            FAIL_ON_CONFLICT,
        ),
    ),
)
