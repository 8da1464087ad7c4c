"""Recognise the columns that are no measurements. A name alone never decides it."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fewlabels.tables.table import Table, as_text

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(?i)^\s*(\d{4}-\d\d(-\d\d)?|\d{1,4}[-/]\d\d?[-/]\d{1,4}|\d\d?\.\d\d?\.\d{2,4}|\d{4}\.\d\d\.\d\d"
    rf"|\d\d?:\d\d(:[\d.]+)?|\d\d?[-. ]+{_MONTH}[- ,]+\d{{2,4}}|{_MONTH}[- ]+(\d\d?,? )?\d{{2,4}})"
    r"([T ,].{0,24})?$"
)
# By the last word of a column's name: the ranges of whole numbers that such a column holds.
_KEYS = dict.fromkeys(("id", "uuid", "identifier"), ((0.0, np.inf),))
_KEYS |= dict.fromkeys(("phone", "telephone", "mobile", "ssn", "isbn"), ((1e6, np.inf),))
_KEYS |= dict.fromkeys(("zip", "zipcode", "postcode"), ((500, 1e6),))
# A spreadsheet's days, yyyymmdd, and seconds or their fractions since 1970.
_DATES = dict.fromkeys(
    ("date", "datetime", "timestamp"), ((2e4, 6e4), (1.8e7, 2.2e7), (3e8, 4e9), (3e11, np.inf))
)
_THINGS = "account|case|customer|cust|employee|invoice|item|order|patient|phone|product|record|row"
_THINGS += "|sample|serial|student|subject|ticket|user|code|id"
_SERIAL_NAME = re.compile(
    rf"(^| )(no|nr|key|code|row|row ?names?|serial|account|unnamed|#)$|^index level$"
    rf"|(^|(^| )({_THINGS}) ?)(id|num|number|index)$"
)


def evident_reason(name: str, cells: pa.Array) -> str | None:
    """Why to leave out a column, where its type or a sample of its text shows it."""
    if pa.types.is_nested(cells.type):
        return "lists or records"
    if pa.types.is_temporal(cells.type):
        return "date or time"
    if re.fullmatch(r"unnamed \d+", name):
        n_filled = pc.not_equal(as_text(cells), "").true_count
        if 0 < n_filled < len(cells) / 2:
            return "remarks with no heading"
    if pa.types.is_string(cells.type):
        sample = list(filter(None, cells[:: len(cells) // 50 + 1].to_pylist()))
        sample = sample or list(filter(None, pc.unique(cells)[:50].to_pylist()))
        if 2 * len(list(filter(_DATE.match, sample))) > len(sample):
            return "date or time"
    return None


def reason_among_numbers(table: Table, name: str, known: np.ndarray) -> str | None:
    """Why to leave out a column of numbers, whose filled cells are `known`."""
    last_word, whole = _last_word(name), known == np.floor(known)
    is_key = whole.all() and _within(known, _KEYS.get(last_word, ()))
    # "Has phone" and "up to date" are answered with yes or no.
    if (is_key or _within(known, _DATES.get(last_word, ()))) and len(np.unique(known)) > 3:
        return "identifier" if is_key else "date or time"
    # R's row names are 7 and 7.1 where a row was drawn twice.
    counts = whole.all() or (name == "unnamed 1" and whole.mean() > 0.5)
    if not counts or (n_distinct := len(np.unique(known))) < 0.9 * len(table.rows):
        return None
    is_named = _SERIAL_NAME.search(_words(name)) or name == "...1"  # readr's name for row names
    is_serial = is_named or (n_distinct == len(table.rows) and _is_serial(table, name, known))
    return "identifier" if is_serial else None


def holds_keys(name: str, distinct: pa.Array) -> bool:
    """Whether text is named like a key or a date, and has their digits, unlike "iPhone"."""
    last_word = _last_word(name)
    if last_word not in _KEYS | _DATES or len(distinct) <= 3:
        return False
    digits = r"\d" if last_word in ("id", "uuid", "identifier") else r"\d.*\d.*\d"
    sample = distinct[:1000]
    return 2 * pc.match_substring_regex(sample, digits).true_count > len(sample)


def sequence_length(distinct: pa.Array) -> int:
    """The length that a column's DNA or RNA sequences share, or 0 if it holds something else."""
    sample = "".join("".join(distinct[:20].to_pylist()).upper().split())
    if len(distinct) < 2 or sum(map(sample.count, "ACGTU")) < 0.9 * len(sample):
        return 0
    lengths = set(pc.unique(pc.utf8_length(pc.utf8_trim_whitespace(distinct))).to_pylist()) - {0}
    return min(lengths) if len(lengths) == 1 and min(lengths) >= 10 else 0


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+|#", spaced)).lower()


def _last_word(name: str) -> str:
    """What the column holds, which in "sales to date" or "spent on phone" is not the last word."""
    *before, last = _words(name).split(" ")
    return "" if len(before) > 1 and before[-1] in ("to", "on", "per", "since") else last


def _within(values: np.ndarray, ranges: tuple[tuple[float, float], ...]) -> bool:
    return any(low <= values.min() and values.max() <= high for low, high in ranges)


def _is_serial(table: Table, name: str, values: np.ndarray) -> bool:
    """Distinct whole numbers count the rows, or are long and start alike."""
    counts_rows = np.ptp(values) == len(values) - 1 and values.min() in (0, 1)
    steps, is_first = np.diff(values), name == next(iter(table.columns))
    runs_on = (steps == 1).all() or (is_first and (steps > 0).all() and np.median(steps) <= 2)
    long_codes = values.min() >= max(1e8, 100 * np.ptp(values)) or values.min() >= 1e15
    return len(values) >= 10 and bool(counts_rows or runs_on or long_codes)
