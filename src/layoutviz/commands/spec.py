"""How a command and its flags are declared. Parsing, help and completion all read these tables."""

from typing import Literal, NamedTuple

Kind = Literal[
    "switch",  # no value; gives True
    "int",
    "float",
    "ints",  # 2 2, 2x2, 2,2 or [2, 2]; gives a tuple
    "text",
    "words",  # a,b or the flag repeated; gives a tuple
    "path",  # a file or folder that the command reads; gives a Path, `-` for standard input
    "source",  # the text itself, or a Path where it names a file or is `-`
]


class Flag(NamedTuple):
    name: str  # the spelling that help shows; case, `-`, `_` and the number of dashes are free
    key: str  # the keyword that the command's function takes
    kind: Kind
    help: str  # empty hides the flag
    aliases: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    counts: tuple[int, ...] = ()  # how many numbers an "ints" flag takes; empty for any
    metavar: str = ""

    @property
    def placeholder(self) -> str:
        """What stands for the value in help and messages."""
        return (
            self.metavar
            or "|".join(self.choices)
            or {"int": "N", "ints": "N ..."}.get(self.kind, self.kind.upper())
        )


class Operand(NamedTuple):
    """An argument without a flag."""

    name: str
    key: str
    kind: Kind
    help: str
    required: bool = True
    many: bool = False  # takes all that remain; gives a tuple


class Command(NamedTuple):
    """`target`, as `module:function`, is imported on use and called with the keywords that were given.

    A command that `draws` also takes the output and look flags, and its function returns a Figure, or text
    to print (as for `--list`). Any other prints for itself and returns the exit status.
    """

    name: str  # "dot", or "perf plot" in a group
    target: str
    summary: str
    examples: tuple[str, ...]  # without the program's name
    flags: tuple[Flag, ...] = ()
    operands: tuple[Operand, ...] = ()
    draws: bool = True
    embeddable: bool = True  # false for what a manifest, a docs page or `layoutviz.figure` must not start
    wants_output: bool = False  # the function also takes `output`: the file to be written, or None
