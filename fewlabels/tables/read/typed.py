"""Read the formats whose columns have types: DataFrames, Parquet and .npy."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from fewlabels.errors import InputError
from fewlabels.limits import refuse_large
from fewlabels.tables import declarations
from fewlabels.tables.read.assemble import Grid, assemble_records
from fewlabels.tables.read.layout import Layout
from fewlabels.tables.table import Declared, Table

_USUAL_TYPES = {pa.large_string(): pa.string(), pa.string_view(): pa.string()}
_USUAL_TYPES |= {pa.null(): pa.string(), pa.float16(): pa.float32()}


def read_frame(frame: pd.DataFrame) -> Table:
    columns = [_from_series(series) for _, series in frame.items()]
    return _table("The DataFrame", list(map(str, frame.columns)), columns, {})


def read_parquet(path: Path, layout: Layout) -> Table:
    with pyarrow.parquet.ParquetFile(path) as file:
        refuse_large(file.metadata.num_rows, file.metadata.num_columns, path.name)
        stored = file.read()
    metadata = stored.schema.metadata or {}
    declared = declarations.from_text(metadata.get(declarations.KEY.encode(), ""))
    columns = [cells.combine_chunks() for cells in stored.columns]
    return _table(path.name, stored.column_names, columns, declared)


def read_npy(path: Path, layout: Layout) -> Table:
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
    return _table(path.name, names, [pa.array(column) for column in native], {})


def _from_series(series: pd.Series) -> pa.Array:
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    try:
        cells = pa.array(series.astype("string") if series.dtype == object else series)
    except pa.ArrowException as error:
        raise InputError(f"Cannot read the column {series.name!r}: {error}") from error
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def _table(
    source: str, names: list[str], columns: list[pa.Array], declared: Mapping[str, Declared]
) -> Table:
    """pandas' categories and R's factors arrive as dictionaries."""
    coded = [pa.types.is_dictionary(cells.type) for cells in columns]
    plain = [
        c.dictionary_decode() if is_coded else c for c, is_coded in zip(columns, coded, strict=True)
    ]
    plain = [cells.cast(_USUAL_TYPES.get(cells.type, cells.type)) for cells in plain]
    by_column = [
        declared.get(name, Declared("categorical" if is_coded else None))
        for name, is_coded in zip(names, coded, strict=False)
    ]
    return assemble_records(Grid(source, names, plain, 1, declared=by_column))
