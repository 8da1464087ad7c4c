"""Decide what each column is: a number, a category, or something to leave out of the features."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fewlabels.errors import InputError
from fewlabels.tables.encode.numbers import NumberReader
from fewlabels.tables.encode.words import case_may_matter, case_variants, read_words
from fewlabels.tables.table import Table, as_text, counted

MAX_CATEGORIES = 200
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(?i)^\s*(\d{4}-\d\d(-\d\d)?|\d{1,4}[-/]\d\d?[-/]\d{1,4}|\d\d?\.\d\d?\.\d{2,4}|\d{4}\.\d\d\.\d\d"
    rf"|\d\d?:\d\d(:[\d.]+)?|\d\d?[-. ]+{_MONTH}[- ,]+\d{{2,4}}|{_MONTH}[- ]+(\d\d?,? )?\d{{2,4}})"
    r"([T ,].{0,24})?$"
)
# The last word of a column's name.
_TELLING_NAMES = {
    **dict.fromkeys(("id", "uuid", "identifier", "phone", "zip", "zipcode"), "identifier"),
    **dict.fromkeys(("date", "datetime", "timestamp"), "date or time"),
}
_SERIAL_NAMES = {"no", "nr", "number", "key", "code", "index", "row", "serial", "unnamed", "#"}


@dataclass(frozen=True)
class Number:
    """A numeric column. `fill` stands in for an empty cell, and `unit` may follow a number."""

    name: str
    fill: float
    unit: str = ""


@dataclass(frozen=True)
class Category:
    """A column with one 0/1 feature for each of `values`, among which "" is an empty cell.

    A value new to the model gets the `shares` that the known ones had: the column's mean.
    """

    name: str
    values: list[str]
    shares: list[float]
    aliases: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class LeftOut:
    name: str
    reason: str


def plan_column(
    table: Table, numbers: NumberReader, name: str, kind: str | None
) -> Number | Category | LeftOut:
    """What to do with a column. `kind` is the user's word: numeric, categorical or ignore."""
    if kind == "ignore":
        return LeftOut(name, "--ignore")
    if kind == "categorical":
        return _category(table, name, numbers.missing)
    if kind is None and (reason := _evident_reason(name, table.columns[name])):
        return LeftOut(name, reason)
    unit = numbers.unit(name)
    values, stray = numbers.read(name, unit)
    known = values[~np.isnan(values)]
    if kind is None and stray.any() and not _mostly_numbers(table.columns[name], known, stray):
        return _plan_words(table, name, numbers.missing)
    refuse_strays(table, name, stray, "--categorical, --ignore or --missing WORD")
    if not len(known):
        return LeftOut(name, "empty")
    if kind is None and _is_serial(table, name, known):
        return LeftOut(name, "identifier")
    if kind is None and len(known) == len(values) and _has_leading_zeros(table.columns[name]):
        return _plan_words(table, name, numbers.missing)
    return Number(name, float(np.median(known)), unit)


def refuse_strays(table: Table, name: str, stray: np.ndarray, options: str) -> None:
    """Name the first cell of a numeric column that is no number."""
    if stray.any():
        others = f" (and {counted(stray.sum() - 1, 'more such cell')})" if stray.sum() > 1 else ""
        raise InputError(
            f"{table.where(name, int(np.argmax(stray)))} where a number should be{others}. "
            f"Mend it, or use {options}"
        )


def _last_word(name: str) -> str:
    words = re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name))
    return words[-1].lower() if words else ""


def _evident_reason(name: str, cells: pa.Array) -> str | None:
    if pa.types.is_nested(cells.type):
        return "lists or records"
    if pa.types.is_temporal(cells.type):
        return "date or time"
    if pa.types.is_string(cells.type):
        sample = list(filter(None, cells[:: len(cells) // 50 + 1].to_pylist()))
        sample = sample or list(filter(None, pc.unique(cells)[:50].to_pylist()))
        if 2 * sum(bool(_DATE.match(cell)) for cell in sample) > len(sample):
            return "date or time"
    reason = _TELLING_NAMES.get(_last_word(name))
    # "Has phone" and "up to date" are answered with yes or no.
    return reason if reason and len(pc.unique(as_text(cells))) > 3 else None


def _mostly_numbers(cells: pa.Array, known: np.ndarray, stray: np.ndarray) -> bool:
    """Most cells are numbers, or there are many different numbers beside a few words."""
    n_words = len(pc.unique(as_text(cells.filter(stray))))
    return len(known) >= stray.sum() or len(np.unique(known)) > 3 * n_words


def _is_serial(table: Table, name: str, known: np.ndarray) -> bool:
    """Distinct whole numbers that are named like a key, count the rows, or are long codes."""
    if len(known) < len(table.rows) or (known % 1).any() or len(np.unique(known)) < len(known):
        return False
    if _last_word(name) in _SERIAL_NAMES or name.startswith("__index_level"):
        return True
    counts_rows = np.ptp(known) == len(known) - 1 and known.min() in (0, 1)
    steps, is_first = np.diff(known), name == next(iter(table.columns))
    runs_on = (steps == 1).all() or (is_first and (steps > 0).all() and np.median(steps) <= 2)
    long_codes = known.min() >= 1e8 and len(str(int(known.min()))) == len(str(int(known.max())))
    named = _last_word(name).endswith("id") and not _last_word(name).endswith("aid")
    return len(known) >= 10 and bool(counts_rows or runs_on or long_codes or named)


def _has_leading_zeros(cells: pa.Array) -> bool:
    """Digits of one length, such as 01234, are codes."""
    if not (pa.types.is_string(cells.type) and pc.all(pc.ascii_is_decimal(cells)).as_py()):
        return False
    lengths = pc.unique(pc.binary_length(cells)).to_pylist()
    return len(lengths) == 1 and lengths[0] > 3 and pc.any(pc.starts_with(cells, "0")).as_py()


def _plan_words(table: Table, name: str, missing: Sequence[str]) -> Category | LeftOut:
    cells = table.columns[name]
    distinct = pc.unique(as_text(cells))
    # Tidying cannot make a few categories of very many spellings.
    if len(distinct) <= 10 * MAX_CATEGORIES:
        counts = read_words(cells, missing).counts()
        n_values = len({word.casefold() for word in counts})
        repeats = n_values <= counts.total() / 2 or n_values < min(counts.total(), 6)
        if n_values <= MAX_CATEGORIES and (repeats or n_values == 1):
            return _category(table, name, missing)
    if 2 * pc.match_substring(pc.utf8_trim_whitespace(distinct), " ").true_count > len(distinct):
        return LeftOut(name, "free text")
    return LeftOut(name, "identifier" if 2 * len(distinct) > len(cells) else "too many values")


def _category(table: Table, name: str, missing: Sequence[str]) -> Category:
    counts = read_words(table.columns[name], missing).counts()
    aliases = {
        variant: variants[0]
        for variants in case_variants(counts)
        if not case_may_matter(variants)
        for variant in variants[1:]
    }
    merged = Counter({"": len(table.rows) - counts.total()})
    for word, count in counts.items():
        merged[aliases.get(word, word)] += count
    values = sorted(+merged, key=lambda word: (word.casefold(), word))
    return Category(name, values, [merged[value] / len(table.rows) for value in values], aliases)
