"""A fitted Classtering: its predictions, its attributes in the input's units, and its arrays."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from sklearn.utils import gen_batches

from classtering.classes import Prediction, classify
from classtering.engine import FAST
from classtering.estimator.arrays import from_arrays, model_from_arrays, model_to_arrays, to_arrays
from classtering.estimator.history import history_from_arrays, history_to_arrays
from classtering.extensions.boundaries import Boundaries
from classtering.model import Data, Model
from classtering.scaling import FARTHEST, Scaling
from classtering.updates import LITERAL
from fewlabels.estimator import Assignment, FewLabelsEstimator
from fewlabels.labels import UNLABELLED
from fewlabels.validation import Rows, validate_new

ENGINES = {"fast": FAST, "literal": LITERAL}
CHUNK_ENTRIES = 2**20  # Of rows or of their class probabilities, which are held a chunk at a time.
ABSENT_FROM_FORMAT_1 = {
    "scaling.farthest": np.array(FARTHEST),
    **to_arrays("boundaries", Boundaries.none()),
}


class FittedMixture(FewLabelsEstimator):
    """All that follows from the attributes below, which a fit or a model file sets."""

    engine: str
    model_: Model
    scaling_: Scaling
    cluster_proba_: np.ndarray
    boundaries_: Boundaries
    history_: np.ndarray
    lower_bound_: float
    lower_bounds_: np.ndarray

    def assign(self, X: Rows) -> Assignment:
        """Each new row's cluster, class code and confidence."""
        return self._assign(self._classify_new(X))

    def predict(self, X: Rows) -> np.ndarray:
        """The class of each row; -1 after a fit without labels."""
        return self.predict_class(X)

    def predict_proba(self, X: Rows) -> np.ndarray:
        """The probability of each of `classes_`: the sum over s of q(s | y) p(class | s)."""
        blocks = self._classify_new(X)
        return np.concatenate([block.probabilities[:, : len(self.classes_)] for block in blocks])

    def score_samples(self, X: Rows) -> np.ndarray:
        """A lower bound on each row's log predictive density, in the input's units."""
        scaled = np.concatenate([block.log_density for block in self._classify_new(X)])
        return scaled + self.scaling_.log_jacobian

    def _classify(self, data: Data) -> Iterator[Prediction]:
        rule = self.boundaries_.classify if len(self.boundaries_.component) else classify
        for chunk in self._chunks(len(data)):
            yield from rule(
                data.take(chunk), self.model_, self.cluster_proba_, ENGINES[self.engine]
            )

    def _chunks(self, n_rows: int) -> Iterator[slice]:
        width = max(len(self.scaling_.centre), len(self.classes_))
        return gen_batches(n_rows, max(CHUNK_ENTRIES // width, 1))

    def _classify_new(self, X: Rows) -> Iterator[Prediction]:
        rows = validate_new(self, X, [np.float64, np.float32])
        for chunk in self._chunks(len(rows)):
            Y = self.scaling_.apply(rows[chunk])
            yield from self._classify(Data.of(Y, None, len(self.classes_)))

    def _assign(self, blocks: Iterable[Prediction]) -> Assignment:
        """Only one block's probabilities are held at a time."""
        parts = [(block.cluster, *self._decide(block.probabilities)) for block in blocks]
        return Assignment(*map(np.concatenate, zip(*parts, strict=True)))

    def _decide(self, proba: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not len(self.classes_):
            return np.full(len(proba), UNLABELLED), np.full(len(proba), np.nan)
        return proba.argmax(axis=1), proba.max(axis=1)

    @property
    def n_components_(self) -> int:
        """The number of components, S."""
        return self.model_.n_components

    @property
    def n_factors_(self) -> int:
        """The most factors that a component could use, k."""
        return self.model_.n_factors

    @property
    def effective_dimensions_(self) -> np.ndarray:
        """The number of factors that each component does use."""
        return self.model_.effective_dimensions

    @property
    def weights_(self) -> np.ndarray:
        """E[pi], (S,)."""
        return self.model_.pi.mean

    @property
    def means_(self) -> np.ndarray:
        """E[mu] in the input's units, (S, columns)."""
        return self.scaling_.centre + self.scaling_.lengths(self.model_.means)

    @property
    def loadings_(self) -> np.ndarray:
        """E[Lambda] in the input's units, (S, columns, k)."""
        return self.scaling_.lengths(self.model_.loadings.mean[:, :, :-1].mT).mT

    @property
    def noise_variance_(self) -> np.ndarray:
        """The diagonal of Psi in the input's units, (columns,)."""
        return self.scaling_.lengths(np.sqrt(self.model_.priors.psi)) ** 2

    @property
    def covariances_(self) -> np.ndarray:
        """Lambda Lambda^T + Psi in the input's units, (S, columns, columns)."""
        return self.loadings_ @ self.loadings_.mT + np.diag(self.noise_variance_)

    def training_curves(self) -> dict[str, np.ndarray]:
        """F after each sweep of the accepted stages. It dips where a birth or death begins."""
        return {"lower bound F": self.lower_bounds_}

    def _export_state(self) -> dict[str, np.ndarray]:
        return {
            **model_to_arrays(self.model_),
            **to_arrays("scaling", self.scaling_),
            **to_arrays("boundaries", self.boundaries_),
            **history_to_arrays(self.history_),
            "cluster_proba": self.cluster_proba_,
            "lower_bound": np.array(self.lower_bound_),
            "lower_bounds": self.lower_bounds_,
        }

    def _restore_state(self, arrays: Mapping[str, np.ndarray]) -> None:
        arrays = {**ABSENT_FROM_FORMAT_1, **arrays}
        self.model_ = model_from_arrays(arrays)
        self.boundaries_ = from_arrays("boundaries", Boundaries, arrays)
        self.scaling_ = from_arrays("scaling", Scaling, arrays)
        self.cluster_proba_ = arrays["cluster_proba"]
        self.lower_bound_ = float(arrays["lower_bound"])
        self.lower_bounds_ = arrays["lower_bounds"]
        self.history_ = history_from_arrays(arrays)
