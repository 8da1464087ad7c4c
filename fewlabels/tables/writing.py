"""Write the input's rows with their results, so that a spreadsheet shows text as text."""

import datetime
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from fewlabels.errors import InputError
from fewlabels.files import atomic_path
from fewlabels.limits import refuse_over
from fewlabels.tables import declarations
from fewlabels.tables.guard import UNGUARDED_SHEET, guard
from fewlabels.tables.table import (
    ADVICE_COLUMNS,
    RESULT_COLUMNS,
    Declared,
    Table,
    as_text,
    shorten,
)

type Columns = Mapping[str, pa.Array]
_SEPARATORS = {".csv": ",", ".txt": ",", ".tsv": "\t"}
_EXCEL_CELL = 32_767
_BATCH_CELLS = 1_000_000


def check_writable(path: Path, table: Table | None = None) -> None:
    """Raise InputError if the format that `path` names is unknown, or cannot hold `table`."""
    suffix = path.suffix.lower()
    if suffix not in (*_SEPARATORS, ".xlsx", ".parquet"):
        raise InputError(f"Cannot write {path}: its name must end in .csv, .tsv, .xlsx or .parquet")
    if suffix == ".xlsx" and table:
        advice = "That is Excel's limit: write .csv or .parquet"
        refuse_over(1_048_575, len(table.rows), "rows", advice)
        n_added = len(RESULT_COLUMNS + ADVICE_COLUMNS)
        refuse_over(16_384, len(table.columns) + n_added, "columns", advice)
        for name, cells in table.columns.items():
            if not pa.types.is_primitive(cells.type):
                longest = _most_utf16_units(pa.concat_arrays([as_text(cells), pa.array([name])]))
                what = f"characters in a cell of {shorten(name)!r}"
                refuse_over(_EXCEL_CELL, longest, what, advice)


