"""Find the table in a grid of cells: its header, and the rows and columns that are part of it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import median_low

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fewlabels.errors import InputError
from fewlabels.tables.table import Table, as_text, counted, listing, name_key

HEAD_ROWS = 100
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")
_TOTAL = re.compile(r"(grand )?(total|sum)s?:?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """What the user has said about a file. None leaves a point to the reader.

    `header_row` counts from 1, and 0 means that there is no header. `label` and `expected`
    name columns that the caller will ask for, which helps to tell the header from a title.
    """

    header_row: int | None = None
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    label: str | None = None
    expected: tuple[str, ...] = ()

    def names_in(self, rows: list[list[str]]) -> list[int]:
        """How many of the wanted columns each row names. Numbers could be data, and don't count."""
        wanted = filter(None, (self.label, *self.expected))
        keys = {name_key(name) for name in wanted if not _NUMBER.fullmatch(name)}
        words = ({cell for cell in row if not _NUMBER.fullmatch(cell)} for row in rows)
        return [len(keys & set(map(name_key, row))) for row in words]


def find_header(head: list[list[str]], layout: Layout, source: str) -> int:
    """The header's row number among a file's first rows, or 0 for none."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in head]
    if not any(filled):
        raise InputError(f"{source} is empty")
    if layout.header_row is not None:
        if layout.header_row > len(head):
            raise InputError(f"{source} has no row {layout.header_row} for --header-row")
        return layout.header_row
    usual = median_low([count for count in filled if count][-HEAD_ROWS // 2 :])
    named = layout.names_in(head)
    wide = [index for index, count in enumerate(filled) if count > usual / 2]
    # pandas and R leave the cell above their row names empty.
    span = {index: filled[index] + (not head[index][0].strip()) for index in wide}
    best = max(wide, key=lambda index: (named[index], span[index]))
    if not named[best]:
        best = next(index for index in wide if span[index] >= usual)
    if _recurs(head[best], head[best + 1 :]) or (not named[best] and _is_numeric(head[best])):
        raise InputError(
            f"{source}, row {best + 1} looks like data, not column names. If there is no header, "
            f"use --no-header (columns are then 1, 2, ...), or else --header-row {best + 1}"
        )
    return best + 1


def _is_numeric(row: list[str]) -> bool:
    """Half of the cells are numbers, and not ones that count the columns."""
    cells = [cell.strip() for cell in row if cell.strip()]
    numbers = list(filter(_NUMBER.fullmatch, cells))
    counting = any(numbers == [str(n + i) for i in range(len(numbers))] for n in (0, 1))
    return len(numbers) >= len(cells) / 2 and not (counting and len(numbers) > 3)


def _recurs(row: list[str], below: list[list[str]]) -> bool:
    """Most cells are words that come again in their own column."""
    words = {(at, cell) for at, cell in enumerate(row) if cell and not _NUMBER.fullmatch(cell)}
    return len(words.intersection(chain.from_iterable(map(enumerate, below)))) > len(row) / 2


def assemble(
    source: str,
    header: Sequence[str],
    columns: Sequence[pa.Array],
    first_row: int,
    notes: Sequence[str] = (),
    separator: str = "",
    typed: bool = False,
) -> Table:
    """Name the columns and, unless the format is `typed`, drop what only serves the eye.

    That is empty rows, empty columns without a name, and a closing row of totals.
    """
    named, used = [], np.full(len(columns[0]) if columns else 0, typed)
    for position, cells in enumerate(columns):
        name = header[position].strip() if header else str(position + 1)
        if typed or name or _filled(cells).any():
            named.append((name or f"unnamed {position + 1}", cells))
            used = used if used.all() else used | _filled(cells)
    names = [name for name, _ in named]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"{source} has several columns named {listing(repeated)}. Rename them or, if the file "
            "has no header, use --no-header (columns are then 1, 2, ...)"
        )
    kept = np.flatnonzero(used)
    if not len(kept):
        raise InputError(f"{source} has no rows of data")
    notes = list(notes)
    if header and first_row > 2:
        notes.append(f"The header is row {first_row - 1} (--header-row names another).")
    if gaps := int(kept[-1]) + 1 - len(kept):
        notes.append(f"Skipped {counted(gaps, 'empty row')}.")
    if not typed and len(kept) > 2 and _is_total(named[0][1], int(kept[-1])):
        notes.append(f"Skipped row {first_row + kept[-1]}, which holds totals.")
        kept = kept[:-1]
    whole = len(kept) == len(used)
    arrays = [cells if whole else cells.take(kept) for _, cells in named]
    return Table(source, dict(zip(names, arrays, strict=True)), first_row + kept, separator, notes)


def _filled(cells: pa.Array) -> np.ndarray:
    """Dashes only rule a line."""
    if pa.types.is_string(cells.type):
        filled = pc.not_equal(pc.utf8_trim(as_text(cells), " \t\xa0-"), "")
    else:
        filled = pc.is_valid(cells)
    return filled.to_numpy(zero_copy_only=False)


def _is_total(first_column: pa.Array, last: int) -> bool:
    cell = first_column[last].as_py()
    if not (isinstance(cell, str) and _TOTAL.fullmatch(cell.strip())):
        return False
    return pc.index(first_column, cell).as_py() == last  # Otherwise it is a category.
