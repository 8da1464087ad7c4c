"""Catch a misspelt word for an empty cell."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fewlabels.markers import refuse_near_miss
from fewlabels.tables.encode.words import tidy
from fewlabels.tables.numbers import EMPTY_WORDS, loose_numbers
from fewlabels.tables.table import Table, as_text

# A word for an empty cell is common, so it is among a column's first distinct cells.
_COMPARED_WORDS = 1_000


def refuse_misspelt(table: Table, missing: Sequence[str]) -> None:
    """Raise InputError for a word of `missing` that no cell holds, but one nearly does."""
    for word in missing:
        (number,) = loose_numbers(pa.array([word]), ".")
        alike = _words_like(table, word) if np.isnan(number) else _numbers_like(table, number)
        refuse_near_miss("--missing", word, alike)


def _words_like(table: Table, word: str) -> set[str]:
    """The words to compare with, which are none if one matches."""
    found: set[str] = set()
    for cells in table.columns.values():
        if pa.types.is_string(cells.type):
            distinct = pc.unique(as_text(cells))
            worded = distinct.filter(pc.not_equal(pc.ascii_trim(distinct, " 0123456789.,-"), ""))
            trimmed = pc.utf8_lower(pc.utf8_trim_whitespace(worded))
            if pc.index(trimmed, word.strip().lower()).as_py() >= 0:
                return set()
            found.update(map(tidy, worded[:_COMPARED_WORDS].to_pylist()))
    if tidy(word).casefold() in map(str.casefold, found):
        return set()
    return {other for other in found if other.lower() not in EMPTY_WORDS}


def _numbers_like(table: Table, number: float) -> set[str]:
    """A number that stands for an empty cell is its column's least or greatest."""
    found: set[str] = set()
    for cells in table.columns.values():
        if not pa.types.is_nested(cells.type):
            for mark in ".,":
                values = loose_numbers(cells, mark)
                if (values == number).any():
                    return set()
                if len(known := values[~np.isnan(values)]):
                    found |= {f"{known.min():.12g}", f"{known.max():.12g}"}
    return {other for other in found if abs(float(other)) >= abs(number) / 100}
