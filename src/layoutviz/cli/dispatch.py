"""One command line, from its words to files, messages and an exit status."""

import sys
from collections.abc import Sequence
from typing import Any

from layoutviz.cli import terminal
from layoutviz.commands.grammar import Invocation, parse_words
from layoutviz.commands.running import draw, function_of
from layoutviz.errors import LayoutError
from layoutviz.output.figure import Figure, check_writable, output_path

DEFAULT_NAME = "myplot"


def dispatch(words: Sequence[str]) -> int:
    invocation = parse_words(words)
    if not invocation.command.draws:
        status: int = function_of(invocation.command)(**invocation.arguments)
        return status
    return _draw(invocation)


def _draw(invocation: Invocation) -> int:
    options = dict(invocation.output)
    asked_for_file = "output" in options or "format" in options
    name = options.pop("output", DEFAULT_NAME)
    path = None if name == "-" else output_path(name, options.get("format"))[0]
    if path:
        check_writable(path)
        if any(path.resolve() == source.resolve() for source in invocation.inputs):
            raise LayoutError(
                f"The output {path} is also an input, and would be lost. Choose another name with -o."
            )
    figure = draw(invocation, **({"output": path} if invocation.command.wants_output else {}))
    if isinstance(figure, str):
        terminal.say(figure)
        return 0
    written = ""
    if path is None:
        _to_standard_output(figure, options)
    elif asked_for_file or figure.saves_by_default:
        figure.save(path, **options)
        written = f"Wrote {path}"
    for note in figure.notes:
        terminal.note(note)
    if path:
        terminal.say(figure.summary)
        terminal.say(written)
    elif invocation.output.get("format") != "txt" or not sys.stdout.isatty():  # txt opens with the summary
        terminal.say(figure.summary, sys.stderr)
    if figure.failure:
        terminal.error(figure.failure)
    return 1 if figure.failure else 0


def _to_standard_output(figure: Figure, options: dict[str, Any]) -> None:
    format = options.pop("format", "pdf")
    if format in ("pdf", "png") and sys.stdout.isatty():
        raise LayoutError(f"A {format.upper()} cannot be shown in a terminal. Use --format txt, or -o NAME.")
    if options.pop("keep", False):
        figure.notes.append("--keep has no effect with -o -.")
    remaining = memoryview(figure.render(format, colour=terminal.wants_colour(), **options))
    while remaining:  # an unbuffered stream may take only a part
        remaining = remaining[sys.stdout.buffer.write(remaining) :]
    sys.stdout.buffer.flush()
