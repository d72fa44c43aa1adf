"""The commands of `layoutviz perf`. Only this table loads at start-up."""

from layoutviz.commands.spec import Command, Flag, Operand

_PRECISIONS = ("half", "single", "double", "complex", "double-complex")
_BASELINE = Flag("--baseline", "baseline", "text", "Show speed-ups over this series or file.", metavar="NAME")

_PLOT = Command(
    name="perf plot",
    target="layoutviz.perf.plot:plot",
    summary="Plot benchmark results from one or more files.",
    examples=(
        "perf plot report.xls -o report.svg",
        "perf plot before.csv after.csv --baseline before",
        "perf plot runs.csv --x size --y ms --series kernel -o tidy.csv",
    ),
    operands=(
        Operand(
            "FILE",
            "files",
            "path",
            "Results of AI-Benchmark, CLBlast, ruy, Triton, Google Benchmark or perf sweep, or any table.",
            many=True,
        ),
    ),
    flags=(
        Flag("--x", "x", "text", "The table's column of sizes or case names.", metavar="COLUMN"),
        Flag(
            "--y",
            "y",
            "words",
            "The table's columns of results; for a known format, a quantity such as time, GB/s or GFLOP/s.",
            aliases=("--metric",),
            metavar="NAME",
        ),
        Flag("--series", "series", "words", "The table's columns that name the series.", metavar="COLUMN"),
        Flag(
            "--panel-by",
            "panel_by",
            "text",
            "The table's column with a panel for each value.",
            metavar="COLUMN",
        ),
        _BASELINE,
        Flag("--labels", "labels", "words", "A name for each file, in place of its own.", metavar="A,B"),
        Flag("--unit", "unit", "text", "The unit of a table that records none, such as TFLOP/s or ms."),
        Flag(
            "--better", "better", "text", "Which way is faster, for speed-ups.", choices=("higher", "lower")
        ),
        Flag(
            "--kind", "kind", "text", "Default: bars for names, lines for sizes.", choices=("bars", "lines")
        ),
        Flag(
            "--decimal",
            "decimal",
            "text",
            "The decimal mark, where 1,234 is unclear.",
            choices=("point", "comma"),
        ),
    ),
)

_SWEEP = Command(
    name="perf sweep",
    target="layoutviz.perf.sweep.command:sweep",
    summary="Time a program, or NumPy, over the sizes of a preset, and plot the results.",
    examples=(
        "perf sweep --list",
        "perf sweep gemm --max-size 512 -o numpy.svg",
        "perf sweep ruy --max-size 32 --run 'python bench.py {m} {n} {k}' --pattern 'took ([0-9.]+) ms'",
    ),
    operands=(
        Operand("PRESET", "preset", "text", "A name from --list, or your own YAML file.", required=False),
    ),
    flags=(
        Flag("--list", "list_presets", "switch", "List the presets."),
        Flag("--dry-run", "dry_run", "switch", "Print the cases, and run nothing."),
        Flag(
            "--run",
            "run",
            "text",
            "The program and its arguments, with {m}, {n} and so on. No shell runs it.",
            metavar="COMMAND",
        ),
        Flag(
            "--pattern",
            "pattern",
            "text",
            "Finds the time in the program's output. Default: the clock.",
            metavar="REGEX",
        ),
        Flag(
            "--time-unit",
            "time_unit",
            "text",
            "The unit of that time, where none follows it.",
            choices=("s", "ms", "us", "ns"),
        ),
        Flag(
            "--timeout", "timeout", "float", "The limit for one run of the program (60).", metavar="SECONDS"
        ),
        Flag("--warmup", "warmup", "int", "Untimed runs of each case (1).", metavar="N"),
        Flag("--repeats", "repeats", "int", "Timed runs of each case. Default: the preset's.", metavar="N"),
        Flag(
            "--max-size",
            "max_size",
            "text",
            "Skip cases with m, n or k above this, such as 512 or 1M.",
            metavar="N",
        ),
        Flag(
            "--set", "settings", "words", "Fix an argument in every case, as in k=64.", metavar="NAME=VALUE"
        ),
        Flag("--precision", "precision", "text", "The element type (single).", choices=_PRECISIONS),
        Flag("--label", "label", "text", "The name of the series. Default: the program's.", metavar="NAME"),
        Flag(
            "--results",
            "results",
            "text",
            "The file of results. Default: OUTPUT.PRESET.jsonl.",
            metavar="FILE",
        ),
        Flag("--restart", "restart", "switch", "Discard saved results, and measure every case again."),
    ),
    embeddable=False,
    wants_output=True,
)

_REPORT = Command(
    name="perf report",
    target="layoutviz.perf.trace.report:report",
    summary="Say what bounds each operation in a Tenstorrent ops trace, and what to change.",
    examples=(
        "perf report ops.csv",
        "perf report ops.csv --arch p100 --id-range 5-12 -o table.csv",
        "perf report ops.csv --start-signpost start --end-signpost stop -o roofline.svg",
    ),
    operands=(
        Operand("TRACE", "traces", "path", "The profiler's ops CSV, or one for each machine.", many=True),
    ),
    flags=(
        Flag(
            "--start-signpost",
            "start_signpost",
            "text",
            "Start after this signpost. Default: the last one.",
            metavar="NAME",
        ),
        Flag("--end-signpost", "end_signpost", "text", "End before this signpost.", metavar="NAME"),
        Flag("--ignore-signposts", "ignore_signposts", "switch", "Report the whole trace."),
        Flag("--print-signposts", "print_signposts", "switch", "List the signposts between start and end."),
        Flag("--id-range", "id_range", "text", "Only these IDs: 5-10, 31- or -12.", metavar="RANGE"),
        Flag(
            "--arch",
            "arch",
            "text",
            "wormhole, blackhole (p150), p100, bh20 or n1. Default: the trace's.",
            metavar="NAME",
        ),
        Flag(
            "--min-percentage",
            "min_percentage",
            "float",
            "Star the rows with this share of the total (0.5).",
            metavar="P",
        ),
        Flag("--no-advice", "no_advice", "switch", "Leave out the advice."),
        Flag("--no-summary", "no_summary", "switch", "Leave out the totals."),
        Flag("--no-host-ops", "no_host_ops", "switch", "Leave out the operations that ran on the host."),
        Flag("--no-merge-devices", "no_merge_devices", "switch", "Keep a row for each device."),
        Flag(
            "--tracing-mode", "tracing_mode", "switch", "Keep the file's order, not that of the host's clock."
        ),
        Flag(
            "--group-by",
            "group_by",
            "text",
            "How the totals are grouped (op).",
            choices=("op", "memory", "category"),
        ),
        Flag(
            "--active-experts",
            "active_experts",
            "int",
            "For sparse matmuls that record no count.",
            metavar="N",
        ),
    ),
)

COMMANDS: tuple[Command, ...] = (_PLOT, _SWEEP, _REPORT)
