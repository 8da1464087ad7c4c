"""Turn a partly labelled `y` into class names and integer codes."""

import math
import warnings
from collections import Counter
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fewlabels.errors import InputError
from fewlabels.markers import Marker, Name, find_markers, may_be_marker, same

UNLABELLED = -1


class Labels(NamedTuple):
    """The sorted class names, and each row's index into them or `UNLABELLED`."""

    classes: np.ndarray
    codes: np.ndarray


def encode_labels(y: ArrayLike | None, n_rows: int, unlabelled: Marker = "auto") -> Labels:
    """Encode `y`, in which None, NaN, pd.NA and empty text always mean "no label".

    `unlabelled` is one more value with that meaning, or None for no other. "auto" takes -1 and
    words such as "unknown", and refuses where they could be classes. See docs/tables.md.
    """
    if y is None:
        return Labels(np.empty(0, dtype=int), np.full(n_rows, UNLABELLED))
    codes, distinct = _factorize(y, n_rows)
    counts = Counter[Name]()
    for value, count in zip(distinct, np.bincount(codes[codes >= 0]).tolist(), strict=True):
        if str(value).strip():
            counts[value] += count
    markers = find_markers(counts, n_rows - counts.total(), unlabelled, minus_one_in(y))
    for note in markers.notes:
        warnings.warn(note, stacklevel=2)
    names = [name for name in counts if name not in markers.names]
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

    A few held-out rows cannot tell what -1 or "unknown" means, so each is a class only if it was
    one in the fit.
    """
    if y is None:
        return np.full(n_rows, UNLABELLED)
    codes, distinct = _factorize(y, n_rows)
    code_of, minus_one = {label_text(name): i for i, name in enumerate(classes)}, minus_one_in(y)

    def new(name: Name) -> int:
        marks = unlabelled is not None and (
            may_be_marker(name, minus_one) or same(name, unlabelled)
        )
        return UNLABELLED if marks or not str(name).strip() else len(classes)

    lookup = [code_of.get(label_text(name), new(name)) for name in distinct]
    return np.array([*lookup, UNLABELLED])[codes]


def label_text(name: object) -> str:
    """A label as text. A column with blanks turns 1 into 1.0, so both read "1"."""
    if isinstance(name, float | np.floating) and float(name).is_integer():
        return str(int(name))
    return str(name)


def minus_one_in(y: ArrayLike) -> int:
    """What -1 becomes in the type of `y`: 255 in uint8."""
    # With a blank, one of pandas' own integer types would turn into floats.
    dtype = getattr(getattr(y, "dtype", None), "numpy_dtype", None)
    dtype = dtype or np.asarray(y[:1] if isinstance(y, list | tuple) else y).dtype
    return np.iinfo(dtype).max if dtype.kind == "u" else -1


def _factorize(y: ArrayLike, n_rows: int) -> tuple[np.ndarray, list[Name]]:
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
