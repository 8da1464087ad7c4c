"""Read CSV and TSV files."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import chardet
import clevercsv
import pyarrow as pa
import pyarrow.csv

from fewlabels.errors import InputError
from fewlabels.limits import MAX_FEATURES, MAX_ROWS, refuse_over
from fewlabels.tables.read.layout import HEAD_ROWS, Layout, assemble, find_header
from fewlabels.tables.table import Table, counted, name_key

# A few accents in a table of numbers cannot tell one Windows code page from another.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SNIFFED_CHARACTERS = 20_000
_BATCH_ROWS = 10_000


def read_delimited(path: Path, layout: Layout) -> Table:
    """Every cell as text, exactly as it was typed."""
    data, notes = _as_utf8(path, layout.encoding)
    separator = layout.separator or _sniff_separator(data)
    records = _records(data, separator, path.name)
    head = list(islice(records, max(HEAD_ROWS, layout.header_row or 0)))
    header_row = find_header(head, layout, path.name)
    header = head[header_row - 1] if header_row else []
    width = len(header) or max(map(len, head))
    refuse_over(MAX_FEATURES, width, f"columns in {path.name}")
    if width == 1 and not layout.separator:
        notes.append("Found a single column (--separator names what divides the cells).")
    columns = _parse_regular(data, separator, width, header_row)
    if columns is None:
        rows = islice(chain(head[header_row:], records), MAX_ROWS + 1)
        names = header or [str(number) for number in range(1, width + 1)]
        columns = _parse_ragged(rows, names, header_row + 1, layout, path.name)
    refuse_over(MAX_ROWS, len(columns[0]), f"rows in {path.name}")
    return assemble(path.name, header, columns, header_row + 1, notes, separator)


def _as_utf8(path: Path, encoding: str | None) -> tuple[bytes, list[str]]:
    data = path.read_bytes()
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if not (encoding := encoding or found):
        raise InputError(
            f"{path.name} is not a CSV, TSV, xlsx, Parquet or .npy file, or needs --encoding"
        )
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"Cannot read {path.name}: {error}. Name its --encoding") from None
    certain = text.isascii() or codecs.lookup(encoding).name.startswith("utf")
    notes = [] if certain else [f"Read the text as {encoding} (--encoding names another)."]
    return text.encode(), notes


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def _sniff_separator(data: bytes) -> str:
    lines = _lines(data)
    sample = lines.readlines(_SNIFFED_CHARACTERS) + list(islice(lines, 2))
    if sample and (declared := re.match(r"sep=(.)", sample[0])):  # Excel's own hint
        return declared[1]
    text = "".join(line.strip(" \r\n") + "\n" for line in sample[:HEAD_ROWS]).replace("\0", "")
    with suppress(clevercsv.Error):
        dialect = clevercsv.Detector().detect(text, delimiters=list(",;\t|"))
        return (dialect and dialect.delimiter) or ","
    return ","


def _records(data: bytes, separator: str, source: str) -> Iterator[list[str]]:
    # A quote that is never closed swallows the blank line added here.
    reader = csv.reader(chain(_lines(data), ["\n"]), delimiter=separator, skipinitialspace=True)
    number, record = 1, next(reader)
    with suppress(csv.Error):
        for following in reader:
            yield record
            number, record = number + 1, following
        if not record:
            return
    raise InputError(f'{source}, near row {number}: a " is not closed, or a cell is too long')


def _parse_regular(data: bytes, separator: str, width: int, skip: int) -> list[pa.Array] | None:
    """Arrow's fast parser, for a file with tidy quotes and `width` cells in every row."""
    if b'"' in data and (data.count(b'"') % 2 or f'{separator} "'.encode() in data):
        return None
    names = [str(position) for position in range(width)]
    try:
        parsed = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=names, skip_rows_after_names=skip, block_size=1 << 24
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return [column.combine_chunks() for column in parsed.columns]


def _parse_ragged(
    records: Iterator[list[str]], header: list[str], first_row: int, layout: Layout, source: str
) -> list[pa.Array]:
    """A row may stop before a final label, or run on with empty cells. Nothing else may differ."""
    width = needed = len(header)
    while needed and name_key(header[needed - 1]) in ("", name_key(layout.label or "")):
        needed -= 1

    def fitted(number: int, row: list[str]) -> list[str]:
        if "".join(row[width:] if len(row) >= needed else row).strip():
            raise InputError(
                f"{source}, row {number}: found {counted(len(row), 'cell')} where {width} should "
                "be. Mend the row, or check --separator and --header-row"
            )
        return row[:width] + [""] * (width - len(row))

    rows = (fitted(number, row) for number, row in enumerate(records, first_row))
    batches = [[pa.array([], pa.string())] * width]
    while batch := list(islice(rows, _BATCH_ROWS)):
        batches.append([pa.array(cells, pa.string()) for cells in zip(*batch, strict=True)])
    return [pa.concat_arrays(parts) for parts in zip(*batches, strict=True)]
