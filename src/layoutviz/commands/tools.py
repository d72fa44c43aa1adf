"""The commands that draw no figure of their own."""

from layoutviz.commands.spec import Command

COMMANDS = (
    Command(
        "doctor",
        "layoutviz.cli.doctor:doctor",
        "Say what is installed, and how to get what is missing.",
        ("doctor",),
        draws=False,
        embeddable=False,
    ),
)
