"""The two ways to fail, and the wording that messages share."""

from collections.abc import Iterable


class LayoutError(ValueError):
    """Bad input. The message names the cause and a fix; the command line exits with 2."""


class RenderError(RuntimeError):
    """A fault of the machine, such as TeX failing or a full disk; the command line exits with 1."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence with the known name nearest to `word`, led by a space; empty where none is near."""
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in known}
    near = get_close_matches(word[:100].lower(), by_lower_case, n=1, cutoff=0.55)
    return f" Did you mean {by_lower_case[near[0]]}?" if near else ""


def listed(items: Iterable[object], last: str = "or") -> str:
    """`a, b or c`."""
    words = [str(item) for item in items]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 lane`, `2 lanes`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def times(sizes: Iterable[int]) -> str:
    """`32×64`."""
    return "×".join(map(str, sizes))


def shortened(text: str, most: int = 60) -> str:
    """Users' text as a message quotes it."""
    return text if len(text) <= most else text[: most - 3] + "..."
