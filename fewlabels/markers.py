"""Which values among the labels mean "no label": one rule for Python and for tables."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Set
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pandas as pd

from fewlabels.errors import InputError

type Name = str | float
# The value of `y` that means "no label", or None for none, or "auto".
type Marker = Name | None

_PLAIN = {"?", "unlabeled", "unlabelled", "nolabel", "notlabeled", "notlabelled", "unannotated"}
# R writes NA for a missing label, and an atlas writes it for North America.
_DOUBTFUL = {"", "-", "--", "~", "na", "nan", "null", "nil", "none", "missing", "blank", "unknown"}
_DOUBTFUL |= {"unk", "unassigned", "unclassified", "undefined", "notavailable", "tbd", "todo"}


class Markers(NamedTuple):
    """The values that mean "no label", and a note on each that might have been a class."""

    names: Set[Name]
    notes: list[str]


def find_markers[Value: Name](
    counts: Mapping[Value, int],
    n_blank: int,
    unlabelled: Marker = "auto",
    minus_one: int = -1,
    where: Callable[[Name], str] = "y holds {!r}".format,
    listed: bool = False,
) -> Markers:
    """Judge the values of a column by how often each occurs, beside `n_blank` empty cells.

    `minus_one` is what the column's type makes of -1. `where` opens a message about a value.
    `listed` says that a file declares each value to be a class.
    """
    if unlabelled is not None and np.ndim(unlabelled):
        raise InputError(f"unlabelled must be one value, None or 'auto', not {unlabelled!r}")
    if pd.isna(unlabelled) or unlabelled == "":
        return Markers(set(), [])
    total = sum(counts.values())
    names = {name for name in counts if _key(name) in _PLAIN}
    doubtful = [name for name in counts if _key(name) in _DOUBTFUL]
    if unlabelled != "auto":
        marker = minus_one if same(-1, unlabelled) else unlabelled
        if not (named := {name for name in counts if same(name, marker)}):
            refuse_near_miss("unlabelled", str(unlabelled), map(str, [*names, *doubtful]))
        return Markers(names | named, [])
    if listed:
        for name in counts.keys() - names:
            if may_be_marker(name) and not (n_blank or names) and 2 * counts[name] > total:
                raise _could_be_either(where(name), name)
        return Markers(names, [])
    notes = []
    if "+" in counts:
        doubtful = [name for name in doubtful if name not in ("-", "--", "~")]
    by_word = Counter[str]()
    for name in doubtful:
        by_word[_key(name)] += counts[name]
    for name in sorted(doubtful, key=lambda name: -counts[name]):
        if n_blank or names - set(doubtful) or 2 * by_word[_key(name)] <= total:
            raise _could_be_either(where(name), name)
        names.add(name)
        notes.append(f"{name!r} fills most of the labels, so it means no label ({_AS_CLASS}).")
    numbers = {_number(name) for name in counts if name not in names}
    if _minus_one_is_no_label(numbers, bool(n_blank or names), minus_one):
        names |= {name for name in counts if same(name, minus_one)}
    return Markers(names, notes)


_AS_CLASS = "unlabelled=None or --unlabelled '' makes it a class"


def _could_be_either(opening: str, name: Name) -> InputError:
    return InputError(
        f"{opening}, which could be a class or mean no label. Say which: unlabelled={name!r} or "
        f"--unlabelled {name!r} means no label, and {_AS_CLASS}"
    )


def _minus_one_is_no_label(numbers: set[float | None], has_blanks: bool, minus_one: int) -> bool:
    top = float(minus_one)
    if top not in numbers or (numbers == {top, 1} and has_blanks):
        return False
    # In an unsigned type, 0 and 255 may be a mask, and 254 and 255 two of many classes.
    ordinary = top > 0 and (numbers == {0, top} or top - 1 in numbers - {top})
    if numbers == {top, 1} or (has_blanks and None not in numbers) or ordinary:
        raise _could_be_either(f"The labels hold {minus_one}", minus_one)
    return True


def may_be_marker(name: Name, minus_one: int = -1) -> bool:
    """Whether "auto" would take this value for no label, in some column."""
    return _key(name) in _PLAIN or _key(name) in _DOUBTFUL or same(name, minus_one)


def marker_beside(classes: Iterable[Name], preferred: Name = "auto") -> Marker:
    """The `preferred` marker, or None if it would put one of the `classes` in doubt."""
    doubts = [str(name) for name in classes if may_be_marker(name)]
    in_doubt = doubts if preferred == "auto" else _nearest(str(preferred), doubts)
    return None if in_doubt else preferred


def refuse_near_miss(option: str, word: str, present: Iterable[str]) -> None:
    """`word` matches nothing, which is an error if it nearly matches something `present`."""
    if close := _nearest(word, present):
        raise InputError(f"No cell holds the {option} word {word!r}. Did you mean {close[0]!r}?")


def _nearest(word: str, present: Iterable[str]) -> list[str]:
    spelling = {_key(other): other for other in present}
    return [spelling[key] for key in get_close_matches(_key(word), spelling, n=1, cutoff=0.79)]


def same(name: Name, marker: Marker) -> bool:
    """NumPy stores ["a", -1] as text, so "-1" and -1 are one marker."""
    return name == marker or (_number(marker) is not None and _number(name) == _number(marker))


def _key(name: Name) -> str:
    """A word without its letter case and punctuation: N/A, <NA> and n.a. are all "na"."""
    return re.sub(r"[\s_./#<>()\[\]]|(?<=[a-z])-(?=[a-z])", "", str(name).casefold())


def _number(value: Marker) -> float | None:
    try:
        return None if value is None else float(value)
    except TypeError, ValueError:
        return None
