"""Our own tidy table, as `-o NAME.csv` and `-o NAME.json` write it, and reading it back."""

from collections.abc import Iterator, Sequence

from layoutviz.perf.delimited import column_key
from layoutviz.perf.export import unmarked
from layoutviz.perf.notation import plain, readings
from layoutviz.perf.readers.sheet import Sheet
from layoutviz.perf.tidy import TIME, Point, Table, is_cost, numbered

_NAMES = ("benchmark", "panel", "series", "x_name", "unit", "note")
_FIXED = ("source", "benchmark", "panel", "series", "x_name", "x", "value", "unit", "low", "high", "note")
_SPEEDUP, _SECONDS = "speedup", "seconds"


def tidy_rows(
    points: Sequence[Point], speedups: Sequence[float | None] | None
) -> tuple[list[str], Iterator[list[object]]]:
    """The columns and the rows. Each quantity has a column, besides `value` for the one that is drawn."""
    quantities = [name for name in dict.fromkeys(name for p in points for name in p.values) if name]
    columns = [
        *_FIXED,
        *[_SPEEDUP] * (speedups is not None),
        *(_SECONDS if q == TIME else q for q in quantities),
    ]
    rows: Iterator[list[object]] = (
        [
            *(p.source, p.benchmark, p.panel, p.series, p.x_name, p.x, p.value, p.unit),
            *(p.extent or (None, None)),
            p.note,
            *([] if speedups is None else [speedups[index]]),
            *map(p.values.get, quantities),
        ]
        for index, p in enumerate(points)
    )
    return numbered(columns), ([plain(c) if isinstance(c, float) else c for c in row] for row in rows)


def read_exported(sheet: Sheet) -> Table | None:
    fixed = {column_key(name) for name in _FIXED}
    header = sheet.header(lambda keys: fixed <= set(keys))
    if header is None:
        return None
    at = {name: sheet.column(header, name, "--x") for name in _FIXED}
    quantities = {
        TIME if column_key(name) == _SECONDS else unmarked(name): index
        for index, name in enumerate(header.cells)
        if column_key(name) not in (*fixed, _SPEEDUP)
    }
    points = []
    for row in sheet.body(header):
        benchmark, panel, series, x_name, unit, note = (unmarked(row.cells[at[name]]) for name in _NAMES)
        x = sheet.size(row, header, at["x"]) if readings(row.cells[at["x"]]) else unmarked(row.cells[at["x"]])
        numbers = {
            name: sheet.number(row, header, i) for name, i in (quantities | {unit: at["value"]}).items()
        }
        values = {name: value for name, value in numbers.items() if value is not None}
        value, low, high = (sheet.number(row, header, at[name]) for name in ("value", "low", "high"))
        spread = None
        if value and low and high:
            spread = (low / value, high / value) if is_cost(unit) else (value / high, value / low)
        source = unmarked(row.cells[at["source"]])
        points.append(Point(benchmark, panel, series, x_name, x, unit, values, spread, note, source))
    return Table("table from perf plot", points, sheet.notes)
