"""The one check of the X and y that an estimator is given."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from fewlabels.errors import InputError
from fewlabels.labels import encode_labels
from fewlabels.limits import refuse_large
from fewlabels.markers import Marker

type Rows = ArrayLike | pd.DataFrame | sparse.sparray | sparse.spmatrix


class Training(NamedTuple):
    """Dense finite rows, the sorted class names, and each row's index into them or -1."""

    X: np.ndarray
    classes: np.ndarray
    codes: np.ndarray


def validate_training(
    model: BaseEstimator, X: Rows, y: ArrayLike | None, unlabelled: Marker = "auto"
) -> Training:
    """The input of a fit, as C-ordered float64. Records the columns on `model`."""
    refuse_misaligned(X, y)
    rows = _dense(model, X, dtype=np.float64, order="C")
    return Training(rows, *encode_labels(y, len(rows), unlabelled))


def validate_new(
    model: BaseEstimator, X: Rows, dtype: DTypeLike | list[DTypeLike] = np.float64
) -> np.ndarray:
    """New rows for a fitted `model`: dense, finite and with the columns of its fit."""
    check_is_fitted(model)
    return _dense(model, X, dtype=dtype, reset=False)


def refuse_misaligned(X: Rows, y: ArrayLike | None) -> None:
    """Rows and labels are paired by position, where a user of pandas may expect the index."""
    if not (isinstance(X, pd.DataFrame) and isinstance(y, pd.Series | pd.DataFrame)):
        return
    if len(X) == len(y) and not X.index.equals(y.index):
        raise InputError(
            "X and y have different indexes. Pass y.reindex(X.index) to pair them by index, "
            "or y.to_numpy() to pair them by position"
        )


def _dense(model: BaseEstimator, X: Rows, **options: object) -> np.ndarray:
    try:
        rows = validate_data(model, X, accept_sparse="csr", **options)
    except ValueError as error:
        raise InputError(str(error)) from error
    if sparse.issparse(rows):
        refuse_large(rows.shape[0], rows.shape[1], "the sparse X")
        return rows.toarray()
    return rows
