"""Words to a command with its arguments."""

import re
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from layoutviz.commands.classic import COMMANDS as CLASSIC
from layoutviz.commands.common import LOOK_FLAGS, OUTPUT_FLAGS
from layoutviz.commands.registry import GROUPS, all_commands, find_command, flags_of, spelling_key, spellings
from layoutviz.commands.spec import Command, Flag
from layoutviz.commands.values import continues_numbers, flag_value, is_flag, value
from layoutviz.commands.words import tidy
from layoutviz.errors import LayoutError, did_you_mean, listed, shortened


class Invocation(NamedTuple):
    command: Command
    arguments: dict[str, Any]  # for the command's function
    look: dict[str, Any]  # for Figure.styled
    output: dict[str, Any]  # the output flags that were given, by key
    notes: list[str]

    @property
    def inputs(self) -> list[Path]:
        """The files and folders that the command reads."""
        values = (given if isinstance(given, tuple) else (given,) for given in self.arguments.values())
        return [item for items in values for item in items if isinstance(item, Path)]


def parse_words(words: Iterable[str], base: Path | None = None) -> Invocation:
    """`base` is the folder that relative paths start from, if not the current one."""
    command, rest = split_command(tidy(words))
    given: dict[str, Any] = {}
    operands: list[str] = []
    notes = []
    queue = deque(rest)
    while queue:
        word = queue.popleft()
        if word == "--":
            operands += queue
            break
        if not is_flag(word):
            operands.append(word)
            continue
        typed = word.partition("=")[0]
        flag = _flag(command, typed)
        found = _read_flag(flag, word, queue, base)
        if flag not in flags_of(command):
            notes.append(f"{typed} has no effect on {command.name}.")
        else:
            given[flag.key] = given.get(flag.key, ()) + found if flag.kind == "words" else found
    if re.fullmatch(r"0[ ,]1|1[ ,]0", " ".join([given.get("output", ""), *operands])) and command in CLASSIC:
        raise LayoutError("-o is always the output's name. For the order of the dimensions, use --order.")
    given |= _operands(command, operands, base)
    if not command.draws:
        return Invocation(command, given, {}, {}, notes)
    look = {flag.key: given.pop(flag.key) for flag in LOOK_FLAGS if flag.key in given}
    if look.pop("no_title", False):
        look["title"] = ""
    output = {flag.key: given.pop(flag.key) for flag in OUTPUT_FLAGS if flag.key in given}
    output.pop("force", None)
    return Invocation(command, given, look, output, list(dict.fromkeys(notes)))


def split_command(words: list[str]) -> tuple[Command, list[str]]:
    """The command, wherever it stands among the flags, and the other words."""
    names: list[str] = []
    modes: list[str] = []
    rest: list[str] = []
    queue = deque(words)
    while queue:
        word = queue.popleft()
        typed, equals, attached = word.partition("=")
        named = bool(names) and " ".join(names) not in GROUPS
        if is_flag(word) and spelling_key(typed) == "plot":
            modes.append((attached if equals else queue.popleft() if queue else "").lower())
        elif named:
            rest.append(word)
        elif not is_flag(word):
            names.append(word.lower())
        else:
            rest += [word, *_skip_value(word, queue)]
    return _command(" ".join(names), modes), rest


def _skip_value(word: str, queue: deque[str]) -> list[str]:
    key = spelling_key(word.partition("=")[0])
    for commands in (lambda: CLASSIC, all_commands):
        for command in commands():
            if flag := spellings(command).get(key):
                return _take_words(flag, "=" in word, queue)
    # An unknown flag is reported once the command is known; its values must not pass for the command.
    taken = []
    while queue and not is_flag(queue[0]) and queue[0] not in GROUPS and not find_command(queue[0]):
        taken.append(queue.popleft())
    return taken


def _command(name: str, modes: list[str]) -> Command:
    classic = [command.name for command in CLASSIC]
    for mode in modes:
        if mode not in classic:
            raise LayoutError(
                f"-plot takes {listed(classic)}, not '{shortened(mode)}'.{did_you_mean(mode, classic)}"
            )
        if name not in ("", mode):
            raise LayoutError(
                f"The command is {shortened(name)}, but -plot says {mode}. Drop one of the two."
            )
    name = name or (modes[-1] if modes else "blocked")
    if command := find_command(name):
        return command
    known = [command.name for command in all_commands()]
    if name in GROUPS:
        raise LayoutError(
            f"{name} needs a command. Use {listed(other for other in known if other.startswith(name))}."
        )
    raise LayoutError(f"Unknown command '{shortened(name)}'.{did_you_mean(name, known)} Use {listed(known)}.")


def _flag(command: Command, typed: str) -> Flag:
    key = spelling_key(typed)
    if flag := spellings(command).get(key):
        return flag
    see_help = f"See layoutviz {command.name} --help."
    if others := [other.name for other in all_commands() if key in spellings(other)]:
        raise LayoutError(f"{typed} is a flag of {listed(others, 'and')}, not of {command.name}. {see_help}")
    names = {
        spelling_key(name): name
        for flag in spellings(command).values()
        for name in (flag.name, *flag.aliases)
    }
    near = did_you_mean(key, names).removeprefix(" Did you mean ").removesuffix("?")
    guess = f" Did you mean {names[near]}?" if near else ""
    raise LayoutError(f"Unknown flag {shortened(typed)}.{guess} {see_help}")


def _take_words(flag: Flag, has_attached: bool, queue: deque[str]) -> list[str]:
    taken = []
    while flag.kind == "ints" and queue and continues_numbers(queue[0]):
        taken.append(queue.popleft())
    if flag.kind != "switch" and not taken and not has_attached and queue and not is_flag(queue[0]):
        taken.append(queue.popleft())
    return taken


def _read_flag(flag: Flag, word: str, queue: deque[str], base: Path | None) -> Any:
    typed, equals, attached = word.partition("=")
    if flag.kind == "switch":
        if equals:
            raise LayoutError(f"{typed} takes no value. Write {typed} alone, or leave it out.")
        return True
    words = [attached] * bool(equals) + _take_words(flag, bool(equals), queue)
    if not words:
        raise LayoutError(f"{typed} needs a value. Write {typed} {flag.placeholder}.")
    return flag_value(flag, typed, words, base)


def _operands(command: Command, words: list[str], base: Path | None) -> dict[str, Any]:
    found: dict[str, Any] = {}
    example = f"as in: layoutviz {command.examples[0]}"
    for operand in command.operands:
        count = len(words) if operand.many else 1
        values = tuple(value(operand.kind, operand.name, word, base) for word in words[:count])
        words = words[count:]
        if values:
            found[operand.key] = values if operand.many else values[0]
        elif operand.required:
            raise LayoutError(f"{command.name} needs {operand.name}, {example}")
    if words:
        raise LayoutError(
            f"Unexpected '{shortened(words[0])}'. Put values after their flags and quote text, {example}"
        )
    return found
