"""Read the label column of a table."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from fewlabels.errors import InputError
from fewlabels.labels import UNLABELLED, encode_labels, minus_one_in
from fewlabels.limits import MAX_CLASSES, refuse_over
from fewlabels.markers import Marker, Name, find_markers, marker_beside, refuse_near_miss, same
from fewlabels.tables.encode.words import Words, case_may_matter, case_variants, read_words, tidy
from fewlabels.tables.table import Declared, Table, counted, listing, shorten

_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}")
_CLASSES_SHOWN = 12


class LabelColumn(NamedTuple):
    """`y` holds None where a row has no label. `notes` are for the summary.

    `marker` is the `unlabelled` for an estimator that is fitted to `y`, and later scored.
    """

    y: np.ndarray
    n_classes: int
    notes: list[str]
    marker: Marker = "auto"


def read_labels(
    table: Table, name: str | None, unlabelled: str | None = None, case: str | None = None
) -> LabelColumn:
    """The labels in the column `name`.

    Blank and "?" mean no label, and other words follow the estimators' rule, in which "" stands
    for `unlabelled=None`. `case` is "merge" or "keep", for labels that differ only in case.
    """
    if name is None:
        note = "No --label was given, so rows get a cluster and no class."
        return LabelColumn(np.full(len(table.rows), None), 0, [note])
    cells = table.columns[name]
    words = read_words(cells)
    listed = table.declared.get(name, Declared()).lists_values
    merged, notes = _merge_spellings(words.counts(), case, listed)
    words = Words([merged.get(word, word) for word in words.distinct], words.code)
    counts = words.counts()
    marker = "auto" if unlabelled is None else merged.get(tidy(unlabelled), tidy(unlabelled))
    if unlabelled and marker and not any(same(word, marker) for word in counts):
        refuse_near_miss("--unlabelled", marker, counts)

    def where(word: Name) -> str:
        return table.where(name, int(np.argmax(words.code == words.distinct.index(str(word)))))

    minus_one = minus_one_in(cells.drop_null()[:1])
    n_blank = len(table.rows) - counts.total()
    markers = find_markers(counts, n_blank, marker or unlabelled, minus_one, where, listed)
    distinct = ["" if word in markers.names else word for word in words.distinct]
    classes, codes = encode_labels(distinct, len(distinct), None)
    advice = "Is it the label column?"
    refuse_over(MAX_CLASSES, len(classes), f"classes in column {name!r}", advice)
    codes = codes[words.code]
    names = classes.tolist()
    if all(_INTEGER.fullmatch(str(word)) for word in names):
        names = list(map(int, names))
    y = np.array([*names, None], dtype=object)[codes]
    notes = [_describe(name, names, codes), *notes, *markers.notes]
    return LabelColumn(y, len(names), notes, marker_beside(names, marker or "auto"))


def _merge_spellings(
    counts: Counter[str], case: str | None, listed: bool
) -> tuple[dict[str, str], list[str]]:
    """Each label's commonest spelling, and a note on each that has several."""
    merged: dict[str, str] = {}
    notes = []
    for variants in case_variants(counts) if case != "keep" else []:
        if case is None and case_may_matter(variants):
            if listed:
                continue
            raise InputError(
                f"The labels {listing(variants)} differ only in letter case. Use --label-case keep "
                "if they are different classes, or --label-case merge if they are one"
            )
        merged |= dict.fromkeys(variants, variants[0])
        notes.append(
            f"The labels {listing(variants)} are one class (--label-case keep parts them)."
        )
    return merged, notes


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
