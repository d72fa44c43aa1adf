"""The Typer application, built from the command tables: subcommands, help and shell completion."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

import typer

from layoutviz.cli.dispatch import dispatch
from layoutviz.commands.grammar import split_command
from layoutviz.commands.registry import GROUPS, all_commands, flags_of, spelling_key
from layoutviz.commands.spec import Command, Flag, Operand
from layoutviz.commands.values import is_flag

_PLAIN_HELP: dict[str, Any] = {
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
    "context_settings": {"max_content_width": 110},
}
_ABOUT = "Show where every element of a tensor lives: in which warp, lane and register, or in which bank."
_SPELLING = "Flags take one dash or two, in any letter case. Numbers may be written 2 2, 2x2 or 2,2."


def _examples(lines: list[str]) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  layoutviz {line}" for line in lines)  # \b keeps the lines apart


def _option(flag: Flag) -> Parameter:
    switch = flag.kind == "switch"
    option = typer.Option(
        False if switch else None,
        flag.name,
        help=flag.help,
        hidden=not flag.help,
        metavar=None if switch else flag.placeholder,
        show_default=False,
        autocompletion=(lambda: list(flag.choices)) if flag.choices else None,
    )
    return Parameter(flag.key, Parameter.KEYWORD_ONLY, default=option, annotation=bool if switch else str)


def _argument(operand: Operand) -> Parameter:
    argument = typer.Argument(
        ... if operand.required else None, help=operand.help, metavar=operand.name, show_default=False
    )
    kind = list[str] if operand.many else str
    return Parameter(operand.key, Parameter.KEYWORD_ONLY, default=argument, annotation=kind)


def _subcommand(command: Command) -> Callable[..., None]:
    def subcommand(**given: Any) -> None:
        words = command.name.split()
        for flag in flags_of(command):
            if given[flag.key] not in (None, False):
                words.append(flag.name if flag.kind == "switch" else f"{flag.name}={given[flag.key]}")
        words.append("--")
        for operand in command.operands:
            if given[operand.key]:
                words += given[operand.key] if operand.many else [given[operand.key]]
        raise typer.Exit(dispatch(words))

    parameters = [*map(_argument, command.operands), *map(_option, flags_of(command))]
    vars(subcommand)["__signature__"] = Signature(parameters)
    subcommand.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return subcommand


def _application() -> typer.Typer:
    commands = all_commands()
    first_examples = [command.examples[0] for command in commands if command.name in ("dot", "lds", "ir")]
    epilog = f"{_examples([*first_examples, '--version'])}\n\n{_SPELLING}"
    root = typer.Typer(help=_ABOUT, epilog=epilog, **_PLAIN_HELP)
    groups = {"": root}
    for name, summary in GROUPS.items():
        examples = [command.examples[0] for command in commands if command.name.startswith(name)]
        groups[name] = typer.Typer(help=summary, epilog=_examples(examples), **_PLAIN_HELP)
        root.add_typer(groups[name], name=name)
    for command in commands:
        group, _, name = command.name.rpartition(" ")
        register = groups[group].command(
            name, help=command.summary, short_help=command.summary, epilog=_examples(list(command.examples))
        )
        register(_subcommand(command))
    return root


app = _application()


def run_typer(words: list[str]) -> int:
    try:
        app(words, prog_name="layoutviz")
    except SystemExit as end:
        return int(end.code or 0)
    return 0


def show_help(words: list[str]) -> int:
    """Help on the command that `words` name, or on all. With no words, a shell may be asking to complete."""
    rest = [word for word in words if not (is_flag(word) and spelling_key(word) in ("h", "help"))]
    names = split_command(rest)[0].name.split() if rest and " ".join(rest) not in GROUPS else rest
    return run_typer([*names, "--help"])
