"""All commands, and the flags that each takes."""

from functools import cache
from importlib import import_module

from layoutviz.commands.classic import COMMANDS as CLASSIC
from layoutviz.commands.common import LOOK_FLAGS, OUTPUT_FLAGS
from layoutviz.commands.spec import Command, Flag

GROUPS = {"perf": "Plot benchmark results, run sweeps, and report on traces."}
_TABLES = ("classic", "pasted", "perf", "tools")


def _table(name: str) -> tuple[Command, ...]:
    commands: tuple[Command, ...] = import_module(f"layoutviz.commands.{name}").COMMANDS
    return commands


def all_commands() -> list[Command]:
    return [command for table in _TABLES for command in _table(table)]


def find_command(name: str) -> Command | None:
    """Reads no more tables than it must."""
    tables = [table for table in _TABLES if table not in GROUPS or name.startswith(table)]
    return next((command for table in tables for command in _table(table) if command.name == name), None)


def flags_of(command: Command) -> tuple[Flag, ...]:
    return command.flags + (OUTPUT_FLAGS + LOOK_FLAGS if command.draws else ())


def spelling_key(word: str) -> str:
    """What all spellings of a flag have in common. One letter keeps its case: -b is not -B."""
    bare = word.replace("-", "").replace("_", "")
    return bare if len(bare) == 1 else bare.lower()


@cache
def spellings(command: Command) -> dict[str, Flag]:
    # Early generations of ROCm's script take every flag in every mode, with or without effect.
    tolerated = tuple(flag for other in CLASSIC for flag in other.flags) if command in CLASSIC else ()
    return {
        spelling_key(name): flag
        for flag in tolerated + flags_of(command)
        for name in (flag.name, *flag.aliases)
    }
