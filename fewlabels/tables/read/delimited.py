"""Read text whose cells are divided by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import batched, chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fewlabels.errors import InputError
from fewlabels.limits import MAX_CELLS, MAX_FEATURES, MAX_ROWS, refuse_over
from fewlabels.tables.read import dialect
from fewlabels.tables.read.assemble import Grid, assemble_sheet
from fewlabels.tables.read.layout import NUMBER, Layout, find_start, take_head
from fewlabels.tables.read.orange import read_declarations
from fewlabels.tables.read.text import Text, lines_of
from fewlabels.tables.table import Table, counted, name_key, results_among

_BATCH_CELLS = 200_000


def read_delimited(text: Text, layout: Layout) -> Table:
    """Every cell as text, exactly as it was typed."""
    sample = dialect.sample_lines(text.data, layout.header_row)
    separator = layout.separator or dialect.find_separator(text.data, sample)
    data = dialect.blank_comments(text.data, separator, sample, layout.header_row)
    data = dialect.double_escaped_quotes(data, separator)
    data = dialect.double_single_quotes(data, separator)
    if separator == dialect.SPACES:
        printed = dialect.cut_printed(data)
        data, separator = (printed, "\t") if printed else (dialect.squeeze(data, " "), " ")
    try:
        grid = _read(text._replace(data=data), separator, layout)
    except InputError as error:
        if separator != "\t" or b"\t\t" not in data:
            raise
        # Tabs that align columns, if they leave every row whole.
        try:
            squeezed = text._replace(data=dialect.squeeze(data, separator))
            grid = _read(squeezed, separator, layout, whole_rows=True)
        except InputError:
            raise error from None
    if len(grid.columns) == 1 and not layout.separator:
        note = "Found a single column (--separator names what divides the cells)."
        grid = replace(grid, notes=[*grid.notes, note])
    return assemble_sheet(grid)


def _read(text: Text, separator: str, layout: Layout, whole_rows: bool = False) -> Grid:
    source, data, notes = text
    records = _records(data, separator, source)
    head = take_head(records, layout)
    start = find_start(head, layout, source)
    (header, skip), declared = read_declarations(start, head, layout, source)
    lengths = {len(row) for row in head[skip:] if "".join(row).strip()}
    header = _unmarked(header, separator, max(lengths, default=0))
    is_short = bool(header) and lengths == {len(header) + 1}
    if not header and separator == dialect.SPACES:  # Some rows may end in a space.
        lengths = {len(row) - (row[-1:] == [""]) for row in head[skip:]}
    width = len(header) + is_short if header else max(lengths)
    refuse_over(MAX_FEATURES, width, f"columns in {source}")
    refuse_over(MAX_CELLS, width * _count(data, "\n"), f"cells in {source}")
    columns = _parse_regular(data, separator, width, skip)
    if columns is None:
        names = header or [str(number) for number in range(1, width + 1)]
        needed = width if is_short else _needed(names, None if whole_rows else layout.label)
        rows = islice(chain(head[skip:], records), MAX_ROWS + 1)
        columns = columns_of(_fitted(rows, width, needed, skip + 1, source), width)
    refuse_over(MAX_ROWS, len(columns[0]), f"rows in {source}")
    if is_short:
        header = ["", *header] if _has_row_names(header, columns, layout, text) else [*header, ""]
    return Grid(source, header, columns, skip + 1, notes, declared, separator, start.skip)


def _unmarked(header: list[str], separator: str, width: int) -> list[str]:
    """NumPy writes its header as a comment."""
    if separator == dialect.SPACES and header[:1] in (["#"], ["%"]) and len(header) > width:
        return header[1:]
    if not header or results_among(header):
        return header
    return [re.sub(r"^# (?!of\b)", "", header[0]), *header[1:]]


def _has_row_names(header: list[str], columns: list[pa.Array], layout: Layout, text: Text) -> bool:
    """The header is one cell short: R has left out the first, or each row ends in a separator."""
    if pc.max(pc.utf8_length(pc.utf8_trim_whitespace(columns[-1]))).as_py():
        return True
    first = list(filter(None, columns[0].to_pylist()))
    if len(set(first)) < len(first):
        return False
    # R quotes its row names, and none of its numbers.
    if text.data.count(b'\n"') >= len(first) and re.search(rb"\d[\t ,;]", text.data[-1000:]):
        return True
    is_measured = any(NUMBER.fullmatch(cell) and not cell.isdecimal() for cell in first)
    if is_measured or name_key(header[0]) not in map(name_key, layout.expected):
        return False
    if first == [str(number) for number in range(1, max(len(first), 3) + 1)]:
        return True
    raise InputError(
        f"{text.source}: each row has one cell more than the header, and the last is empty. If "
        "the first is a row name, start the header with a separator. If not, end it with one"
    )


def _records(data: bytes, separator: str, source: str) -> Iterator[list[str]]:
    # A quote that is never closed swallows the blank line added here.
    reader = csv.reader(
        chain(lines_of(data), ["\n"]), delimiter=separator, skipinitialspace=separator != " "
    )
    number, record = 1, None
    with suppress(csv.Error):
        record = next(reader)
        for following in reader:
            yield record
            number, record = number + 1, following
        if not record:
            return
    raise InputError(f'{source}, near row {number}: a " is not closed, or a cell is too long')


def _parse_regular(data: bytes, separator: str, width: int, skip: int) -> list[pa.Array] | None:
    """Arrow's fast parser, for a file with tidy quotes and `width` cells in every row."""
    if b'"' in data and (_count(data, '"') % 2 or f'{separator} "'.encode() in data):
        return None
    if b"\0" in data:  # After a NUL, Arrow overlooks line ends among the rows that it skips.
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


def _count(data: bytes, character: str) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def _needed(names: list[str], label: str | None) -> int:
    """A row may stop before a final label, and before columns with no name."""
    needed = len(names)
    while needed and name_key(names[needed - 1]) in ("", name_key(label or "")):
        needed -= 1
    return needed


def _fitted(
    rows: Iterable[list[str]], width: int, needed: int, first_row: int, source: str
) -> Iterator[list[str]]:
    """Rows of `width` cells. Each has at least `needed`, and may run on with empty ones."""
    for number, row in enumerate(rows, first_row):
        if len(row) != width:
            if "".join(row[width:] if len(row) >= needed else row).strip():
                raise InputError(
                    f"{source}, row {number}: found {counted(len(row), 'cell')} where {width} "
                    "should be. Mend the row, or check --separator and --header-row"
                )
            row = row[:width] + [""] * (width - len(row))
        yield row


def columns_of(rows: Iterable[list[str]], width: int) -> list[pa.Array]:
    batches = [[pa.array([], pa.string())] * width]
    for batch in batched(rows, max(_BATCH_CELLS // width, 500), strict=False):
        batches.append([pa.array(cells, pa.string()) for cells in zip(*batch, strict=True)])
    return [pa.concat_arrays(parts) for parts in zip(*batches, strict=True)]
