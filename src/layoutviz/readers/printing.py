"""Shared-memory encodings as text to paste into a kernel: MLIR and Gluon of Triton 3.9, and CuTe."""

from collections.abc import Sequence

from layoutviz.layouts.checks import bracketed
from layoutviz.layouts.gf2 import log2
from layoutviz.layouts.padded import Padded
from layoutviz.layouts.shared_linear import SharedLinear
from layoutviz.layouts.swizzled import Swizzled

SharedEncoding = Swizzled | Padded | SharedLinear


def as_mlir(encoding: SharedEncoding, shape: Sequence[int]) -> str:
    if isinstance(encoding, Swizzled):
        cga = f", CGALayout = {bracketed(encoding.cga)}" * bool(encoding.cga)
        return (
            f"#ttg.{encoding.family}<{{vec = {encoding.vec}, perPhase = {encoding.per_phase}, "
            f"maxPhase = {encoding.max_phase}, order = {bracketed(encoding.order)}{cga}}}>"
        )
    layout = encoding.layout(shape)
    offset, block = (f"{name} = {bracketed(bases)}" for name, bases in layout.inputs.items())
    if isinstance(encoding, SharedLinear):
        bases = f"{offset}, {block}" if encoding.block_bases else offset
        return f"#ttg.shared_linear<{{{bases}}}, alignment = {encoding.alignment}>"
    pads = ", ".join(f"{interval}:+{amount}" for interval, amount in encoding.pads)
    plain = f"order = {bracketed(layout.order)}, shape = {bracketed(shape)}"
    return f"#ttg.padded_shared<[{pads}] {{{plain if _is_plain(encoding) else f'{offset}, {block}'}}}>"


def as_gluon(encoding: SharedEncoding, shape: Sequence[int]) -> str:
    if isinstance(encoding, Swizzled) and not encoding.rotating:
        cga = f", cga_layout={bracketed(encoding.cga)}" * bool(encoding.cga)
        return (
            f"gl.SwizzledSharedLayout(vec={encoding.vec}, per_phase={encoding.per_phase}, "
            f"max_phase={encoding.max_phase}, order={bracketed(encoding.order)}{cga})"
        )
    layout = encoding.layout(shape)
    offset, block = layout.inputs.values()
    if not isinstance(encoding, Padded):  # Gluon has no rotating layout, but takes its bases
        alignment = encoding.alignment if isinstance(encoding, SharedLinear) else 16
        more = f", block_bases={bracketed(block)}" * bool(block) + f", {alignment=}" * (alignment != 16)
        return f"gl.SharedLinearLayout(offset_bases={bracketed(offset)}{more})"
    pads = bracketed(encoding.pads)
    if _is_plain(encoding):
        return (
            f"gl.PaddedSharedLayout.with_identity_for({pads}, {bracketed(shape)}, {bracketed(layout.order)})"
        )
    part = SharedLinear(offset).natural_shape() or (1,) * len(shape)
    ctas = [tuple(map(int.__floordiv__, basis, part)) for basis in block]
    return f"gl.PaddedSharedLayout({pads}, {bracketed(offset)}, {bracketed(ctas)}, {bracketed(shape)})"


def as_cute(encoding: SharedEncoding, shape: Sequence[int]) -> str | None:
    """In elements; None where it takes more than strides and one swizzle, or several CTAs."""
    layout = encoding.layout(shape)
    if layout.inputs["block"] or not layout.covers_tensor or layout.copies > 1:
        return None
    rank = len(shape)
    # A mode's leaves: a factor 2 for each bit of the tile, then the repeats.
    steps = [
        [(2, 1 << bit) for bit in range(log2(size))] + [(repeats, size)] * (repeats > 1)
        for size, repeats in zip(layout.tile, layout.repeats, strict=True)
    ]
    units = [
        [tuple(step if other == dim else 0 for other in range(rank)) for _, step in steps[dim]]
        for dim in range(rank)
    ]
    actual = [[layout.offset(unit) for unit in mode] for mode in units]
    extra: dict[int, int] = {}  # of a bit of the plain offset, the other bits that it flips
    strides = actual
    if any(
        len([i for i in basis if i]) > 1 or sum(basis) & sum(basis) - 1 for basis in layout.inputs["offset"]
    ):
        if layout.pads or layout.shape != layout.tile:
            return None
        strides = [[1 << log2(offset) for offset in mode] for mode in actual]
        extra = {1 << log2(offset): offset ^ 1 << log2(offset) for mode in actual for offset in mode}
        if len(extra) < len(layout.inputs["offset"]):
            return None
    elif (
        layout.pads and layout.shape != layout.tile and not _pads_whole_rows(layout.pads, shape, layout.order)
    ):
        return None
    swizzle = _swizzle({bit: flipped for bit, flipped in extra.items() if flipped})
    if swizzle is None:
        return None
    modes = [_coalesced([size for size, _ in mode], row) for mode, row in zip(steps, strides, strict=True)]
    sizes, strides_text = (_tuple([_tuple(mode[part]) for mode in modes]) for part in (0, 1))
    return f"{swizzle}{sizes}:{strides_text}"


def _is_plain(encoding: Padded) -> bool:
    return not (encoding.offset_bases or encoding.block_bases or encoding.cga)


def _pads_whole_rows(pads: Sequence[tuple[int, int]], shape: Sequence[int], order: Sequence[int]) -> bool:
    """Whether the padding is a stride: each interval divides a run of the power-of-two fastest dimensions."""
    run = 1
    for dim in order:
        run *= shape[dim] & -shape[dim]
        if shape[dim] & shape[dim] - 1:
            break
    return all(run % interval == 0 for interval, _ in pads)


def _swizzle(flips: dict[int, int]) -> str | None:
    """`Sw<bits, base, shift>`, if consecutive bits each flip the one bit a fixed distance below."""
    if not flips:
        return ""
    lowest = min(flips)
    bits, base = len(flips), log2(flips[lowest])
    shift = log2(lowest) - base
    if shift < bits or flips != {lowest << bit: 1 << base + bit for bit in range(bits)}:
        return None
    return f"Sw<{bits},{base},{shift}> o _0 o "


def _coalesced(sizes: list[int], strides: list[int]) -> tuple[list[str], list[str]]:
    leaves: list[list[int]] = []
    for size, stride in zip(sizes, strides, strict=True):
        if leaves and leaves[-1][0] * leaves[-1][1] == stride:
            leaves[-1][0] *= size
        else:
            leaves.append([size, stride])
    leaves = leaves or [[1, 0]]
    return [str(size) for size, _ in leaves], [str(stride) for _, stride in leaves]


def _tuple(items: list[str]) -> str:
    return items[0] if len(items) == 1 and "(" not in items[0] else f"({','.join(items)})"
