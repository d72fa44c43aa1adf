"""The words after a flag, as its value."""

import os
import re
from math import isfinite
from pathlib import Path
from typing import Any

from layoutviz.commands.spec import Flag, Kind
from layoutviz.errors import LayoutError, did_you_mean, listed, shortened
from layoutviz.files import plain_typography

_NUMBERS = re.compile(r"[-+0-9\s,xX×\[\]()]+")
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")


def is_flag(word: str) -> bool:
    return re.match(r"--?[A-Za-z][\w-]*(=|$)", word) is not None


def continues_numbers(word: str) -> bool:
    return word not in ("-", "--") and not is_flag(word) and _NUMBERS.fullmatch(word) is not None


def flag_value(flag: Flag, typed: str, words: list[str], base: Path | None) -> Any:
    text = " ".join(words)
    if flag.kind == "ints":
        return _integers(flag, typed, text)
    if flag.choices:
        text = plain_typography(text).strip().lower()
        if text not in flag.choices:
            near = did_you_mean(text, flag.choices) if flag.kind == "text" else ""
            raise LayoutError(f"{typed} takes {listed(flag.choices)}, not '{shortened(text)}'.{near}")
    return value(flag.kind, typed, text, base)


def value(kind: Kind, name: str, text: str, base: Path | None) -> Any:
    """`base` is the folder that relative paths start from."""
    if kind == "int":
        if not _INTEGER.fullmatch(text.strip()):
            raise LayoutError(f"{name} takes a whole number of up to 18 digits, not '{shortened(text)}'.")
        return int(text)
    if kind == "float":
        return _finite(name, text)
    if kind == "words":
        return tuple(word.strip() for word in text.split(",") if word.strip())
    if kind not in ("path", "source"):
        return text
    if not text or "\0" in text:
        raise LayoutError(
            f"{name} is empty or holds a null character. Give a {kind.replace('source', 'layout')}."
        )
    path = Path(text) if base is None or text == "-" else base / text
    looks_like_a_file = re.search(r"[./\\]", text) and not re.search(r"[<(\[#=]|:[\s_\d]", text)
    return path if kind == "path" or text == "-" or os.path.exists(path) or looks_like_a_file else text


def _finite(name: str, text: str) -> float:
    try:
        if isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise LayoutError(f"{name} takes a number such as 0.5, not '{shortened(text)}'.")


def _integers(flag: Flag, typed: str, text: str) -> tuple[int, ...]:
    parts = [part for part in re.split(r"[\s,xX×\[\]()]+", plain_typography(text)) if part]
    whole = all(_INTEGER.fullmatch(part) for part in parts)
    if not whole or not parts or (flag.counts and len(parts) not in flag.counts):
        count = f"{listed(flag.counts)} " if flag.counts else ""
        raise LayoutError(
            f"{typed} takes {count}whole numbers, not '{shortened(text)}'. "
            f"Write {typed} {flag.metavar or 'N ...'}, with spaces, commas or x between the numbers."
        )
    return tuple(map(int, parts))
