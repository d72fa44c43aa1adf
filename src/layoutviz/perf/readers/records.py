"""A list of JSON objects as a table."""

from layoutviz.errors import LayoutError
from layoutviz.perf.delimited import Row
from layoutviz.perf.readers.sheet import CELLS_PER_MEASUREMENT, Sheet, check_count


def sheet_of_records(file: str, records: list[object]) -> Sheet:
    """The keys make the header, and the rows count the objects from 1."""
    objects = [record for record in records if isinstance(record, dict) and record]
    if len(objects) < len(records) or not objects:
        raise LayoutError(
            f'{file} is not a list of rows. Write each as an object, as in {{"n": 8, "ms": 0.5}}.'
        )
    keys = list(dict.fromkeys(key for record in objects for key in record))
    check_count(file, len(keys) * len(objects) // CELLS_PER_MEASUREMENT)
    rows = [
        Row(number, ["" if record.get(key) is None else str(record[key]) for key in keys])
        for number, record in enumerate(objects, 1)
    ]
    if not any(key.strip() and key.isprintable() and key.isascii() for key in keys):
        raise LayoutError(f'{file} has rows without names for their values. Name them, as in {{"n": 8}}.')
    return Sheet(file, iter([Row(0, keys), *rows]), ",", None)
