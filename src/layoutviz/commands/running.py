"""Calling a command's function."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from layoutviz.commands.grammar import Invocation, parse_words
from layoutviz.commands.spec import Command
from layoutviz.commands.words import split_line
from layoutviz.errors import LayoutError
from layoutviz.output.figure import Figure


def function_of(command: Command) -> Callable[..., Any]:
    module, _, name = command.target.partition(":")
    function: Callable[..., Any] = getattr(import_module(module), name)
    return function


def draw(invocation: Invocation, **more: Any) -> Figure | str:
    """The figure with its look, or the text that the command prints in place of one."""
    result: Figure | str = function_of(invocation.command)(**invocation.arguments, **more)
    if isinstance(result, str):
        return result
    styled = result.styled(**invocation.look)
    styled.notes[:0] = invocation.notes
    return styled


def parse_embedded(line: str, base: Path | None = None) -> Invocation:
    """A command that stands in a document or a program: it may draw, and do nothing else."""
    words = split_line(line)
    if not words:
        raise LayoutError("The command is empty. Write one such as: dot -shape 32 128 64")
    invocation = parse_words(words, base)
    if not invocation.command.embeddable:
        raise LayoutError(
            f"{invocation.command.name} runs only from the command line. Run it there, then draw its result."
        )
    if Path("-") in invocation.inputs:
        raise LayoutError("Standard input is read only on the command line. Name a file in place of -.")
    return invocation


def draw_embedded(invocation: Invocation) -> Figure:
    result = draw(invocation)
    if isinstance(result, str):
        raise LayoutError(
            f"This {invocation.command.name} command prints a list. Name a figure to draw instead."
        )
    return result


def figure(command: str) -> Figure:
    """The figure that a command line draws, such as `"dot -shape 32 128 64 -warpsPerCTA 2 2"`."""
    invocation = parse_embedded(command)
    result = draw_embedded(invocation)
    result.notes += [f"--{key} has no effect here: give it to save()." for key in invocation.output]
    return result
