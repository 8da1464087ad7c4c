"""What the commands, the report and the model files ask of a method."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.utils.validation import check_is_fitted

from fewlabels.drafts import drafting
from fewlabels.errors import FewerClustersWarning
from fewlabels.labels import UNLABELLED, encode_held_out
from fewlabels.model_files import storage
from fewlabels.model_files.archive import ModelFile, blaming, read_model
from fewlabels.tables.read import read_table
from fewlabels.tables.table import RESULT_COLUMNS, counted
from fewlabels.validation import Rows, refuse_misaligned


class Assignment(NamedTuple):
    """Each row's cluster, its class, and the confidence in that class.

    `class_code` indexes `classes_`. After a fit without labels it is -1 and `confidence` is NaN.
    """

    cluster: np.ndarray
    class_code: np.ndarray
    confidence: np.ndarray


class FewLabelsEstimator(BaseEstimator, ABC):
    """A method that clusters rows of which a few are labelled.

    Its parameters include `unlabelled`, `progress` and `random_state`. `fit(X, y)` sets:

    - `classes_`: the sorted class names, empty without labels;
    - `labels_`, `transduction_`, `confidence_`: each training row's cluster, class (a given
      label is kept) and confidence;
    - `cluster_classes_`, `unreached_`: each cluster's class, and whether no label reached it.
    """

    classes_: np.ndarray
    labels_: np.ndarray

    @abstractmethod
    def assign(self, X: Rows) -> Assignment:
        """Cluster and classify new rows, each independently of the others."""

    @abstractmethod
    def training_curves(self) -> dict[str, np.ndarray]:
        """The fit's objective or losses, one value a step, under names fit for a legend."""

    @abstractmethod
    def expected_seconds(self, n_rows: int, n_features: int, n_classes: int) -> float:
        """A rough forecast of the time that `fit` takes on this machine."""

    @abstractmethod
    def check_parameters(self) -> None:
        """Raise InputError for a bad parameter, without loading anything slow."""

    @abstractmethod
    def _export_state(self) -> dict[str, np.ndarray]:
        """The fitted state that is particular to the method, as numeric arrays.

        The attributes listed above, `n_features_in_` and `feature_names_in_` are not part of it.
        """

    @abstractmethod
    def _restore_state(self, arrays: Mapping[str, np.ndarray]) -> None:
        """The inverse of `_export_state`, called once the common attributes are set."""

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
        given = encode_held_out(y, len(predicted), self.classes_, self.unlabelled)
        labelled = given != UNLABELLED
        if not labelled.any():
            message = "y has no labelled row, so the score is set to 0"
            warnings.warn(message, UndefinedMetricWarning, stacklevel=2)
            return 0.0
        return float(np.mean(predicted[labelled] == given[labelled]))

    def save(self, path: str | Path) -> None:
        """Write the model file that `fit --model` writes: arrays and JSON, with no pickle."""
        check_is_fitted(self)
        storage.save(self, self._export_state(), Path(path))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open a file from `save` or `fit --model`. The latter's preprocessing is in `recipe_`."""
        return cls.from_file(read_model(Path(path), cls.__name__))

    @classmethod
    def from_file(cls, stored: ModelFile) -> Self:
        """The estimator in a model file that has been read."""
        with blaming(stored.path):
            model, state = storage.restore(cls, stored)
            model._restore_state(state)
        return model

    def predict_table(self, table: str | Path | pd.DataFrame) -> pd.DataFrame:
        """The `cluster`, `predicted_class` and `confidence` of a raw table's rows.

        This is the `predict` command: columns are matched by name and preprocessed as in the fit.
        """
        check_is_fitted(self)
        header = storage.describe(self)
        cells = read_table(table, storage.recipe_of(header).layout())
        X = storage.recipe_of(header, cells).apply(cells).X
        index = table.index if isinstance(table, pd.DataFrame) else None
        return self.results(X).set_axis(X.index if index is None else index)

    def results(self, X: pd.DataFrame | None = None) -> pd.DataFrame:
        """The three result columns for the encoded rows `X`, or else for the training rows."""
        if X is None:
            columns = self.labels_, self.transduction_, self.confidence_
        else:
            found = self.assign(X if hasattr(self, "feature_names_in_") else X.to_numpy())
            columns = found.cluster, self.class_names(found.class_code), found.confidence
        frame = pd.DataFrame(dict(zip(RESULT_COLUMNS, columns, strict=True)))
        return frame if len(self.classes_) else frame.assign(predicted_class=None)