def _most_utf16_units(text: pa.Array) -> int:
    """The longest cell as Excel counts, for which an emoji is two. Short cells count as 0."""
    long = text.filter(pc.greater(pc.binary_length(text), _EXCEL_CELL)).to_pylist()
    return max((len(cell.encode("utf-16-le")) // 2 for cell in long), default=0)


def carried_names(table: Table, label: str | None, results: Collection[str]) -> dict[str, str]:
    """Each input column's name in the output, where the names of the `results` are taken."""
    names, replaced = {}, set(table.earlier_results) - {label}
    for name in table.columns:
        if name in replaced:
            continue
        names[name] = name
        while names[name] in results or (names[name] != name and names[name] in table.columns):
            names[name] = f"input_{names[name]}"
    return names


def write_results(
    path: Path,
    table: Table,
    label: str | None,
    numbers: Mapping[str, np.ndarray],
    results: Columns,
) -> None:
    """Write `table` and `results`. Formats that have types get the `numbers` as numbers."""
    suffix = path.suffix.lower()
    names = carried_names(table, label, results)
    columns = {new: table.columns[old] for old, new in names.items()} | dict(results)
    parsed = {
        new: numbers[old]
        for old, new in names.items()
        if old in numbers and pa.types.is_string(columns[new].type)
    }
    declared = {names[name]: what for name, what in table.declared.items() if name in names}
    with atomic_path(path) as scratch:
        if suffix == ".xlsx":
            with tempfile.TemporaryDirectory(dir=scratch.parent) as folder:
                _write_workbook(scratch, columns, parsed, declared, folder)
        elif suffix == ".parquet":
            columns |= {name: pa.array(v, from_pandas=True) for name, v in parsed.items()}
            metadata = {declarations.KEY: declarations.to_text(declared)} if declared else None
            pyarrow.parquet.write_table(pa.table(columns, metadata=metadata), scratch)
        else:
            _write_delimited(scratch, columns, _SEPARATORS[suffix])


def _write_delimited(path: Path, columns: Columns, separator: str) -> None:
    # Arrow's own writer quotes every text cell, and here the numbers are text too.
    texts = [as_text(cells) for cells in columns.values()]
    step = max(_BATCH_CELLS // len(texts), 100)
    # Without a byte-order mark, text that is rich in control characters passes for binary.
    is_marked = any(map(_has_controls, [pa.array(columns), *texts]))
    with path.open("w", encoding="utf-8-sig" if is_marked else "utf-8", newline="") as file:
        file.write(separator.join(_fields(pa.array(columns), separator).to_pylist()) + "\n")
        for start in range(0, len(texts[0]), step):
            batch = pa.concat_arrays([text[start : start + step] for text in texts])
            fields, n_rows = _fields(batch, separator), len(batch) // len(texts)
            by_column = (fields[at : at + n_rows] for at in range(0, len(fields), n_rows))
            lines = pc.binary_join_element_wise(*by_column, separator)
            file.write("\n".join(lines.to_pylist()) + "\n")


def _has_controls(text: pa.Array) -> bool:
    unusual = text.filter(pc.invert(pc.ascii_is_printable(text)))
    return pc.match_substring_regex(unusual, r"[\x00-\x08\x0e-\x1f]").true_count > 0


def _fields(cells: pa.Array, separator: str) -> pa.Array:
    """Quoted where needed, with an apostrophe before whatever would run as a formula."""
    wordy = pc.not_equal(pc.ascii_trim(pc.ascii_ltrim(cells, "-"), "0123456789."), "")
    text = guard(cells.filter(wordy))
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    # Bare, a cell could lose its first space, or be taken for a comment or for another format.
    doubtful = f'["\r\n\t;{separator}]|^[ #%!/<\ufeff]'
    text = pc.if_else(pc.match_substring_regex(text, doubtful), quoted, text)
    return pc.replace_with_mask(cells, wordy, text)


def _write_workbook(
    path: Path,
    columns: Columns,
    numbers: Mapping[str, np.ndarray],
    declared: Mapping[str, Declared],
    scratch_folder: str,
) -> None:
    import xlsxwriter

    options = {"constant_memory": True, "tmpdir": scratch_folder, "use_zip64": True}
    book = xlsxwriter.Workbook(path, {**options, "nan_inf_to_errors": True})
    for name, text in declarations.to_properties(declared).items():
        book.set_custom_property(name, text)
    sheet = book.add_worksheet(UNGUARDED_SHEET)
    sheet.freeze_panes(1, 0)

    writers = {str: sheet.write_string, bool: sheet.write_boolean}
    writers |= dict.fromkeys((int, float), sheet.write_number)
    dates = {datetime.date: "yyyy-mm-dd", datetime.time: "hh:mm:ss"}
    dates[datetime.datetime] = "yyyy-mm-dd hh:mm:ss"
    styles = {kind: book.add_format({"num_format": code}) for kind, code in dates.items()}
    writers |= dict.fromkeys(styles, sheet.write_datetime)
    for position, name in enumerate(columns):
        sheet.set_column(position, position, max(len(name) + 2, 12))
        sheet.write_string(0, position, name)
    values = [_excel_values(cells, numbers.get(name)) for name, cells in columns.items()]
    for row, cells in enumerate(zip(*values, strict=True), 1):
        for position, cell in enumerate(cells):
            if cell is not None and cell != "":
                writers[type(cell)](row, position, cell, styles.get(type(cell)))
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None


def _excel_values(cells: pa.Array, numbers: np.ndarray | None) -> list[object]:
    """Text for whatever Excel would change, such as a time zone, 1850 or a 16-digit integer."""
    if numbers is not None:
        text = np.array(cells.to_pylist(), dtype=object)
        return np.where(np.abs(numbers) < 1e15, numbers, text).tolist()
    kind = cells.type
    if pa.types.is_floating(kind):  # By way of text, or a float32 0.1 would grow digits.
        return [float(cell) if cell else None for cell in as_text(cells).to_pylist()]
    if pa.types.is_integer(kind):
        return [str(n) if n and abs(n) >= 1e15 else n for n in cells.to_pylist()]
    if pa.types.is_timestamp(kind) and kind.tz is None:
        cells = cells.cast(pa.timestamp("us"), safe=False)
    elif not pa.types.is_date(kind):
        native = pa.types.is_boolean(kind) or pa.types.is_time(kind)
        return (cells if native else as_text(cells)).to_pylist()
    return [str(day) if day and day.year <= 1900 else day for day in cells.to_pylist()]
