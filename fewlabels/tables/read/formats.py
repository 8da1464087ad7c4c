"""Open a table of any supported kind."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineError

from fewlabels.errors import InputError
from fewlabels.limits import MAX_TABLE_BYTES, refuse_large, refuse_over
from fewlabels.tables.read.delimited import read_delimited
from fewlabels.tables.read.layout import Layout, assemble
from fewlabels.tables.read.workbook import read_workbook
from fewlabels.tables.table import Table


def read_table(source: str | Path | pd.DataFrame, layout: Layout | None = None) -> Table:
    """Read a DataFrame or a file. A file with an unknown extension is taken for delimited text."""
    if isinstance(source, pd.DataFrame):
        columns = [_from_series(series) for _, series in source.items()]
        return _typed("The DataFrame", list(map(str, source.columns)), columns)
    path = Path(source)
    if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip", ".zst"):
        raise InputError(f"{path.name} is compressed. Unpack it first")
    refuse_over(MAX_TABLE_BYTES, path.stat().st_size, f"bytes in {path.name}")
    reader = _READERS.get(path.suffix.lower(), read_delimited)
    try:
        return reader(path, layout or Layout())
    except (CalamineError, pa.ArrowException, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path.name} as a {path.suffix} file: {error}") from error


def _read_parquet(path: Path, layout: Layout) -> Table:
    with pyarrow.parquet.ParquetFile(path) as file:
        refuse_large(file.metadata.num_rows, file.metadata.num_columns, path.name)
        stored = file.read()
    return _typed(path.name, stored.column_names, [c.combine_chunks() for c in stored.columns])


def _read_npy(path: Path, layout: Layout) -> Table:
    try:
        array = np.lib.format.open_memmap(path, mode="r")  # Never unpickles.
    except ValueError as error:
        raise InputError(f"Cannot read {path.name} as a .npy file: {error}") from error
    names = list(array.dtype.names or ())
    if array.ndim not in ((1,) if names else (1, 2)) or not array.size:
        raise InputError(f"{path.name} has shape {array.shape}, not rows and columns")
    refuse_large(len(array), len(names) or array.size // len(array), path.name)
    columns = [array[name] for name in names] or array.reshape(len(array), -1).T.copy()
    native = (c.astype(str if c.dtype.kind == "S" else c.dtype.newbyteorder("=")) for c in columns)
    return _typed(path.name, names, [pa.array(column) for column in native])


def _from_series(series: pd.Series) -> pa.Array:
    cells = pa.array(series.astype("string") if series.dtype == object else series)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def _typed(source: str, names: list[str], columns: list[pa.Array]) -> Table:
    """In these formats every row is a record, so one whose cells are all empty is kept."""
    plain = [c.dictionary_decode() if pa.types.is_dictionary(c.type) else c for c in columns]
    plain = [cells.cast(_USUAL_TYPES.get(cells.type, cells.type)) for cells in plain]
    return assemble(source, names, plain, first_row=1, typed=True)


_USUAL_TYPES = {pa.large_string(): pa.string(), pa.string_view(): pa.string()}
_USUAL_TYPES |= {pa.null(): pa.string(), pa.float16(): pa.float32()}
_READERS = {".parquet": _read_parquet, ".pq": _read_parquet, ".npy": _read_npy}
_READERS |= dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook)
