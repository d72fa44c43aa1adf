"""Memory line by line across its banks, with the lanes of one phase and what they ask of each bank."""

from collections.abc import Iterable

from layoutviz.figures.axes import Axis, number_rows, window
from layoutviz.figures.grid import LABEL_MARGIN, LEAST_PITCH, LEFT_OUT, Cell, fit_label
from layoutviz.figures.memory import ACTIVE, Memory, Served
from layoutviz.figures.wording import element_name, label_choices, named
from layoutviz.hardware.banks import BANK_BYTES
from layoutviz.layouts.base import Coord
from layoutviz.scene.box import Box, column, paragraph
from layoutviz.scene.page import Key, Panel, dots, headed
from layoutviz.scene.primitives import HEADING, SMALL, TINY, Line, Rect, Region, Text
from layoutviz.scene.text import text_width

_BANK_BITS = 8 * BANK_BYTES
_MOST_LINES, _MOST_CELLS = 32, 640
_WIDEST = 580
_BAR_HEIGHT = 30
_GAP = Cell(("blank",))


def bank_panel(
    name: str,
    heading: str,
    memory: Memory | None,
    banks: int,
    served: Served | None = None,
    where: Coord | None = None,
) -> Panel:
    """With no `memory`, only the addresses of `served` are known."""
    banks = served.cost.banks if served else banks
    line_bits = banks * _BANK_BITS
    requests = served.phase.requests if served else ()
    pointed = [memory.layout.offset(where) * memory.bits] if memory and where else []
    needed = [bit // line_bits for bit in (*pointed, *(8 * request.address for request in requests))]
    cell_bits = memory.vector * memory.bits if memory else line_bits
    total = -(-memory.layout.size("offset") * memory.bits // line_bits) if memory else max(needed) + 1
    most = max(4, min(_MOST_LINES, _MOST_CELLS * cell_bits // line_bits))
    lines = Axis(window(total, 1, most, needed), LEAST_PITCH)

    cells = list(_cells(memory, lines, line_bits)) if memory else []
    label = max((text_width(cell.labels[0], TINY) for *_, cell in cells if cell.labels), default=0)
    mark_bits = max(_BANK_BITS, 8 * served.cost.bytes_per_lane) if served else line_bits
    least = max(170, 8.5 * line_bits / mark_bits)
    wanted = (label + LABEL_MARGIN) * line_bits / cell_bits
    width = max(least, wanted if wanted <= _WIDEST else min(_WIDEST, 3 * line_bits / cell_bits))
    scale = width / line_bits

    grid = Box()
    grid.cover(0, 0, width, lines.length)
    if memory is None:
        cells = [(line, bit, mark_bits, _GAP) for line in lines.at for bit in range(0, line_bits, mark_bits)]
    marked = _marked(served, line_bits) if served else {}
    for line, bit, bits, cell in cells:
        area = Rect(
            bit * scale + 0.3, lines.at[line] + 0.3, bits * scale - 0.6, LEAST_PITCH - 0.6, cell.colours
        )
        grid.add(area)
        hidden = any(at == line and bit - mark_bits < start < bit + bits for at, start in marked)
        if (
            wanted <= _WIDEST
            and not hidden
            and cell.labels
            and text_width(cell.labels[0], TINY) + 1 < area.width
        ):
            grid.label(area.x + area.width / 2, area.y + area.height / 2, cell.labels[0], TINY, "muted")
    for run in lines.runs:
        layout, bits = (memory.name, memory.bits) if memory else ("", 8)
        access = served.number if served else None
        grid.add(
            Region(
                0,
                run.at,
                width,
                run.length,
                "banks",
                layout,
                run.elements,
                range(line_bits),
                (),
                0,
                bits,
                access,
            )
        )
    for y in lines.breaks:
        dots(grid, width / 2, y, across=False)
    number_rows(grid, lines)
    _number_banks(grid, banks, width, max(1, min(cell_bits, mark_bits) // _BANK_BITS))

    keys = [memory.key] if memory else []
    if memory and any(cell is _GAP for *_, cell in cells):
        keys.append(Key("padding or unused", _GAP.colours))
    if not lines.window.is_whole:
        keys.append(LEFT_OUT)
    if memory and where:
        line, bit = divmod(pointed[0], line_bits)
        grid.frame(bit * scale, lines.at[line], max(2, memory.bits * scale), LEAST_PITCH, "pointer")
    if served:
        marks = Box(f"{name}-phase")
        for (line, bit), lanes in marked.items():
            area = Rect(
                bit * scale + 0.4,
                lines.at[line],
                min(mark_bits, line_bits - bit) * scale - 0.8,
                LEAST_PITCH,
                ACTIVE,
                1,
            )
            marks.add(area)
            fit_label(marks, area, Cell(ACTIVE, label_choices(lanes), "onactive"), TINY)
        bottom = _bars(marks, served, lines.length + 4, width, mark_bits // _BANK_BITS)
        grid.put(marks, 0, 0)
        grid.put(_verdict(served, width), 0, bottom + 6)
        keys.append(Key("asked for by the lane with that number", ACTIVE))
    remark = f"Columns: {banks} banks. Rows: lines of {line_bits // 8} bytes"
    if label and wanted <= _WIDEST:
        remark += ". Labels: the first element"
    return Panel(name, headed(heading, grid, remark), keys)


Piece = tuple[int, int, int, Cell]  # a line, the first bit and the bits in it, and what they hold


def _cells(memory: Memory, lines: Axis, line_bits: int) -> Iterable[Piece]:
    size = memory.layout.size("offset")
    for line in lines.at:
        first = line * line_bits
        stop = min(size, -(-(first + line_bits) // memory.bits))
        for offset, length, element in memory.stretches(first // memory.bits, stop):
            start = max(offset * memory.bits - first, 0)
            end = min((offset + length) * memory.bits - first, line_bits)
            yield (
                line,
                start,
                end - start,
                Cell(memory.colours(element), (element_name(element),)) if element else _GAP,
            )


def _marked(served: Served, line_bits: int) -> dict[tuple[int, int], list[int]]:
    """The lanes at each line and bit. Accesses within one word share a mark."""
    marked: dict[tuple[int, int], list[int]] = {}
    for request in served.phase.requests:
        line, bit = divmod(request.address // BANK_BYTES * _BANK_BITS, line_bits)
        marked.setdefault((line, bit), []).append(request.lane)
    return marked


def _number_banks(grid: Box, banks: int, width: float, together: int) -> None:
    pitch = width / banks
    if together > 1 and together * pitch >= text_width("00–00", TINY) + 3:
        for first in range(0, banks, together):
            name = f"{first}–{first + together - 1}"
            grid.add(Text((first + together / 2) * pitch, -3, name, TINY, "muted", "centre"))
        return
    while together * pitch < 9:
        together *= 2
    for first in range(0, banks, together):
        grid.add(Text((first + 0.5) * pitch, -3, str(first), TINY, "muted", "centre"))


def _bars(box: Box, served: Served, top: float, width: float, together: int) -> float:
    """The chart of words for each bank and its caption; returns where they end."""
    phase, cost = served.phase, served.cost
    words = phase.words_per_bank
    if any(count != words[bank - bank % together] for bank, count in enumerate(words)):
        together = 1
    pitch, floor = width / len(words) * together, top + 9 + _BAR_HEIGHT
    for index, count in enumerate(words[::together]):
        if count:
            colour, height = "bad" if count > 1 else "good", _BAR_HEIGHT * count / max(phase.ways, 6)
            box.add(Rect(index * pitch + 0.1 * pitch, floor - height, 0.8 * pitch, height, (colour,)))
            if text_width(str(count), TINY) + 1 <= pitch:
                box.add(Text((index + 0.5) * pitch, floor - height - 2, str(count), TINY, colour, "centre"))
    box.add(Line(0, floor, width, 0, "rule"))
    box.add(Region(0, top, width, floor - top, "bars", "", range(1), range(len(words)), access=served.number))
    lanes = named("lane", (request.lane for request in phase.requests))
    text = (
        f"Different words asked of each bank in phase {served.index + 1:,} of {cost.ideal_cycles:,}, "
        f"which serves {lanes}"
    )
    caption = paragraph(text, width, SMALL, "muted")
    box.put(caption, 0, floor + 4)
    return floor + 4 + caption.height


def _verdict(served: Served, width: float) -> Box:
    cost = served.cost
    verdict = paragraph(cost.verdict, width, HEADING, "bad" if cost.ways > 1 else "good", bold=True)
    scope = f"Counted over all of one warp’s {cost.op}: {cost.instructions:,} × {cost.instruction}"
    return column([verdict, paragraph(scope, width, SMALL, "muted")], 3)
