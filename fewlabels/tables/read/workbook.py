"""Read a sheet of an Excel or OpenDocument workbook."""

import datetime
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fewlabels.errors import InputError
from fewlabels.labels import label_text
from fewlabels.limits import MAX_TABLE_BYTES, refuse_large, refuse_over
from fewlabels.tables import declarations
from fewlabels.tables.guard import UNGUARDED_SHEET
from fewlabels.tables.read.assemble import Grid, assemble_sheet
from fewlabels.tables.read.extent import refuse_far_cell
from fewlabels.tables.read.layout import HEAD_ROWS, Layout, find_start, take_head
from fewlabels.tables.read.orange import read_declarations
from fewlabels.tables.table import Declared, Table, listing


def read_workbook(path: Path, layout: Layout) -> Table:
    """A column whose cells share one type keeps it, and any other becomes text."""
    kept = {}
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            refuse_over(MAX_TABLE_BYTES, size, f"unpacked bytes in {path.name}")
            kept = declarations.from_workbook(archive)
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        sheet = _choose_sheet(book, layout, path)
        notes = [f"Read the sheet {sheet.name!r}."] if len(book.sheet_names) > 1 else []
        rows = _cells(sheet)
    head = take_head((list(map(_text, row)) for row in rows), layout)
    start = find_start(head, layout, path.name)
    (header, skip), declared = read_declarations(start, head, layout, path.name)
    declared = declared or [kept.get(name, Declared()) for name in header]
    columns = [_column(cells) for cells in zip(*rows[skip:], strict=True)]
    grid = Grid(path.name, header, columns, skip + 1, notes, declared, header_row=start.skip)
    return assemble_sheet(grid, may_be_guarded=sheet.name != UNGUARDED_SHEET)


def _choose_sheet(book: CalamineWorkbook, layout: Layout, path: Path) -> CalamineSheet:
    source = path.name
    if layout.sheet is not None:
        for name in book.sheet_names:
            if name.casefold() == layout.sheet.casefold():
                return _load(book, name, path)
        raise InputError(f"{source} has no sheet {layout.sheet!r}: {listing(book.sheet_names)}")
    sheets = [
        _load(book, about.name, path)
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    sheets = [sheet for sheet in sheets if sheet.height]
    if not sheets:
        raise InputError(f"{source} is empty")
    if len(sheets) > 1:
        named = [max(layout.names_in(_top(sheet)), default=0) for sheet in sheets]
        sheets = [sheet for sheet, count in zip(sheets, named, strict=True) if count == max(named)]
    if len(sheets) > 1:
        names = listing(sheet.name for sheet in sheets)
        raise InputError(f"{source} has several sheets that could be meant: {names}. Use --sheet")
    return sheets[0]


def _load(book: CalamineWorkbook, name: str, path: Path) -> CalamineSheet:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            refuse_far_cell(archive, name, path.name)
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    refuse_large(sheet.height, sheet.width, path.name)
    return sheet


def _cells(sheet: CalamineSheet, n_rows: int | None = None) -> Sequence[Sequence[object]]:
    return sheet.to_python(False, n_rows, preserve_errors=True, empty_as_none=True)


def _top(sheet: CalamineSheet) -> list[list[str]]:
    return [list(map(_text, row)) for row in _cells(sheet, (sheet.start or (0, 0))[0] + HEAD_ROWS)]


def _text(cell: object) -> str:
    return "" if cell is None else label_text(getattr(cell, "value", cell))  # An error has a value.


def _column(cells: Sequence[object]) -> pa.Array:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {int, float}:
        return pa.array(cells, pa.float64())
    if kinds == {datetime.date, datetime.datetime}:  # Midnight is read as a date.
        return pa.array(np.array(cells, dtype="datetime64[us]"), from_pandas=True)
    if kinds in ({str}, {bool}, {datetime.date}, {datetime.datetime}, {datetime.time}):
        return pa.array(cells)
    return pa.array(map(_text, cells), pa.string())
