"""Make a table of a grid of cells: name its columns, and drop what only serves the eye."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from fewlabels.errors import InputError
from fewlabels.tables.guard import unguard
from fewlabels.tables.read.totals import rows_without_totals
from fewlabels.tables.table import Declared, Table, as_text, counted, listing, results_among


@dataclass(frozen=True)
class Grid:
    """The cells below a header, which may be empty. Both rows count from 1.

    `declared` is what the file says of the first columns.
    """

    source: str
    header: Sequence[str]
    columns: Sequence[pa.Array]
    first_row: int
    notes: Sequence[str] = ()
    declared: Sequence[Declared] = ()
    separator: str = ""
    header_row: int = 0


def assemble_records(grid: Grid, rows: ArrayLike | None = None) -> Table:
    """For formats in which every row is a record, even one whose cells are all empty."""
    if not grid.columns or not len(grid.columns[0]):
        raise InputError(f"{grid.source} has no rows of data")
    header = grid.header or [str(number) for number in range(1, len(grid.columns) + 1)]
    names = [name.strip() or f"unnamed {number}" for number, name in enumerate(header, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"{grid.source} has several columns named {listing(repeated)}. Rename them or, if the "
            "file has no header, use --no-header (columns are then 1, 2, ...)"
        )
    return Table(
        grid.source,
        dict(zip(names, grid.columns, strict=True)),
        np.arange(len(grid.columns[0])) + grid.first_row if rows is None else np.asarray(rows),
        grid.separator,
        list(grid.notes),
        {n: d for n, d in zip(names, grid.declared, strict=False) if d != Declared()},
        numbered=not grid.header,
    )


def assemble_sheet(grid: Grid, may_be_guarded: bool = True) -> Table:
    """For formats that people lay out: empty rows, closing notes and totals are no records."""
    if may_be_guarded and results_among(grid.header):
        header = unguard(pa.array(grid.header)).to_pylist()
        grid = replace(grid, header=header, columns=list(map(unguard, grid.columns)))
    table = assemble_records(grid)
    headings = grid.header or list(table.columns)
    unnamed = {name for name, text in zip(table.columns, headings, strict=True) if not text.strip()}
    filled = {name: _filled(table.columns[name]) for name in unnamed}
    # A remark in the margin does not make a row.
    margins = {
        name for name in unnamed if filled[name].mean() < 0.5 and len(unnamed) < len(headings)
    }
    body = [cells for name, cells in table.columns.items() if name not in margins]
    used = np.zeros(len(table.rows), dtype=bool)
    for cells in body:
        used = used if used.all() else used | _filled(cells)
    kept = np.flatnonzero(used)
    if not len(kept):
        raise InputError(f"{grid.source} has no rows of data")
    n_notes = _count_footnotes(body, kept)
    skipped = set(kept[len(kept) - n_notes :].tolist())
    skipped |= {int(i) for name in margins for i in np.flatnonzero(filled[name] & ~used)}
    kept = kept[: len(kept) - n_notes]
    notes = [*table.notes, *_layout_notes(grid, kept, table.rows[sorted(skipped)])]
    columns = {
        name: cells if len(kept) == len(used) else cells.take(kept)
        for name, cells in table.columns.items()
        if name not in unnamed or filled[name][kept].any()
    }
    records = rows_without_totals(list(columns.values()))
    for row in table.rows[np.delete(kept, records)]:
        notes.append(f"Skipped row {row}, which belongs to the totals.")
    columns, kept = {name: cells[records] for name, cells in columns.items()}, kept[records]
    return replace(table, columns=columns, rows=table.rows[kept], notes=notes)


def _layout_notes(grid: Grid, kept: np.ndarray, skipped: np.ndarray) -> list[str]:
    notes = []
    if not grid.header:
        notes.append("There is no header, so the columns are 1, 2, ... (--header-row names one).")
    elif grid.header_row > 1:
        notes.append(f"The header is row {grid.header_row} (--header-row names another).")
    if gaps := int(kept[-1]) + 1 - len(kept):
        notes.append(f"Skipped {counted(gaps, 'empty row')}.")
    if len(skipped):
        rows = listing(skipped).replace("'", "")
        notes.append(f"Skipped a stray cell, apart from the table, in row {rows}.")
    return notes


def _count_footnotes(columns: Sequence[pa.Array], kept: np.ndarray) -> int:
    """How many of the last rows follow an empty one, and hold one cell where a row has several."""
    count = 0
    if len(columns) > 2 and kept[-1] - kept[0] >= len(kept):
        last = kept[-min(len(kept), 30) :]
        sizes = np.sum([_filled(cells.take(last)) for cells in columns], axis=0)
        for back in range(1, len(last)):
            if sizes[-back] > 1:
                break
            count = back if last[-back] - last[-back - 1] > 1 else count
    return count


def _filled(cells: pa.Array) -> np.ndarray:
    """Dashes only rule a line."""
    if pa.types.is_string(cells.type):
        filled = pc.not_equal(pc.utf8_trim(as_text(cells), " \t\xa0-"), "")
    else:
        filled = pc.is_valid(cells)
    return filled.to_numpy(zero_copy_only=False)
