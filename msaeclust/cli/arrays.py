"""Read the two .npy files that the authors' program takes."""

from pathlib import Path

import numpy as np

from fewlabels.errors import InputError
from fewlabels.labels import UNLABELLED, encode_labels


def read_labelled_arrays(data: Path, labels: Path) -> tuple[np.ndarray, np.ndarray]:
    """The rows in `data`, and each one's class code or -1, from the (row, class) pairs in `labels`.

    Numbers may be stored as text, as they are in the authors' sample.
    """
    X, pairs = _numbers(_read(data), data), _read(labels)
    if X.ndim != 2 or not X.size or not np.isfinite(X).all():
        raise InputError(f"{data} must hold rows x columns of finite numbers")
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise InputError(f"{labels} must hold (row, class) pairs, but its shape is {pairs.shape}")
    rows = _numbers(pairs[:, 0], labels)
    if (strays := rows[~np.isin(rows, np.arange(len(X)))]).size:
        raise InputError(f"{labels} names row {strays[0]:g}, but rows go from 0 to {len(X) - 1}")
    rows, codes = rows.astype(int), encode_labels(pairs[:, 1], len(pairs), unlabelled=None).codes
    y = np.full(len(X), UNLABELLED)
    y[rows] = codes
    if (clashes := rows[y[rows] != codes]).size:
        raise InputError(f"{labels} gives row {clashes[0]} two classes")
    return X, y


def _read(path: Path) -> np.ndarray:
    with path.open("rb") as file:
        try:
            return np.lib.format.read_array(file, allow_pickle=False)
        except ValueError as error:
            raise InputError(f"{path} is not a .npy file of numbers or text ({error})") from None


def _numbers(array: np.ndarray, path: Path) -> np.ndarray:
    try:
        return array.astype(
            np.float64, casting="unsafe" if array.dtype.kind in "SU" else "same_kind"
        )
    except (TypeError, ValueError) as error:
        raise InputError(f"{path} holds something that is no number ({error})") from None
