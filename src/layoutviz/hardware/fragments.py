"""A matrix instruction, and where its operands lie in one wave's registers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from layoutviz.errors import LayoutError, listed
from layoutviz.hardware.architectures import Architecture
from layoutviz.hardware.dtypes import DType
from layoutviz.layouts.base import Coord
from layoutviz.layouts.gf2 import all_combinations, log2
from layoutviz.layouts.linear import LinearLayout

REGISTER_BITS = 32
BLOCK, ROW, COLUMN = range(3)


class Fragment(NamedTuple):
    """One operand in one wave."""

    #: Over (row, column), or (block, row, column), with one register index for each element. Where it has
    #: fewer lane bases than the wave has bits, the upper lanes hold nothing.
    layout: LinearLayout
    dtype: DType
    #: From one element of a lane to its next: element `t` starts at bit `t * slot_bits`.
    slot_bits: int

    @property
    def registers(self) -> int:
        """How many 32-bit registers it takes in a lane."""
        return -(-self.layout.size("register") * self.slot_bits // REGISTER_BITS)


class Instruction(NamedTuple):
    """D = A · B + C in `blocks` independent blocks: A is m×k, B is k×n, and C and D are m×n."""

    name: str
    arch: Architecture
    wave: int
    m: int
    n: int
    k: int
    blocks: int
    cycles: int | None
    #: Sentences on what the sources leave open.
    assumptions: tuple[str, ...]
    #: A, B and D; C where it differs from D; A_scale (m rows) and B_scale (n rows) where there are scales.
    fragments: Mapping[str, Fragment]

    def fragment(self, operand: str) -> Fragment:
        known = {"C": self.fragments["D"], **self.fragments}
        if not isinstance(operand, str) or operand.capitalize() not in known:
            raise LayoutError(f"{self.name} has no such operand. Use {listed(sorted(known))}.")
        return known[operand.capitalize()]

    def owners(self, operand: str) -> list[tuple[int, ...]]:
        """Sorted rows of (block, row, col, lane, vgpr, low_bit); vgpr counts from the operand's first."""
        layout, _, slot_bits = self.fragment(operand)
        only_block = (0,) * (3 - len(layout.shape))
        items = all_combinations(layout.vectors["register"])
        return sorted(
            (*only_block, *layout.unpack(first ^ item), lane, *divmod(index * slot_bits, REGISTER_BITS))
            for lane, first in enumerate(all_combinations(layout.vectors["lane"]))
            for index, item in enumerate(items)
        )


def along(dim: int, start: int, stop: int) -> list[Coord]:
    """Bases over (block, row, column) that step along `dim` by `start`, `2 * start`, ... below `stop`."""
    return [
        tuple(1 << bit if axis == dim else 0 for axis in range(3)) for bit in range(log2(start), log2(stop))
    ]


def placed(
    shape: Coord, registers: Sequence[Coord], lanes: Sequence[Coord], kind: DType, slot_bits: int = 0
) -> Fragment:
    """A fragment from a shape and bases over (block, row, column); a single block is left out."""
    first = ROW if shape[BLOCK] == 1 else BLOCK
    inputs = {"register": [basis[first:] for basis in registers], "lane": [basis[first:] for basis in lanes]}
    return Fragment(LinearLayout(shape[first:], inputs), kind, slot_bits or kind.bits)


def transposed(fragment: Fragment) -> Fragment:
    """With rows and columns swapped: B lies as A does, with N for M."""

    def swapped(coord: Coord) -> Coord:
        return (*coord[:-2], coord[-1], coord[-2])

    inputs = {name: map(swapped, bases) for name, bases in fragment.layout.inputs.items()}
    return fragment._replace(layout=LinearLayout(swapped(fragment.layout.shape), inputs))
