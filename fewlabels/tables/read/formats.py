"""Open a table of any supported kind."""

import re
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from fewlabels.errors import InputError
from fewlabels.limits import MAX_TABLE_BYTES, refuse_over
from fewlabels.tables.read.arff import is_arff, read_arff
from fewlabels.tables.read.delimited import read_delimited
from fewlabels.tables.read.layout import Layout
from fewlabels.tables.read.libsvm import is_libsvm, read_libsvm
from fewlabels.tables.read.text import read_text, unsupported
from fewlabels.tables.read.typed import read_frame, read_npy, read_parquet
from fewlabels.tables.read.workbook import read_workbook
from fewlabels.tables.table import Table

_BY_EXTENSION = {".parquet": read_parquet, ".pq": read_parquet, ".npy": read_npy}
_BY_EXTENSION |= dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook)
_FOREIGN_EXTENSIONS = (".yaml", ".yml", ".toml", ".sql", ".tex", ".rtf", ".slk", ".dif")
# How text that is no table begins.
_FOREIGN = {
    "JSON": rb'\s*(\{\s*"[^\n]*":|\[\s*(\{\s*"|\[\s*["\d-]))',
    "XML or HTML": rb"(?i)\s*<(\?xml|!doctype|html|table|\w+>\s*<)",
    "Matrix Market": rb"%%MatrixMarket",
    "R": rb"RD[AX]\d\n|structure\((list|c)\(",
}


def read_table(source: str | Path | pd.DataFrame, layout: Layout | None = None) -> Table:
    """Read a DataFrame or a file. The extension tells a binary format, and the content a text's."""
    if isinstance(source, pd.DataFrame):
        return read_frame(source)
    path = Path(source)
    refuse_over(MAX_TABLE_BYTES, path.stat().st_size, f"bytes in {path.name}")
    reader = _BY_EXTENSION.get(path.suffix.lower(), _read_any_text)
    if path.suffix.lower() == ".xls" and not _is_workbook(path):
        reader = _read_any_text
    try:
        return reader(path, layout or Layout())
    except (CalamineError, pa.ArrowException, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path.name} as a {path.suffix} file: {error}") from error


def _is_workbook(path: Path) -> bool:
    """Many programs call their text .xls, so that Excel opens it."""
    with path.open("rb") as file:
        return file.read(2) in (b"\xd0\xcf", b"PK")


def _read_any_text(path: Path, layout: Layout) -> Table:
    if path.suffix.lower() in _FOREIGN_EXTENSIONS:
        raise unsupported(path.name, path.suffix)
    text = read_text(path, layout.encoding)
    for name, opening in _FOREIGN.items():
        if re.match(opening, text.data):
            raise unsupported(path.name, name)
    if is_arff(text):
        return read_arff(text)
    return read_libsvm(text, layout) if is_libsvm(text) else read_delimited(text, layout)
