"""The commands that draw no figure of their own."""

from layoutviz.commands.common import DPI, ENGINE, TEMPLATES, THEME
from layoutviz.commands.spec import Command, Flag, Operand

COMMANDS = (
    Command(
        "build",
        "layoutviz.cli.build:build",
        "Draw the figures of a YAML manifest that have changed.",
        ("build figures.yaml --out figures", "build figures.yaml --out figures --check"),
        (
            Flag("--out", "out", "path", "The folder for the figures", ("-o", "--output"), metavar="DIR"),
            Flag("--jobs", "jobs", "int", "Figures drawn at once [one for each core]", ("-j",)),
            Flag("--check", "check", "switch", "Write nothing; exit with 1 if a file is stale or missing"),
            Flag("--watch", "watch", "switch", "Keep running, and redraw on a change"),
            THEME,
            ENGINE,
            DPI,
            TEMPLATES,
        ),
        (Operand("FILE", "file", "path", "The manifest"),),
        draws=False,
        embeddable=False,
    ),
    Command(
        "doctor",
        "layoutviz.cli.doctor:doctor",
        "Say what is installed, and how to get what is missing.",
        ("doctor",),
        draws=False,
        embeddable=False,
    ),
)
