"""Read the label column of a table."""

import re
from typing import NamedTuple

import numpy as np

from fewlabels.errors import InputError
from fewlabels.labels import UNLABELLED, encode_labels
from fewlabels.limits import MAX_CLASSES, refuse_over
from fewlabels.tables.encode.numbers import EMPTY_WORDS
from fewlabels.tables.encode.words import case_may_matter, case_variants, read_words, tidy
from fewlabels.tables.table import Table, counted, listing, shorten

_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}")
_CLASSES_SHOWN = 12


class LabelColumn(NamedTuple):
    """`y` holds None where a row has no label. `notes` are for the summary."""

    y: np.ndarray
    n_classes: int
    notes: list[str]


def read_labels(
    table: Table, name: str | None, unlabelled: str | None = None, case: str | None = None
) -> LabelColumn:
    """The labels in the column `name`.

    Blank and "?" mean no label. `unlabelled` is the only other word that does; without it, -1
    follows the estimators' rule. `case` is "merge" or "keep", for labels that differ only in case.
    """
    if name is None:
        note = "No --label was given, so rows get a cluster and no class."
        return LabelColumn(np.full(len(table.rows), None), 0, [note])
    words = read_words(table.columns[name])
    counts, notes = words.counts(), []
    if unlabelled is None:
        _refuse_words_for_nothing(table, name, words.distinct, words.code)
    merged: dict[str, str] = {}
    for variants in case_variants(counts) if case != "keep" else []:
        if case is None and case_may_matter(variants):
            raise InputError(
                f"The labels {listing(variants)} differ only in letter case. Use --label-case keep "
                "if they are different classes, or --label-case merge if they are one"
            )
        merged |= dict.fromkeys(variants, variants[0])
        notes.append(
            f"The labels {listing(variants)} are one class (--label-case keep parts them)."
        )
    marker = "auto" if unlabelled is None else merged.get(tidy(unlabelled), tidy(unlabelled))
    distinct = [merged.get(word, word) for word in words.distinct]
    classes, codes = encode_labels(distinct, len(distinct), marker)
    advice = "Is it the label column?"
    refuse_over(MAX_CLASSES, len(classes), f"classes in column {name!r}", advice)
    codes = codes[words.code]
    names = classes.tolist()
    if all(_INTEGER.fullmatch(str(word)) for word in names):
        names = list(map(int, names))
    y = np.array([*names, None], dtype=object)[codes]
    return LabelColumn(y, len(names), [_describe(name, names, codes), *notes])


def _refuse_words_for_nothing(
    table: Table, name: str, distinct: list[str], index: np.ndarray
) -> None:
    """R writes NA for a missing label, and an atlas writes it for North America."""
    suspect = set(EMPTY_WORDS) - {""} - ({"-", "--"} if "+" in distinct else set())
    for code, word in enumerate(distinct):
        if word.lower() in suspect:
            raise InputError(
                f"{table.where(name, int(np.argmax(index == code)))}, which could be a class or "
                f"mean no label. Use --unlabelled '{word}', or --unlabelled '' for a class"
            )


def _describe(name: str, classes: list[object], codes: np.ndarray) -> str:
    sizes = np.bincount(codes[codes != UNLABELLED], minlength=len(classes))
    if not classes:
        return f"Column {name!r} holds no label, so rows get a cluster and no class."
    each = [f"{shorten(str(c))!r} ({size:,})" for c, size in zip(classes, sizes, strict=True)]
    return (
        f"Column {name!r} labels {counted(int(sizes.sum()), 'row')} with "
        f"{counted(len(classes), 'class')}: {', '.join(each[:_CLASSES_SHOWN])}"
        + (", ..." if len(each) > _CLASSES_SHOWN else ".")
    )
