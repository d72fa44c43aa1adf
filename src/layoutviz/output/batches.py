"""A group's primitives sorted into runs that share a style, which every back end writes in one go."""

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from math import sqrt
from typing import NamedTuple, TypeVar

from layoutviz.scene.primitives import Group, Line, Rect, Text
from layoutviz.scene.theme import STROKES

_STRIPE = 3.0

_Item = TypeVar("_Item")


class Stripes(NamedTuple):
    """Stripes as the dashes of one very wide diagonal line: a single stroke for each colour."""

    colour: str
    x: float
    y: float
    reach: float  # the line runs this far right, and as far down
    line_width: float
    dash: float
    space: float
    phase: float


def _runs(items: Iterable[_Item], key: Callable[[_Item], Hashable]) -> list[list[_Item]]:
    runs: dict[Hashable, list[_Item]] = {}
    for item in items:
        runs.setdefault(key(item), []).append(item)
    return list(runs.values())


def fills(group: Group) -> list[list[Rect]]:
    return _runs(sorted(group.rects, key=lambda rect: rect.layer), lambda rect: (rect.layer, rect.colours))


def strokes(group: Group) -> list[list[Line]]:
    order = list(STROKES)
    return _runs(sorted(group.lines, key=lambda line: order.index(line.stroke)), lambda line: line.stroke)


def labels(group: Group) -> list[list[Text]]:
    return _runs(group.texts, lambda text: (text.colour, text.size, text.bold))


def stripes(rects: list[Rect]) -> list[Stripes]:
    """What to stroke, clipped to `rects`, over a fill in their first colour."""
    colours = rects[0].colours
    if len(colours) == 1:
        return []
    left, top = min(rect.x for rect in rects), min(rect.y for rect in rects)
    width = max(rect.x + rect.width for rect in rects) - left
    height = max(rect.y + rect.height for rect in rects) - top
    reach = (width + height) / 2
    x, y = left + (width - reach) / 2, top + (height - reach) / 2
    period = _STRIPE * len(colours)
    return [
        Stripes(colour, x, y, reach, reach * sqrt(2) + 2, _STRIPE, period - _STRIPE, period - index * _STRIPE)
        for index, colour in enumerate(colours[1:], 1)
    ]


@lru_cache(maxsize=4096)  # the cells of a grid share their coordinates
def number(value: float) -> str:
    """A length as short text, to a hundredth of a point."""
    return f"{round(value, 2) + 0.0:g}"
