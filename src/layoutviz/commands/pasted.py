"""The commands that start from what a compiler printed, or from an instruction's name."""

from layoutviz.commands.common import ARCH, DTYPE, FAIL_ON_CONFLICT, PHASE, SUGGEST, WAVE_SIZE
from layoutviz.commands.spec import Command, Flag, Operand

_SHAPE = Flag("--shape", "shape", "ints", "The tensor's shape, unless the text gives it", metavar="N ...")
_LAYOUT_HELP = "MLIR, Gluon or CuTe text, a file, or -"
_BLOCKED = "BlockedLayout([1, 8], [8, 8], [4, 1], [1, 0])"

COMMANDS = (
    Command(
        "show",
        "layoutviz.api:show",
        "Draw any layout from its text.",
        (
            f'show "{_BLOCKED}" --shape 64 64 --where 3,8',
            'show "Sw<3,3,3> o _0 o (8,64):(64,1)"',
            'show "((4,8),(2,2)):((32,1),(16,8))" --tv --shape 16 8',
        ),
        (
            _SHAPE,
            Flag("--where", "where", "ints", "Say and mark who holds this element", metavar="R,C"),
            Flag("--lane", "lane", "int", "Say and mark what this lane holds"),
            Flag("--warp", "warp", "int", "The warp to enlarge [0]", ("--warpId",)),
            Flag("--tv", "tv", "switch", "The CuTe layout maps (thread, value) to a tile"),
            Flag("--regBase", "reg_base", "text", "In place of LAYOUT: register bases", metavar="BASES"),
            Flag("--laneBase", "lane_base", "text", "Lane bases, as in [[1,0],[2,0]]", metavar="BASES"),
            Flag("--warpBase", "warp_base", "text", "Warp bases", metavar="BASES"),
            Flag("--blockBase", "block_base", "text", "Bases of the CTAs in a cluster", metavar="BASES"),
            DTYPE,
            ARCH._replace(help="The chip whose banks a shared layout is drawn in [32 banks]"),
        ),
        (Operand("LAYOUT", "layout", "source", _LAYOUT_HELP, required=False),),
    ),
    Command(
        "ir",
        "layoutviz.api:ir",
        "Report on every layout of a compiled Triton kernel.",
        ("ir matmul.ttgir -o report.html", "ir matmul.ttgir --suggest --fail-on-conflict"),
        (
            Flag("--select", "select", "text", "Draw one layout or dot from the table", metavar="NAME"),
            ARCH._replace(help="The chip [the module's target]"),
            SUGGEST,
            FAIL_ON_CONFLICT,
        ),
        (Operand("FILE", "source", "path", "A .ttgir file, a folder of them, or -"),),
    ),
    Command(
        "instr",
        "layoutviz.commands.instr:draw_or_list",
        "Draw the registers of a matrix instruction.",
        ("instr v_mfma_f32_32x32x8_f16 --arch cdna3", "instr mma.m16n8k16.f16", "instr --list --arch rdna4"),
        (
            ARCH._replace(help="The chip [the oldest that has it]"),
            WAVE_SIZE,
            Flag("--dtypeA", "dtype_a", "text", "A's format in an f8f6f4 instruction", metavar="TYPE"),
            Flag("--dtypeB", "dtype_b", "text", "B's format [A's]", metavar="TYPE"),
            Flag("--lane", "lane", "int", "The lane whose registers are drawn [0]"),
            Flag("--list", "list_names", "switch", "List the instructions"),
        ),
        (Operand("NAME", "name", "text", "The mnemonic", required=False),),
    ),
    Command(
        "banks",
        "layoutviz.api:banks",
        "Count the bank conflicts of a read or a write.",
        (
            f'banks --shared "SwizzledSharedLayout(8, 1, 1, [1, 0])" --write "{_BLOCKED}" '
            "--shape 64 64 --dtype fp16 --arch gfx942 --suggest",
            "banks --addresses addresses.txt --bytes 16 --arch gfx950",
        ),
        (
            Flag("--shared", "shared", "source", f"The shared layout: {_LAYOUT_HELP}", metavar="LAYOUT"),
            Flag("--read", "read", "source", "The register layout that is read into", metavar="LAYOUT"),
            Flag("--write", "write", "source", "The register layout that is written from", metavar="LAYOUT"),
            _SHAPE,
            DTYPE,
            ARCH,
            Flag(
                "--addresses",
                "addresses",
                "path",
                "In place of layouts: each lane's byte address",
                metavar="FILE",
            ),
            Flag("--op", "op", "text", "What is done at the addresses [read]", choices=("read", "write")),
            Flag("--bytes", "bytes_per_lane", "int", "Bytes at each address", ("--bytesPerLane",)),
            Flag("--instruction", "instruction", "text", "Count this instruction", metavar="NAME"),
            PHASE,
            SUGGEST,
            FAIL_ON_CONFLICT,
        ),
    ),
    Command(
        "diff",
        "layoutviz.api:diff",
        "Draw two layouts, and what a conversion between them moves.",
        (f'diff "{_BLOCKED}" "BlockedLayout([2, 4], [4, 16], [4, 1], [1, 0])" --shape 64 64 --dtype fp16',),
        (_SHAPE, DTYPE._replace(help="Also judge the global load of a blocked layout")),
        (Operand("A", "source", "source", _LAYOUT_HELP), Operand("B", "target", "source", "The same")),
    ),
)
