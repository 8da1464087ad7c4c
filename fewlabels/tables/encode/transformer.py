"""The commands' handling of text and gaps, as a scikit-learn transformer."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted

from fewlabels.errors import InputError
from fewlabels.limits import refuse_large
from fewlabels.parameters import Rule, check_parameters, one_of, optional
from fewlabels.tables.encode.recipe import Recipe, told_kinds
from fewlabels.tables.read import read_table
from fewlabels.validation import Rows, refuse_misaligned

type Names = str | float | Sequence[str | float]

_NAMES = Rule(lambda names: isinstance(names, Real | Collection), "a name or a list of names")
_RULES = dict.fromkeys(("numeric", "categorical", "ignore", "missing"), _NAMES)
_RULES["decimal"] = optional(one_of(".", ","))


class TableEncoder(TransformerMixin, BaseEstimator):
    """Turn a DataFrame of numbers, categories, text and gaps into finite features.

    docs/tables.md gives the rules, which are those of the `fit` command. It does not scale.

    Parameters
    ----------
    numeric, categorical, ignore : columns whose kind is not left to their cells to tell.
    missing : more words or numbers that stand for an empty cell.
    decimal : "." or ",", for text such as "1,234" that fits both.

    Attributes
    ----------
    summary_ : what is done with each column, in a few lines.
    recipe_ : the medians, categories and left-out columns.
    """

    def __init__(
        self,
        *,
        numeric: Names = (),
        categorical: Names = (),
        ignore: Names = (),
        missing: Names = (),
        decimal: str | None = None,
    ) -> None:
        self.numeric = numeric
        self.categorical = categorical
        self.ignore = ignore
        self.missing = missing
        self.decimal = decimal

    def fit(self, X: Rows, y: ArrayLike | None = None) -> Self:
        """Decide each column's kind. If `y` is a column of `X`, that one is left out."""
        check_parameters(self.get_params(), _RULES)
        refuse_misaligned(X, y)  # The next step of a pipeline no longer sees X's index.
        frame = _as_frame(X)
        holds_y = isinstance(y, pd.Series) and y.name in frame.columns and y.equals(frame[y.name])
        label = str(y.name).strip() if isinstance(y, pd.Series) and holds_y else None
        with _naming_parameters():
            table = read_table(frame)
            told = map(_texts, (self.numeric, self.categorical, self.ignore))
            kinds = told_kinds(table, None, *told)
            label = None if label in kinds else label
            recipe = Recipe.learn(table, label, kinds, self.decimal, _texts(self.missing))
        self.__dict__.pop("feature_names_in_", None)
        if isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns):
            self.feature_names_in_ = X.columns.to_numpy(dtype=object)
        self.recipe_, self.n_features_in_ = recipe, frame.shape[1]
        self._columns, self.summary_ = list(frame.columns), "\n".join(recipe.summary())
        return self

    def transform(self, X: Rows) -> np.ndarray:
        """The features. A DataFrame's columns are matched by name, and an array's by position."""
        check_is_fitted(self)
        frame = _as_frame(X)
        if not (isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_")):
            if frame.shape[1] != self.n_features_in_:
                raise InputError(
                    f"X has {frame.shape[1]} features, but TableEncoder is expecting "
                    f"{self.n_features_in_} features as input"
                )
            frame = frame.set_axis(self._columns, axis="columns")
        with _naming_parameters():
            return self.recipe_.apply(read_table(frame), self.decimal).X.to_numpy(copy=True)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """A number's column name, or "column=value" for a category."""
        check_is_fitted(self)
        return np.array(self.recipe_.feature_names(), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.allow_nan = inputs.string = inputs.categorical = inputs.sparse = True
        return tags


def _as_frame(X: Rows) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, sparse.sparray | sparse.spmatrix):
        refuse_large(X.shape[0], X.shape[-1], "the sparse X")
        X = X.toarray()
    try:
        dtype = None if hasattr(X, "dtype") else object  # Or else NumPy makes text of a mixed list.
        cells = check_array(X, dtype=dtype, ensure_all_finite=False)
    except ValueError as error:
        raise InputError(str(error)) from error
    return pd.DataFrame(cells).infer_objects()


def _texts(names: Names) -> list[str]:
    return list(map(str, np.ravel(np.asarray(names, dtype=object))))


@contextmanager
def _naming_parameters() -> Iterator[None]:
    """The rules' messages name the commands' options."""
    try:
        yield
    except InputError as error:
        message = re.sub(r"--decimal ([.,])", r"decimal='\1'", str(error))
        option = r"--(numeric|categorical|ignore|missing)( WORD)?"
        raise InputError(re.sub(option, r"\1=", message)) from None
