"""The lines of a file that is too large to hold in memory."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from typing import BinaryIO, cast

from layoutviz.errors import LayoutError
from layoutviz.files import StrPath, decode, reason
from layoutviz.limits import MAX_TRACE_BYTES, MAX_TRACE_LINE, MAX_TRACE_ROWS

_WIDE_ENCODINGS = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_HEAD_BYTES = 200


def stream_lines(path: StrPath) -> Iterator[str]:
    """The lines that `files.read_text` would give, one at a time."""
    name = os.fspath(path)
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
            if name != "-" and file.seekable():
                _check_size(name, file)
            yield from _lines(name, io.BufferedReader(cast("io.RawIOBase", file)))
    except LayoutError:
        raise
    except (OSError, ValueError) as error:
        raise LayoutError(f"Cannot read {name}: {reason(error)}. Check the path.") from None


def _check_size(name: str, file: BinaryIO) -> None:
    """Counting line ends is far quicker than reading rows, so a file past a limit is refused at once."""
    if os.fstat(file.fileno()).st_size > MAX_TRACE_BYTES:
        raise _too_large(name)
    line_ends = 0
    for _ in range(MAX_TRACE_BYTES >> 20):
        line_ends += (block := file.read(1 << 20)).count(b"\n")
        if line_ends > MAX_TRACE_ROWS + 1:
            raise LayoutError(f"{name} is past the limit of {MAX_TRACE_ROWS:,} rows. Profile a shorter run.")
        if not block:
            break
    file.seek(0)


def _lines(name: str, file: io.BufferedReader) -> Iterator[str]:
    encoding = _encoding(file.peek(_HEAD_BYTES)[:_HEAD_BYTES])
    text = io.TextIOWrapper(file, encoding, errors="surrogateescape" if encoding == "utf-8" else "replace")
    total = 0
    while line := text.readline(MAX_TRACE_LINE + 1):
        total += len(line)
        if "\0" in line:
            raise LayoutError(f"{name} is not a text file. Save it as CSV.")
        if len(line) > MAX_TRACE_LINE:
            raise LayoutError(
                f"{name} has a line past the limit of {MAX_TRACE_LINE >> 20} MB. Save it as CSV."
            )
        if total > MAX_TRACE_BYTES:
            raise _too_large(name)
        yield line if line.isascii() else decode(line.encode(errors="surrogateescape"))


def _encoding(head: bytes) -> str:
    """The encoding that reads the file's first bytes as `files.decode` does."""
    start = decode(head)[:20].split()
    agreeing = (
        e for e in _WIDE_ENCODINGS if decode(head.decode(e, "replace").encode())[:20].split() == start
    )
    return next(agreeing, "utf-8") if b"\0" in head else "utf-8"


def _too_large(name: str) -> LayoutError:
    return LayoutError(f"{name} is past the limit of {MAX_TRACE_BYTES >> 30} GB. Profile a shorter run.")
