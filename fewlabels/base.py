"""What a method and a committee have in common: fitting safely, scoring, saving and tables."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.utils.validation import check_is_fitted

from fewlabels.assignment import Assignment
from fewlabels.committee.panel import Panel, Verdict
from fewlabels.drafts import drafting
from fewlabels.errors import FewerClustersWarning
from fewlabels.labels import UNLABELLED, Marker, encode_held_out
from fewlabels.model_files import storage
from fewlabels.model_files.archive import Header
from fewlabels.model_files.records import flatten
from fewlabels.tables.read import read_table
from fewlabels.tables.table import RESULT_COLUMNS, counted
from fewlabels.validation import Rows, refuse_misaligned, validate_new


class FewLabelsModel(BaseEstimator, ABC):
    """A model of rows of which a few are labelled. `fit(X, y)` sets:

    - `classes_`: the sorted class names, empty without labels;
    - `labels_`, `transduction_`, `confidence_`: each training row's cluster, class (a given
      label is kept) and confidence.

    A committee has a `panel_`, and so has a method that was loaded from a committee's file.
    """

    classes_: np.ndarray
    labels_: np.ndarray
    panel_: Panel

    @abstractmethod
    def assign(self, X: Rows) -> Assignment:
        """Cluster and classify new rows, each independently of the others."""

    @abstractmethod
    def expected_seconds(self, n_rows: int, n_features: int, n_classes: int) -> float:
        """A rough forecast of the time that `fit` takes on this machine."""

    @abstractmethod
    def check_parameters(self) -> None:
        """Raise InputError for a bad parameter, without loading anything slow."""

    @abstractmethod
    def _export_state(self) -> dict[str, np.ndarray]:
        """The fitted state that is particular to the method, as numeric arrays.

        The attributes that every method has, `n_features_in_` and `feature_names_in_` are not part
        of it.
        """

    @property
    def _method(self) -> FewLabelsModel:
        """The fitted method, which gives the clusters."""
        return self

    @property
    def _marker(self) -> Marker:
        return self.unlabelled

    @contextmanager
    def _draft(self) -> Iterator[Self]:
        """`drafting`, and then a warning if the fit gave too few clusters."""
        with drafting(self) as draft:
            yield draft
        if shortfall := self.cluster_shortfall():
            warnings.warn(shortfall, FewerClustersWarning, stacklevel=4)

    def cluster_shortfall(self) -> str:
        """A sentence on a fit that gave fewer clusters than its parameters ask for, or else ""."""
        parameters = self.get_params(deep=False)
        asked = parameters.get("n_clusters") or parameters.get("n_components") or 0
        if "n_clusters" in parameters and not asked:
            asked = len(self.classes_)
        found = len(np.unique(self.labels_))
        if found >= asked or parameters.get("clusterer") is not None:
            return ""
        return f"Found {counted(found, 'cluster')}, fewer than the {asked:,} that were asked for."

    def class_names(self, class_code: np.ndarray) -> np.ndarray:
        """The names of class codes. Without labels there are none, and the codes stay -1."""
        return self.classes_[class_code] if len(self.classes_) else class_code

    def predict_cluster(self, X: Rows) -> np.ndarray:
        """The cluster of each new row."""
        return self.assign(X).cluster

    def predict_class(self, X: Rows) -> np.ndarray:
        """The class of each new row."""
        return self.class_names(self.assign(X).class_code)

    def fit_predict(self, X: Rows, y: ArrayLike | None = None) -> np.ndarray:
        """Fit, and return each row's cluster. Unlike scikit-learn's own, it passes `y` on."""
        return self.fit(X, y).labels_

    def score(self, X: Rows, y: ArrayLike) -> float:
        """The accuracy of `predict_class` on the labelled rows of `y`.

        With no labelled row it warns and gives 0, so such a fold favours no candidate of a search.
        """
        refuse_misaligned(X, y)
        predicted = self.assign(X).class_code
        given = encode_held_out(y, len(predicted), self.classes_, self._marker)
        labelled = given != UNLABELLED
        if not labelled.any():
            message = "y has no labelled row, so the score is set to 0"
            warnings.warn(message, UndefinedMetricWarning, stacklevel=2)
            return 0.0
        return float(np.mean(predicted[labelled] == given[labelled]))

    def save(self, path: str | Path) -> None:
        """Write the model file that `fit --model` writes: arrays and JSON, with no pickle."""
        check_is_fitted(self)
        panel = flatten(self.panel_, storage.PANEL) if hasattr(self, "panel_") else {}
        storage.save(Path(path), self._header(), self._method, self._export_state(), panel)

    def predict_table(self, table: str | Path | pd.DataFrame) -> pd.DataFrame:
        """The `cluster`, `predicted_class`, `confidence` and any `flag` of a raw table's rows.

        This is the `predict` command: columns are matched by name and preprocessed as in the fit.
        """
        check_is_fitted(self)
        header = self._header()
        cells = read_table(table, storage.recipe_of(header).layout())
        X = storage.recipe_of(header, cells).apply(cells).X
        index = table.index if isinstance(table, pd.DataFrame) else None
        return self.results(X).set_axis(X.index if index is None else index)

    def results(self, X: pd.DataFrame | None = None) -> pd.DataFrame:
        """The result columns for the encoded rows `X`, or else for the training rows."""
        flag = {}
        if X is None:
            columns = self.labels_, self.transduction_, self.confidence_
        else:
            rows = self._named(X.to_numpy())
            found = self._judge(rows) if hasattr(self, "panel_") else self.assign(rows)
            columns = found.cluster, self.class_names(found.class_code), found.confidence
            flag = {"flag": found.flag} if isinstance(found, Verdict) else {}
        frame = pd.DataFrame(dict(zip(RESULT_COLUMNS, columns, strict=True)) | flag)
        return frame if len(self.classes_) else frame.assign(predicted_class=None)

    def _header(self) -> Header:
        return storage.describe(self._method, getattr(self, "recipe_", None))

    def _judge(self, X: Rows) -> Verdict:
        X = validate_new(self, X)
        return self.panel_.judge(X, self._own(X))

    def _own(self, X: np.ndarray) -> Assignment:
        """What the method says of rows, once their wild values are tamed."""
        return self._method.assign(self._named(self.panel_.fences.clip(X)))

    def _named(self, X: np.ndarray) -> Rows:
        """With the column names of the fit, if it had any."""
        names = getattr(self, "feature_names_in_", None)
        return X if names is None else pd.DataFrame(X, columns=names, copy=False)
