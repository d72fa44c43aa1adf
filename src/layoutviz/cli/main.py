"""The entry point: turns every way of ending into a message and an exit status."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from layoutviz.cli import terminal
from layoutviz.errors import LayoutError, RenderError
from layoutviz.files import reason

INTERRUPTED = 130
_FOR_TYPER = ("installcompletion", "showcompletion")


def main() -> None:
    terminal.prepare_streams()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that temporary files are removed
    sys.exit(run(sys.argv[1:]))


def run(words: Sequence[str]) -> int:
    try:
        return _route(list(words))
    except LayoutError as problem:
        status, message = 2, str(problem)
    except RenderError as problem:
        status, message = 1, str(problem)
    except KeyboardInterrupt:
        status, message = INTERRUPTED, "Interrupted. No file is half-written."
    except OSError as problem:
        place = problem.filename or "the output"
        status, message = 1, f"Cannot use {place}: {reason(problem)}. Check its space and permissions."
        if isinstance(problem, BrokenPipeError):
            message = "The pipe was closed before all output was read."
        _abandon_standard_output()
    with suppress(OSError):
        terminal.error(message)
    return status


def _route(words: list[str]) -> int:
    from layoutviz.commands.registry import spelling_key

    before_operands = words[: words.index("--")] if "--" in words else words
    flags = {spelling_key(word) for word in before_operands if word.startswith("-")}
    if "version" in flags:
        from layoutviz.version import __version__

        terminal.say(f"layoutviz {__version__}")
        return 0
    # Importing Typer takes as long as drawing a figure, so it loads only for help and completion.
    if not words or flags & {"h", "help"}:
        from layoutviz.cli.app import show_help

        return show_help(words)
    if flags.intersection(_FOR_TYPER):
        from layoutviz.cli.app import run_typer

        return run_typer(words)
    from layoutviz.cli.dispatch import dispatch

    return dispatch(words)


def _abandon_standard_output() -> None:
    """Python flushes again on exit, and would print a second error."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
