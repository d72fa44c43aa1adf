"""What every encoding answers. An encoding is a layout's recipe: with a shape it gives the bases."""

from collections.abc import Sequence
from typing import Protocol

from layoutviz.layouts.base import Coord
from layoutviz.layouts.linear import LinearLayout


class Encoding(Protocol):
    @property
    def family(self) -> str:
        """Triton's name for it, as in `blocked` or `dot_op of amd_mfma`."""

    @property
    def parameters(self) -> tuple[str, ...]:
        """Short phrases for a figure's grey line."""

    def natural_shape(self) -> Coord | None:
        """The shape with neither repeats nor cropping (the CTA tile), where the encoding has one."""

    def layout(self, shape: Sequence[int]) -> LinearLayout:
        """The layout of a tensor of that shape. Raises LayoutError for what Triton would refuse."""
