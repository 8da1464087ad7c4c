"""Read numbers as people write them: 1,234.5 and 1.234,5, $12, 12 kg, 15%, (3) for -3."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fewlabels.errors import InputError
from fewlabels.tables.table import Declared, Table, as_text

EMPTY_WORDS = ("", "?", "-", "--", ".", "na", "n/a", "nan", "null", "#n/a", "<na>")
_GROUPING = {".": ",", ",": "."}
_TRIAL_CELLS = 200
_BLANK = pa.scalar("")
_NUMERALS = "0123456789.,+-"
_WITH_UNIT = re.compile(r"[-+]?[\d.,]+ ?((?:[^\W\d_]|°)[^\s\d]{0,7})")
_MULTIPLIERS = ("k", "K", "M", "bn")


class NumberReader:
    """The numbers in a table's columns, whose decimal mark is judged from the cells.

    `decimal` settles the mark. `missing` are more words for an empty cell. `expect_comma` says
    that a point may well group thousands, as it may in any file with semicolons.
    """

    def __init__(
        self,
        table: Table,
        decimal: str | None = None,
        missing: Sequence[str] = (),
        expect_comma: bool = False,
    ) -> None:
        self.table = table
        self.missing = missing
        self._openings: dict[str, str] = {}
        self.marks = (decimal,) if decimal else (".", ",")
        self._empty_words = [*EMPTY_WORDS, *(word.strip().lower() for word in missing)]
        self.empty = pa.array(self._empty_words)
        infinities = [float(word) for word in missing if re.fullmatch("(?i)-?inf(inity)?", word)]
        numbers = (
            _parse(self.empty[len(EMPTY_WORDS) :], decimal or ".", "").tolist() if missing else []
        )
        self.missing_numbers = [*numbers, *infinities]
        self._comma_is_evident = not decimal and self._is_evident(",")
        self.expect_comma = expect_comma or table.separator == ";" or self._comma_is_evident
        self.met_comma = False

    def read(self, name: str, unit: str = "") -> tuple[np.ndarray, np.ndarray]:
        """A column's values, NaN where there is none, and which cells hold something else."""
        readings, filled = self._readings(name, unit)
        if len(readings) == 2 and not np.array_equal(readings["."], readings[","], equal_nan=True):
            mark = self._settle(name, readings["."], readings[","])
        else:
            mark = next(iter(readings))
        self.met_comma |= mark == "," and bool(np.isfinite(readings[mark]).any())
        values = readings[mark]
        for number in self.missing_numbers:
            filled &= values != number
        known = filled & np.isfinite(values)
        return np.where(known, values, np.nan), filled & ~known

    def unit(self, name: str) -> str:
        """The unit, such as "kg", that follows most of a column's numbers, if there is one."""
        if not re.search(r"[^-+\d.,\n]", self._opening(name)):
            return ""
        sample = self._sample(name)
        worded = sample.filter(pc.not_equal(pc.ascii_trim(sample, _NUMERALS), "")).to_pylist()
        units = Counter(match[1] for cell in worded if (match := _WITH_UNIT.fullmatch(cell)))
        unit, count = max(units.items(), key=lambda pair: pair[1], default=("", 0))
        # A few values, such as 2WD and 4WD, are categories.
        return unit if count > max(len(sample) / 2, 5) and unit not in _MULTIPLIERS else ""

    def holds_only_words(self, name: str) -> bool:
        """A shortcut: each filled cell starts with a letter, and not each means "empty"."""
        first = self._opening(name).partition("\n")[0].strip().lower()
        if not first[:1].isalpha() or first in self._empty_words:
            return False
        initials = pc.utf8_slice_codeunits(self.table.columns[name], 0, 1)
        return all(c.isalpha() for c in pc.unique(initials).to_pylist() if c)

    def _opening(self, name: str) -> str:
        """A column's first cells, if they are text. Most columns need no closer look."""
        if name not in self._openings:
            cells = self.table.columns[name][:_TRIAL_CELLS]
            is_text = pa.types.is_string(cells.type)
            self._openings[name] = "\n".join(filter(None, cells.to_pylist())) if is_text else ""
        return self._openings[name]

    def _sample(self, name: str) -> pa.Array:
        return _tidy(pc.unique(as_text(self.table.columns[name][:_TRIAL_CELLS])))

    def _readings(self, name: str, unit: str) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The column under each decimal mark that reads most of it, and its filled cells."""
        cells = self.table.columns[name]
        if pa.types.is_integer(cells.type) or pa.types.is_float64(cells.type):
            values = _floats(cells)
            return {".": values}, ~np.isnan(values)
        text = as_text(cells)
        marks = self.marks if pa.types.is_string(cells.type) else (".",)
        if plain := self._read_plain(text, marks):
            return plain, ~np.isnan(next(iter(plain.values())))
        coded = text.dictionary_encode()
        distinct, index = _tidy(coded.dictionary), coded.indices.to_numpy()
        empty = pc.is_in(pc.utf8_lower(distinct), self.empty).to_numpy(zero_copy_only=False)
        readings = {mark: _parse(distinct, mark, unit)[index] for mark in marks}
        read = {mark: np.isfinite(values).sum() for mark, values in readings.items()}
        best = {mark: readings[mark] for mark in marks if read[mark] == max(read.values())}
        return best, ~empty[index]

    def _read_plain(self, text: pa.Array, marks: tuple[str, ...]) -> dict[str, np.ndarray]:
        """A shortcut for bare numbers that leave no doubt about their decimal mark."""
        mark = "," if pc.match_substring(text[:_TRIAL_CELLS], ",").true_count else "."
        doubtful = len(marks) == 2 and (mark == "," or self.expect_comma)
        if mark not in marks or (doubtful and not _shows_decimals(text[:_TRIAL_CELLS], mark)):
            return {}
        if mark == ",":
            if pc.match_substring(text, ".").true_count:
                return {}
            text = pc.replace_substring(text, ",", ".")
        if (blank := pc.equal(text, _BLANK)).true_count:
            text = pc.if_else(blank, None, text)
        with suppress(pa.ArrowInvalid):
            _floats(text[:_TRIAL_CELLS])  # Failing is slow, so fail early.
            return {mark: _floats(text)}
        return {}

    def _settle(self, name: str, with_point: np.ndarray, with_comma: np.ndarray) -> str:
        if not np.array_equal(np.isnan(with_point), np.isnan(with_comma)):
            return "."  # Both marks are in use, and the cells with the other one are strays.
        index = int(np.argmax(np.abs(with_point - with_comma) > 0))
        if not self.expect_comma and "," not in self.table.columns[name][index].as_py():
            return "."
        if self._comma_is_evident != self._point_is_evident:
            return "," if self._comma_is_evident else "."
        raise InputError(
            f"{self.table.where(name, index)}, which could be {with_point[index]:g} or "
            f"{with_comma[index]:g}. Name the decimal mark: --decimal . or --decimal ,"
        )

    @cached_property
    def _point_is_evident(self) -> bool:
        return self._is_evident(".")

    def _is_evident(self, mark: str) -> bool:
        """Whether a column of numbers has a cell that only this decimal mark can explain."""
        for name in self.table.columns:
            is_listed = self.table.declared.get(name, Declared()).lists_values
            if mark in self._opening(name) and not is_listed:
                sample, unit = self._sample(name), self.unit(name)
                ours, theirs = (
                    np.isfinite(_parse(sample, m, unit)) for m in (mark, _GROUPING[mark])
                )
                if ours.mean() > 0.5 and (ours & ~theirs).any():
                    return True
        return False


def loose_numbers(cells: pa.Array, mark: str) -> np.ndarray:
    """A column under one decimal mark, with NaN for whatever is no number."""
    reader = NumberReader(Table("", {"": cells}, np.arange(len(cells))), mark)
    return reader.read("", reader.unit(""))[0]


def _shows_decimals(text: pa.Array, mark: str) -> bool:
    """Whether a cell has `mark` where no separator of thousands could stand."""
    at = pc.find_substring(text, mark).to_numpy()
    return bool(((at >= 0) & (pc.binary_length(text).to_numpy() - at != 4)).any())


def _floats(cells: pa.Array) -> np.ndarray:
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _tidy(text: pa.Array) -> pa.Array:
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKC"), "[\u2212\u2013]", "-")
    return pc.ascii_ltrim(pc.utf8_trim_whitespace(text), "'")  # A spreadsheet's mark for text.


def _parse(text: pa.Array, mark: str, unit: str) -> np.ndarray:
    """NaN for a cell that is no number when `mark` is the decimal mark."""
    point, group = re.escape(mark), f"[{_GROUPING[mark]} '\u2019]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+)"
    digits = rf"(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d+)?"
    amount = rf"(?:[$€£¥] ?)?{digits}(?: ?(?:[$€£¥%]|{re.escape(unit)}))?"
    number = rf"^(?:[-+]?{amount}|[$€£¥] ?-{digits}|\({amount}\)|{amount}-)$"
    text = pc.if_else(pc.match_substring_regex(text, number), text, None)
    if unit:
        text = pc.replace_substring_regex(text, re.escape(unit) + r"([-)]?)$", r"\1")
    text = pc.replace_substring(pc.replace_substring(text, _GROUPING[mark], ""), mark, ".")
    if not pc.any(pc.match_substring_regex(text, r"[^-+\d.eE]|-$")).as_py():
        return _floats(text)
    sign = pc.if_else(pc.match_substring_regex(text, r"^\(|-$"), -1, 1)
    scale = pc.if_else(pc.match_substring(text, "%"), 100, 1)
    bare = pc.replace_substring_regex(text, r"[^-+\d.eE]|-$", "")
    return _floats(bare) * _floats(sign) / _floats(scale)
