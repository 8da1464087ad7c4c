"""Recognise rows of totals and averages, by their numbers adding up."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fewlabels.tables.numbers import loose_numbers
from fewlabels.tables.table import as_text

_SUMMARY = re.compile(r"(?i)\b(?:totals?|sum|(?P<mean>mean|average))\b")
_JUDGED_COLUMNS = 20
_MOST_CLOSING_ROWS = 5


def rows_without_totals(columns: Sequence[pa.Array]) -> slice:
    """All rows but a first that sums up the others, or a last few that do, with their notes."""
    n_rows = len(columns[0])
    if n_rows < 3:
        return slice(0, n_rows)
    columns = [*columns[:_JUDGED_COLUMNS], *columns[_JUDGED_COLUMNS:][-1:]]
    end = n_rows
    while end > max(n_rows - _MOST_CLOSING_ROWS, 2) and _may_close(_row(columns, end - 1)):
        end -= 1
    for row in range(min(end, n_rows - 1), n_rows):
        if _sums_up(columns, row, slice(0, row)):
            return slice(0, row)
    return slice(int(_sums_up(columns, 0, slice(1, n_rows))), n_rows)


def _row(columns: Sequence[pa.Array], index: int) -> list[str]:
    return [str(cells[index].as_py() or "").strip() for cells in columns]


def _may_close(row: list[str]) -> bool:
    return any(map(_SUMMARY.search, row)) or (len(row) > 2 and sum(map(bool, row)) == 1)


def _sums_up(columns: Sequence[pa.Array], index: int, others: slice) -> bool:
    """A row called a total may be rounded, or fail in some columns. Another must agree in all."""
    row = _row(columns, index)
    found = ((_SUMMARY.search(cell), cells) for cell, cells in zip(row, columns, strict=True))
    # A name that recurs in its column is a category.
    names = (n for n, cells in found if n and pc.index(cells[others], cells[index]).as_py() < 0)
    name = next(names, None)
    if not name and (index == 0 or len(columns[0]) < 10):
        return False
    verdicts = []
    for cell, cells in zip(row, columns, strict=True):
        if re.match(r"\W*\d", cell) and not pa.types.is_temporal(cells.type):
            # Most tables end here, without a whole column being read.
            if not name and not _could_be_total(cells[max(index - 30, 0) : index + 1]):
                return False
            verdicts.append(_agrees(cells[index : index + 1], cells[others], name))
    if name and not name["mean"]:
        return any(verdicts) and sum(verdicts) >= len(verdicts) / 2
    return len(verdicts) > 1 and all(verdicts)


def _could_be_total(cells: pa.Array) -> bool:
    marks = ".," if "," in str(cells[-1]) else "."
    readings = (np.abs(loose_numbers(cells, mark)) for mark in marks)
    return any(total > 1.5 * np.nanmax([0, *above]) for *above, total in readings)


def _agrees(cell: pa.Array, others: pa.Array, name: re.Match[str] | None) -> bool:
    for mark in ".,":
        stated, values = loose_numbers(cell, mark)[0], loose_numbers(others, mark)
        values = values[~np.isnan(values)]
        if name and not len(values):  # Under a column of words, Excel's total is their count.
            right, tolerance = sum(map(bool, as_text(others).to_pylist())), 0.0
        elif np.count_nonzero(values) < 2:
            continue
        elif name and name["mean"]:
            right, tolerance = values.mean(), 0.005
        else:
            right, tolerance = values.sum(), 0.05 if name else 0.001
        if abs(right - stated) <= tolerance * abs(stated):
            return True
    return False
