"""A file's text, unpacked and in UTF-8."""

import codecs
import io
import re
from compression import bz2, gzip, lzma, zlib, zstd
from pathlib import Path
from typing import NamedTuple

import chardet

from fewlabels.errors import InputError
from fewlabels.limits import MAX_TABLE_BYTES

# A few accents in a table of numbers cannot tell one Windows code page from another.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_PACKERS = {rb"\x1f\x8b": gzip, rb"BZh\d": bz2, rb"\xfd7zXZ": lzma, rb"\x28\xb5\x2f\xfd": zstd}
_UNPACKED_AT_ONCE = 100_000_000


class Text(NamedTuple):
    source: str
    data: bytes
    notes: list[str]


def read_text(path: Path, encoding: str | None) -> Text:
    data = _unpacked(path)
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    if not (encoding := encoding or found["encoding"]):
        known = found["mime_type"] not in (None, "application/octet-stream")
        raise unsupported(path.name, found["mime_type"] if known else f"binary {path.suffix}")
    try:
        text = data.decode(encoding).removeprefix("\ufeff").rstrip("\x1a")  # DOS ends files so.
    except (LookupError, UnicodeError) as error:
        raise InputError(f"Cannot read {path.name}: {error}. Name its --encoding") from None
    certain = text.isascii() or codecs.lookup(encoding).name.startswith("utf")
    notes = [] if certain else [f"Read the text as {encoding} (--encoding names another)."]
    return Text(path.name, (text if "\n" in text else text.replace("\r", "\n")).encode(), notes)


def unsupported(source: str, kind: str | None) -> InputError:
    return InputError(
        f"{source} is not a CSV, TSV, ARFF, LIBSVM, xlsx, Parquet or .npy file. "
        f"Its format ({str(kind).strip()}) is not supported: unpack or export it as one of those, "
        "under its usual extension"
    )


def lines_of(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def _unpacked(path: Path) -> bytes:
    data = path.read_bytes()
    packer = next((module for magic, module in _PACKERS.items() if re.match(magic, data)), None)
    if packer is None:
        return data
    try:
        with packer.open(io.BytesIO(data)) as file:
            if len(data := file.read(_UNPACKED_AT_ONCE)) == _UNPACKED_AT_ONCE:
                file.seek(MAX_TABLE_BYTES + 1)  # Measures the rest, and keeps none of it.
            if (size := file.tell()) > MAX_TABLE_BYTES:
                limit = f"the limit of {MAX_TABLE_BYTES:,} bytes"
                raise InputError(f"Unpacked, {path.name} is over {limit}")
            if size > len(data):
                file.seek(0)
                data = file.read()
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise InputError(f"Cannot unpack {path.name}: {error}") from error
    return data
