"""Decide what each column is: a number, a category, or something to leave out of the features."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fewlabels.errors import InputError
from fewlabels.tables.encode import roles
from fewlabels.tables.encode.words import case_may_matter, case_variants, letters_at, read_words
from fewlabels.tables.numbers import NumberReader
from fewlabels.tables.table import Declared, Table, as_text, counted

MAX_CATEGORIES = 200
FEW_NUMBERS = 15
# PC 17599, 85123A, 12b and 02134-1001 are codes. "about 5", 5K and 10-20 are amounts.
_CODE = re.compile(
    r"(?![A-Za-z]?[a-z]+\.? )[A-Za-z].*\d.*|\d+(?![KMB]$)([A-Z]+\d*|[a-c])|\d{5,}-\d{1,4}"
)
_FAILED_NUMBER = re.compile(r"(?i)#.*[!?]|[-+]?inf(inity)?|.*\d[.,]{2}\d*")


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
    In a column of DNA sequences, each `position` is a category of its own.
    """

    name: str
    values: list[str]
    shares: list[float]
    aliases: dict[str, str] = field(default_factory=dict)
    position: int | None = None

    @property
    def title(self) -> str:
        return self.name if self.position is None else f"{self.name}[{self.position + 1}]"


@dataclass(frozen=True)
class LeftOut:
    name: str
    reason: str


type Plan = Number | Category | LeftOut


def plan_column(table: Table, numbers: NumberReader, name: str, told: str | None) -> Sequence[Plan]:
    """What to do with a column. `told` is the user's word: numeric, categorical or ignore."""
    cells, declared = table.columns[name], table.declared.get(name, Declared())
    if told == "ignore":
        return [LeftOut(name, "--ignore")]
    if told == "categorical":
        return [_category(name, cells, numbers.missing)]
    if told is None and declared.left_out:
        return [LeftOut(name, declared.left_out)]
    kind = told or declared.kind
    if not (told or declared.lists_values) and (reason := roles.evident_reason(name, cells)):
        return [LeftOut(name, reason)]
    if kind in ("categorical", "text") or (kind is None and numbers.holds_only_words(name)):
        return _plan_words(name, cells, numbers.missing, kind)
    unit = numbers.unit(name)
    values, stray = numbers.read(name, unit)
    known = values[~np.isnan(values)]
    if kind is None and stray.any() and not _is_broken_number(cells, known, stray):
        return _plan_words(name, cells, numbers.missing)
    refuse_strays(table, name, stray, "--categorical, --ignore or --missing WORD")
    if not len(known):
        return [LeftOut(name, "empty")]
    if told is None and (reason := roles.reason_among_numbers(table, name, known)):
        return [LeftOut(name, reason)]
    if kind is None and len(known) == len(values) and _has_leading_zeros(cells):
        return _plan_words(name, cells, numbers.missing)
    return [Number(name, float(np.median(known)), unit)]


def refuse_strays(table: Table, name: str, stray: np.ndarray, options: str) -> None:
    """Name the first cell of a numeric column that is no number."""
    if stray.any():
        others = f" (and {counted(stray.sum() - 1, 'more such cell')})" if stray.sum() > 1 else ""
        raise InputError(
            f"{table.where(name, int(np.argmax(stray)))} where a number should be{others}. "
            f"Mend it, or use {options}"
        )


def _is_broken_number(cells: pa.Array, known: np.ndarray, stray: np.ndarray) -> bool:
    """Whether the words among a column's numbers are slips, and not categories or codes."""
    if not len(known):
        return False
    words, n_numbers = pc.unique(as_text(cells.filter(stray))), len(np.unique(known))
    if len(known) < stray.sum() and n_numbers <= 3 * len(words):
        return False
    sample = [word.strip() for word in words[:100].to_pylist()]
    # Such as chromosomes 1 to 22, X and Y.
    are_letters = len(sample) > 1 and all(re.fullmatch("[A-Z]{1,2}", word) for word in sample)
    if n_numbers <= min(FEW_NUMBERS * (2 if are_letters else 1), len(known) / 2):
        return any(map(_FAILED_NUMBER.fullmatch, sample))
    are_codes = sum(bool(_CODE.fullmatch(word)) for word in sample) > len(sample) / 2
    have_one_length = known.min() >= 10_000 and np.ptp(np.floor(np.log10(known))) == 0
    return not (are_codes and len(words) >= (3 if have_one_length else max(5, n_numbers / 20)))


def _has_leading_zeros(cells: pa.Array) -> bool:
    """Digits of one length, such as 01234, are codes."""
    if not (pa.types.is_string(cells.type) and pc.all(pc.ascii_is_decimal(cells)).as_py()):
        return False
    lengths = pc.unique(pc.binary_length(cells)).to_pylist()
    return len(lengths) == 1 and lengths[0] > 3 and pc.any(pc.starts_with(cells, "0")).as_py()


def _plan_words(
    name: str, cells: pa.Array, missing: Sequence[str], declared: str | None = None
) -> Sequence[Category | LeftOut]:
    distinct = pc.unique(as_text(cells))
    if length := roles.sequence_length(distinct):
        return [
            replace(_category(name, letters_at(cells, position), missing), position=position)
            for position in range(length)
        ]
    if declared != "categorical" and roles.holds_keys(name, distinct):
        return [LeftOut(name, "identifier")]
    # Tidying cannot make a few categories of very many spellings.
    if len(distinct) <= 10 * MAX_CATEGORIES:
        counts = read_words(cells, missing).counts()
        n_values, total = len({word.casefold() for word in counts}), counts.total()
        few = total if declared == "categorical" else min(total, 6)
        repeats = n_values <= total / 2 or n_values < few
        if not n_values:
            return [LeftOut(name, "empty")]
        if n_values <= MAX_CATEGORIES and (repeats or n_values == 1):
            return [_category(name, cells, missing)]
    if 2 * pc.match_substring(pc.utf8_trim_whitespace(distinct), " ").true_count > len(distinct):
        return [LeftOut(name, "free text")]
    return [LeftOut(name, "identifier" if 2 * len(distinct) > len(cells) else "too many values")]


def _category(name: str, cells: pa.Array, missing: Sequence[str]) -> Category:
    counts = read_words(cells, missing).counts()
    aliases = {
        variant: variants[0]
        for variants in case_variants(counts)
        if not case_may_matter(variants)
        for variant in variants[1:]
    }
    merged = Counter({"": len(cells) - counts.total()})
    for word, count in counts.items():
        merged[aliases.get(word, word)] += count
    values = sorted(+merged, key=lambda word: (word.casefold(), word))
    return Category(name, values, [merged[value] / len(cells) for value in values], aliases)
