"""Recognise a closing row of totals, by its numbers adding up."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from fewlabels.tables.numbers import loose_numbers

_TOTAL = re.compile(r"(?i)\b(totals?|sum)\b")
_JUDGED_COLUMNS = 20


def ends_in_totals(columns: Sequence[pa.Array]) -> bool:
    """A row called a total may be rounded, or average some columns. Another must add up exactly."""
    last = [str(cells[-1].as_py() or "") for cells in columns[:_JUDGED_COLUMNS]]
    is_named = any(map(_TOTAL.search, last))
    if len(columns[0]) < (3 if is_named else 10):
        return False
    verdicts = []
    for cell, cells in zip(last, columns, strict=False):
        if re.match(r"\W*\d", cell) and not pa.types.is_temporal(cells.type):
            # Most tables end here, without a whole column being read.
            if not is_named and not any(_could_be_total(cells, mark) for mark in ".,"):
                return False
            verdicts.append(any(_adds_up(cells, mark, 0.05 if is_named else 1e-3) for mark in ".,"))
    if is_named:
        return any(verdicts) and sum(verdicts) >= len(verdicts) / 2
    return len(verdicts) > 1 and all(verdicts)


def _could_be_total(cells: pa.Array, mark: str) -> bool:
    *above, total = np.abs(loose_numbers(cells[-30:], mark))
    return bool(total > 1.5 * np.nanmax([0, *above]))


def _adds_up(cells: pa.Array, mark: str, tolerance: float) -> bool:
    values = loose_numbers(cells, mark)
    above, total = values[:-1][~np.isnan(values[:-1])], values[-1]
    return bool(np.count_nonzero(above) > 1 and abs(above.sum() - total) <= tolerance * abs(total))
