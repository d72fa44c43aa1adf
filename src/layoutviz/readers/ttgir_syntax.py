"""TTGIR cut into statements, and a statement cut into its parts. No dialect needs to be known for that."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from layoutviz.readers.mlir_syntax import COMMENT, TYPE_HEAD, angle_brackets

VALUE = r"%[\w$.\-]+"
#: In a skeleton, this, a number and a space stand for a type with a layout.
MARK = "\0"

_RESULT = rf"{VALUE}(?::[0-9]{{1,4}})?"
_START = (
    rf"(?m)^[ \t]*(?:(?P<alias>[#!][\w$]+)[ \t]*=|(?P<close>\}})(?!>)|(?P<block>\^)"
    rf"|(?:(?P<results>{_RESULT}(?:,[ \t]*{_RESULT})*)[ \t]*=\s*)?"
    r"\"?(?P<name>[a-z_]\w*\.[\w.]+(?![\w.]|-\w+\"|\"?\s*=)|(?:module|default|partition[0-9]+|return)\b)\"?)"
)
_OLD_PREFIXES = {"triton_gpu": "ttg", "triton_nvidia_gpu": "ttng", "amdgpu": "amdg", "builtin": ""}

Types = tuple[str, ...]


class Statement(NamedTuple):
    """An operation, the `}` that ends a region, a block's label (`^`) or an alias (`#name`)."""

    name: str
    results: str
    #: What follows the name, up to the next statement.
    text: str
    line: int
    at: int


class Parts(NamedTuple):
    #: The text without its location, and with marks for the types that have layouts.
    skeleton: str
    types: list[str]
    location: str
    opens_region: bool


def statements(text: str) -> Iterator[Statement]:
    """A line that starts no statement continues the one before."""
    if "//" in text:
        text = re.sub(rf'("[^"\n]*")|{COMMENT}', lambda found: found[1] or " " * len(found[0]), text)
    starts = re.finditer(_START, text)
    found, line, counted = next(starts, None), 1, 0
    while found:
        following = next(starts, None)
        line += text.count("\n", counted, found.start())
        counted = found.start()
        alias, close, block, results, operation = found.groups()
        name = alias or close or block or _current_name(operation)
        rest = text[found.end() : following.start() if following else len(text)]
        yield Statement(name, results or "", rest.strip(), line, found.end())
        found = following


@lru_cache(maxsize=512)
def _current_name(name: str) -> str:
    prefix, _, rest = name.partition(".")
    return f"{_OLD_PREFIXES[prefix]}.{rest}".lstrip(".") if prefix in _OLD_PREFIXES else name


@cache
def _type_pattern() -> re.Pattern[str]:
    head = re.sub(r"\((?!\?)", "(?:", TYPE_HEAD)
    return re.compile(rf"({head},{angle_brackets()}>)")


def parts(text: str) -> Parts:
    opens = text.endswith("{")
    location = ""
    if not opens and text.endswith(")"):
        before, found, inside = f" {text}".rpartition(" loc(")
        if found and inside.count(")") == inside.count("(") + 1:
            text, location = before, inside[:-1]
    pieces = _type_pattern().split(text) if "<" in text else [text]
    types = pieces[1::2]
    for index in range(len(types)):
        pieces[2 * index + 1] = f"{MARK}{index} "
    return Parts("".join(pieces).strip(), types, location, opens)


def signature(skeleton: str) -> tuple[str, Types, Types | None]:
    """What stands before the types, the types before an arrow, and those after it if there is one."""
    bare = skeleton
    if '"' in bare or "{" in bare or "loc(" in bare:
        bare = re.sub(r'"[^"\n]*"|\{[^{}]*\}|\bloc\([^()]*\)', lambda found: " " * len(found[0]), bare)
    end = len(bare.partition(":")[0].partition("->")[0])
    return skeleton[:end].rstrip(" {"), *_around_arrow(bare[end:])


@lru_cache(maxsize=512)
def _around_arrow(text: str) -> tuple[Types, Types | None]:
    before, arrow, after = text.replace(" to ", " -> ").rpartition("->")
    return (_types(before), _types(after.partition(":")[0])) if arrow else (_types(after), None)


def _types(text: str) -> Types:
    found = re.findall(rf"[!\w.<]{{0,40}}{MARK}[0-9]+|!?[a-z][\w.]*(?:<[^<>]*(?:<[^<>]*>[^<>]*)?>)?", text)
    return tuple(item for item in found if item not in ("attributes", "else", "do"))
