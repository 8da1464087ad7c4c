"""A table as it stands in its file, before any meaning is given to its columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fewlabels.errors import InputError

RESULT_COLUMNS = ("cluster", "predicted_class", "confidence")
# Columns that may follow those three in an output.
ADVICE_COLUMNS = ("flag", "label_next")
CLASS_COLUMN = "the file's classes, for --label"


class Declared(NamedTuple):
    """What a file says of a column.

    `kind` is "numeric", "categorical" or "text". `left_out` is a reason why it is no feature.
    `lists_values` says that each value is meant, even "none" or -1.
    """

    kind: str | None = None
    left_out: str | None = None
    lists_values: bool = False


@dataclass(frozen=True)
class Table:
    """Named columns of untouched cells.

    `rows` is each row's number as a spreadsheet shows it, and `notes` tell the user what the
    reader skipped or assumed. Without a header, the columns are `numbered`.
    """

    source: str
    columns: dict[str, pa.Array]
    rows: np.ndarray
    separator: str = ""
    notes: list[str] = field(default_factory=list)
    declared: dict[str, Declared] = field(default_factory=dict)
    numbered: bool = False

    @property
    def earlier_results(self) -> list[str]:
        """The columns that a command added, if this is its output with more labels typed in."""
        return results_among(list(self.columns))

    def find(self, names: Sequence[str]) -> list[str]:
        """The columns that `names` mean: the same name, or else the only one that reads alike.

        A column that gave up its name to a result is still meant by that name.
        """
        moved = {name: f"input_{name}" for name in self.earlier_results}
        moved = {old: new for old, new in moved.items() if new in self.columns and new not in names}
        alike: dict[str, list[str]] = {}
        for column in self.columns:
            alike.setdefault(name_key(column), []).append(column)
        found, missing = [], []
        for name in names:
            matches = [name] if name in self.columns else alike.get(name_key(name), [])
            if len(matches) > 1:
                raise InputError(f"{name!r} could be any of the columns {listing(matches)}")
            found += [moved.get(match, match) for match in matches]
            missing += [] if matches else [name]
        if missing:
            advice = self._advice(missing[0], names)
            raise InputError(f"{self.source} has no column {listing(missing)}. {advice}")
        if shared := [column for column, count in Counter(found).items() if count > 1]:
            twins = [name for name, column in zip(names, found, strict=True) if column in shared]
            raise InputError(f"{self.source} has one column for all of {listing(twins)}")
        return found

    def _advice(self, missing: str, names: Sequence[str]) -> str:
        if self.numbered:
            return (
                f"It was read as with --no-header, so its columns are 1 to {len(self.columns)}. "
                "If it has a header, use --header-row"
            )
        if close := get_close_matches(missing, set(self.columns) - set(names), n=1):
            return f"Did you mean {close[0]!r}?"
        options = "--separator, " * bool(self.separator) + "--header-row or --no-header"
        doubt = "" if self.declared else f". If these are not the column names, use {options}"
        return f"Its columns are {listing(self.columns)}{doubt}"

    def where(self, column: str, index: int) -> str:
        """A cell's place and content, to open a message."""
        cell = shorten(str(self.columns[column][int(index)].as_py()))
        return f"{self.source}, row {self.rows[index]}: column {column!r} holds {cell!r}"


def results_among(names: Sequence[str]) -> list[str]:
    """Those of a header's `names` that a command added. A `flag` before them is the user's."""
    if not set(RESULT_COLUMNS) <= set(names):
        return []
    following = names[names.index(RESULT_COLUMNS[0]) :]
    return [*RESULT_COLUMNS, *(name for name in ADVICE_COLUMNS if name in following)]


def name_key(name: str) -> str:
    """A column name without its letter case, spacing, underscores, quotes and comment mark."""
    name = unquoted(unicodedata.normalize("NFKC", name))
    return re.sub(r"^#(?=\s*\w)|[\s_]", "", name).casefold()


def unquoted(text: str) -> str:
    """Without Weka's quotes or a formula's apostrophe, which model files of format 1 may hold."""
    return text[1:].removesuffix("'") if text.startswith("'") else text


def as_text(cells: pa.Array) -> pa.Array:
    """Cells of any type as text, with "" for an empty one."""
    if pa.types.is_string(cells.type) and not cells.null_count:
        return cells
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
        with suppress(pa.ArrowInvalid):  # Or else a long identifier would get an exponent.
            cells = cells.cast(pa.int64())
    if pa.types.is_timestamp(cells.type):
        with suppress(pa.ArrowInvalid):
            cells = cells.cast(pa.timestamp("s", cells.type.tz))
    if pa.types.is_nested(cells.type) or re.search("binary|duration|extension", str(cells.type)):
        cells = pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()])
    return pc.fill_null(cells.cast(pa.string()), "")


def shorten(text: str, width: int = 40) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def listing(values: Iterable[object], most: int = 8) -> str:
    """The first few values, quoted, for a message."""
    shown = [repr(shorten(str(value))) for value in values]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def counted(count: int, noun: str) -> str:
    """Such as "1 row", "2 rows" and "2 classes"."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"
