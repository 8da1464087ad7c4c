"""Turn a partly labelled `y` into class names and integer codes."""

import math
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fewlabels.errors import InputError

UNLABELLED = -1

type Name = str | float
# The value of `y` that means "no label", or None for none, or "auto".
type Marker = Name | None


class Labels(NamedTuple):
    """The sorted class names, and each row's index into them or `UNLABELLED`."""

    classes: np.ndarray
    codes: np.ndarray


def encode_labels(y: ArrayLike | None, n_rows: int, unlabelled: Marker = "auto") -> Labels:
    """Encode `y`, in which None, NaN, pd.NA and empty text always mean "no label".

    `unlabelled` is one more value with that meaning, or None for no other. "auto" takes -1,
    and refuses where -1 could be a class.
    """
    if y is None:
        return Labels(np.empty(0, dtype=int), np.full(n_rows, UNLABELLED))
    codes, distinct = _factorize(y, n_rows)
    names = [value for value in distinct if str(value).strip()]
    if _is_auto(unlabelled):
        unlabelled = _default_marker(names, len(names) < len(distinct) or bool((codes < 0).any()))
    if not pd.isna(unlabelled):
        names = [name for name in names if not _same(name, unlabelled)]
    if not names:
        return encode_labels(None, n_rows)
    if not all(isinstance(name, Real | np.bool_) for name in names):
        classes, order = np.unique([label_text(name) for name in names], return_inverse=True)
    elif all(math.isfinite(float(name)) for name in names):
        classes, order = np.unique(names, return_inverse=True)
    else:
        raise InputError("Input y contains infinity, which cannot name a class")
    code_of = dict(zip(names, order, strict=True))
    lookup = np.array([*(code_of.get(value, UNLABELLED) for value in distinct), UNLABELLED])
    return Labels(classes, lookup[codes])


def encode_held_out(
    y: ArrayLike | None, n_rows: int, classes: np.ndarray, unlabelled: Marker
) -> np.ndarray:
    """The codes of `y` among the `classes` of a fit. A class new to the fit gets `len(classes)`.

    A few held-out rows cannot tell what -1 means, so it keeps the meaning that it had in the fit.
    """
    if _is_auto(unlabelled):
        unlabelled = None if any(_same(name, UNLABELLED) for name in classes) else UNLABELLED
    held_out = encode_labels(y, n_rows, unlabelled)
    code_of = {label_text(name): code for code, name in enumerate(classes)}
    lookup = [code_of.get(label_text(name), len(classes)) for name in held_out.classes]
    return np.array([*lookup, UNLABELLED])[held_out.codes]


def label_text(name: object) -> str:
    """A label as text. A column with blanks turns 1 into 1.0, so both read "1"."""
    if isinstance(name, float | np.floating) and float(name).is_integer():
        return str(int(name))
    return str(name)


def _factorize(y: ArrayLike | None, n_rows: int) -> tuple[np.ndarray, list[Name]]:
    values = np.asarray(y, dtype=object)
    if values.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(
            f"y has shape {values.shape}, but X has {n_rows} rows: give one label a row"
        )
    if isinstance(y, np.ndarray) and y.dtype.kind == "U":
        values[y == "nan"] = None  # What NumPy makes of the NaN in ["a", np.nan].
    try:
        codes, distinct = pd.factorize(values.ravel())
    except TypeError as error:
        raise InputError(f"y must hold one string or number a row ({error})") from None
    return codes, [value.decode() if isinstance(value, bytes) else value for value in distinct]


def _is_auto(unlabelled: Marker) -> bool:
    if unlabelled is not None and np.ndim(unlabelled):
        raise InputError(f"unlabelled must be one value, None or 'auto', not {unlabelled!r}")
    return isinstance(unlabelled, str) and unlabelled == "auto"


def _number(value: Marker) -> float | None:
    try:
        return None if value is None else float(value)
    except TypeError, ValueError:
        return None


def _same(value: Name, marker: Marker) -> bool:
    """NumPy stores ["a", -1] as text, so "-1" and -1 are one marker."""
    return value == marker or (_number(marker) is not None and _number(value) == _number(marker))


def _default_marker(names: list[Name], has_blanks: bool) -> int | None:
    numbers = {_number(name) for name in names}
    if numbers == {-1, 1} and has_blanks:
        return None
    if numbers == {-1, 1} or (has_blanks and -1 in numbers and None not in numbers):
        raise InputError(
            "-1 could be a class or mean 'no label' here. Say which: unlabelled=-1 "
            "(--unlabelled -1) for no label, or unlabelled=None (--unlabelled '') for a class"
        )
    return UNLABELLED
