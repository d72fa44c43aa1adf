"""What every layout answers, whether it comes from bases or from CuTe's strides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from layoutviz.errors import LayoutError, times

Coord = tuple[int, ...]
Bases = dict[str, list[list[int]]]

REGISTER_INPUTS = ("register", "lane", "warp", "block")
MEMORY_INPUTS = ("offset", "block")


class Holder(NamedTuple):
    """One place in the register file. Sorts by block, warp, lane, register."""

    block: int = 0
    warp: int = 0
    lane: int = 0
    register: int = 0


class Layout(ABC):
    """Where each element of a tensor lives: in registers, or at an offset in memory."""

    shape: Coord

    @property
    @abstractmethod
    def bases(self) -> Bases:
        """The basis vectors of each input, as in the JSON; empty for a CuTe layout that is not linear."""

    @property
    def padding(self) -> list[list[int]]:
        """Pairs of `[interval, amount]` in elements."""
        return []

    @property
    @abstractmethod
    def in_memory(self) -> bool:
        """True for a layout of offsets, false for one of warps, lanes and registers."""

    @abstractmethod
    def size(self, name: str) -> int:
        """How many registers a lane has, lanes a warp, warps a block, or blocks; or, for `offset`,
        how many elements one block's buffer spans, padding included."""

    @abstractmethod
    def offset(self, coord: Sequence[int]) -> int:
        """Memory layouts: where that element lies, in elements."""

    @abstractmethod
    def element_at(self, offset: int) -> Coord | None:
        """Memory layouts: the element at that offset in block 0, or None for padding and gaps."""

    @abstractmethod
    def holders(self, coord: Sequence[int]) -> list[Holder]:
        """Register layouts: every place that holds the element, lowest first; none for a hole."""

    @abstractmethod
    def element(self, holder: Holder) -> Coord:
        """Register layouts: the element that a register holds."""

    def first_holder(self, coord: Sequence[int]) -> Holder | None:
        return next(iter(self.holders(coord)), None)

    def owners(self, name: str, coord: Sequence[int], within: Holder | None = None) -> list[int]:
        """The lanes, warps or blocks that hold an element; with `within`, the lanes of that one warp."""
        holders = (holder for holder in self.holders(coord) if within is None or holder[:2] == within[:2])
        return sorted({getattr(holder, name) for holder in holders})

    def to_json(self) -> dict[str, Any]:
        return {"shape": list(self.shape), "padding": self.padding, "bases": self.bases}

    def _checked(self, coord: Sequence[int]) -> Coord:
        fits = len(coord) == len(self.shape) and all(
            isinstance(index, int) and 0 <= index < size
            for index, size in zip(coord, self.shape, strict=True)
        )
        if not fits:
            last = ",".join(str(size - 1) for size in self.shape)
            raise LayoutError(
                f"Element {','.join(map(str, coord))} is not in the {times(self.shape)} tensor. "
                f"Give one index for each dimension, from 0 up to {last}."
            )
        return tuple(coord)

    def _require(self, *, memory: bool) -> None:
        if memory and not self.in_memory:
            raise LayoutError("This layout is in registers and has no offsets. Ask for holders() instead.")
        if self.in_memory and not memory:
            raise LayoutError("This layout is in memory and has no lanes. Ask for offset() instead.")
