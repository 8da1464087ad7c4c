"""Classtering as a scikit-learn estimator."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from classtering.classes import component_classes
from classtering.hidden import infer
from classtering.history import History, history_from_arrays, history_to_arrays
from classtering.model import Data
from classtering.scaling import Scaling
from classtering.search import Stage, authors_search
from classtering.storage import from_arrays, model_from_arrays, model_to_arrays, to_arrays
from classtering.sweeps import Settings, State
from classtering.thorough import ThoroughSearch
from fewlabels.estimator import Assignment, FewLabelsEstimator
from fewlabels.labels import UNLABELLED, encode_labels
from fewlabels.progress import progress_bar

CHUNK_ROWS = 16_384
MAX_DEFAULT_FACTORS = 10
ROWS_PER_FACTOR = 5


class Classtering(FewLabelsEstimator):
    """Cluster and classify rows of which a few are labelled (Sansone and De Natale, 2015).

    The model is a variational Bayesian mixture of factor analysers, in which a class may own
    several components. docs/classtering.md lists the fitted attributes and explains the defaults.

    Parameters
    ----------
    n_factors : the most factors that a component may use; None chooses from the table's shape.
    n_components : the number of components; None lets the lower bound F choose.
    search : "thorough", or "authors" for their plain procedure and fixed hyperparameters.
    spread_labels : whether components without a label take the class of those they overlap.
    noise : "diagonal" or "isotropic": one noise variance a scaled column, or one for all.
    noise_floor : the least noise variance of a scaled column; None sets it by the column's ties.
    unlabelled : the value of `y` that means "no label", besides None, NaN and empty text.
    progress : whether a long fit shows its progress on a terminal.
    random_state : the seed of the starts.
    """

    def __init__(
        self,
        n_factors: int | None = None,
        n_components: int | None = None,
        *,
        search: str = "thorough",
        spread_labels: bool = True,
        noise: str = "diagonal",
        noise_floor: float | None = None,
        unlabelled: Any = "auto",
        progress: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.n_factors = n_factors
        self.n_components = n_components
        self.search = search
        self.spread_labels = spread_labels
        self.noise = noise
        self.noise_floor = noise_floor
        self.unlabelled = unlabelled
        self.progress = progress
        self.random_state = random_state

    def check_parameters(self) -> None:
        """Raise ValueError for a bad parameter."""
        for name in ("n_factors", "n_components"):
            value = getattr(self, name)
            if value is not None and not (_is(value, Integral) and value >= 1):
                raise ValueError(f"{name} must be None or a whole number from 1, not {value!r}")
        for name, choices in (
            ("search", ("thorough", "authors")),
            ("noise", ("diagonal", "isotropic")),
            ("spread_labels", (True, False)),
        ):
            if (value := getattr(self, name)) not in choices:
                raise ValueError(f"{name} must be {choices[0]!r} or {choices[1]!r}, not {value!r}")
        floor = self.noise_floor
        if floor is not None and not (_is(floor, Real) and 1e-9 <= floor < math.inf):
            raise ValueError(f"noise_floor must be None or a number from 1e-9, not {floor!r}")
        check_random_state(self.random_state)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the mixture to the rows of X. `y` holds the labels that are known."""
        data = self._prepare(X, y)
        # The products are small: more BLAS threads would only wait, and reorder the sums.
        with threadpool_limits(1), progress_bar("Sweeps", None, self.progress) as bar:

            def show(state: State) -> None:
                bar.set_postfix(components=state.model.n_components, refresh=False)
                bar.update()

            for stage in self._search(data, show):
                if stage.accepted:
                    best = stage.state
            return self._adopt(data, best)

    def fit_stages(self, X: Any, y: Any = None) -> Iterator[tuple[Stage, Self]]:
        """Fit step by step: each stage of the search, with a copy of the estimator that holds it.

        When the stages run out, this estimator is fitted as by `fit`.
        """
        data = self._prepare(X, y)
        for stage in self._search(data):
            if stage.accepted:
                best = stage.state
            yield stage, copy.copy(self)._adopt(data, stage.state)
        self._adopt(data, best)

    def _prepare(self, X: Any, y: Any) -> Data:
        self.check_parameters()
        X = validate_data(self, X, dtype=np.float64, order="C")
        if self.n_components is not None and self.n_components > len(X):
            raise ValueError(f"n_components={self.n_components} exceeds n_samples={len(X)}")
        self.classes_, codes = encode_labels(y, len(X), self.unlabelled)
        self.scaling_ = Scaling.of(X)
        return Data.of(self.scaling_.apply(X), codes, len(self.classes_))

    def _search(
        self, data: Data, after_sweep: Callable[[State], None] | None = None
    ) -> Iterator[Stage]:
        """Run the search, and keep its history."""
        n, d = data.Y.shape
        k = min(self.n_factors or _default_factors(n, data.n_classes), d)
        ours = self.search == "thorough"
        settings = Settings(
            noise_floor=self.noise_floor or self.scaling_.noise_floor,
            isotropic=self.noise == "isotropic",
            learn_concentrations=ours,
            shortcuts=ours,
            after_sweep=after_sweep,
        )
        stages: Iterator[Stage]
        if ours:
            rng = check_random_state(self.random_state)
            stages = ThoroughSearch(data, k, settings, rng, self.n_components).run()
        else:
            stages = authors_search(data, k, settings, self.n_components)
        history = History(n * self.scaling_.log_jacobian)
        for stage in stages:
            self.history_, self.lower_bounds_ = history.record(stage)
            yield stage

    def _adopt(self, data: Data, state: State) -> Self:
        """Set the fitted attributes from a state of the search."""
        self.model_ = state.model
        self.lower_bound_ = state.F + len(data) * self.scaling_.log_jacobian
        self.cluster_proba_, self.unreached_ = component_classes(data, state, self.spread_labels)
        self.cluster_classes_ = self.class_names(self._decide(self.cluster_proba_)[0])
        self.labels_, proba, _ = self._infer([data])
        proba[data.labelled] = data.one_hot
        codes, self.confidence_ = self._decide(proba)
        self.transduction_ = self.class_names(codes)
        return self

    def _infer(self, chunks: Iterable[Data]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's cluster, class probabilities and log density."""
        parts = [
            (q.responsibility.argmax(axis=0), q.responsibility.T @ self.cluster_proba_, q.row_bound)
            for data in chunks
            for q in infer(data, self.model_)
        ]
        cluster, proba, row_bound = map(np.concatenate, zip(*parts, strict=True))
        return cluster, proba, row_bound + self.scaling_.log_jacobian

    def _infer_new(self, X: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        check_is_fitted(self, "model_")
        X = validate_data(self, X, dtype=np.float64, reset=False)
        chunks = (self.scaling_.apply(X[rows]) for rows in gen_batches(len(X), CHUNK_ROWS))
        return self._infer(Data.of(Y, None, len(self.classes_)) for Y in chunks)

    def _decide(self, proba: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not len(self.classes_):
            return np.full(len(proba), UNLABELLED), np.full(len(proba), np.nan)
        return proba.argmax(axis=1), proba.max(axis=1)

    def assign(self, X: Any) -> Assignment:
        """Each new row's cluster, class code and confidence."""
        cluster, proba, _ = self._infer_new(X)
        return Assignment(cluster, *self._decide(proba))

    def predict(self, X: Any) -> np.ndarray:
        """The class of each row; -1 after a fit without labels."""
        return self.predict_class(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each of `classes_`: the sum over s of q(s | y) p(class | s)."""
        return self._infer_new(X)[1][:, : len(self.classes_)]

    def score_samples(self, X: Any) -> np.ndarray:
        """A lower bound on each row's log predictive density, in the input's units."""
        return self._infer_new(X)[2]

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

    def expected_seconds(self, n_rows: int, n_features: int, n_classes: int) -> float:
        """A rough forecast; the number of components, which matters most, is not yet known."""
        components = self.n_components or min(n_rows / 50, 10 * max(n_classes, 3))
        return 0.3 + 1e-6 * n_rows * components * (5 + n_features / 8)

    def _export_state(self) -> dict[str, np.ndarray]:
        return {
            **model_to_arrays(self.model_),
            **to_arrays("scaling", self.scaling_),
            **history_to_arrays(self.history_),
            "cluster_proba": self.cluster_proba_,
            "lower_bound": np.array(self.lower_bound_),
            "lower_bounds": self.lower_bounds_,
        }

    def _restore_state(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.model_ = model_from_arrays(arrays)
        self.scaling_ = from_arrays("scaling", Scaling, arrays)
        self.cluster_proba_ = arrays["cluster_proba"]
        self.lower_bound_ = float(arrays["lower_bound"])
        self.lower_bounds_ = arrays["lower_bounds"]
        self.history_ = history_from_arrays(arrays)


def _default_factors(n_rows: int, n_classes: int) -> int:
    return min(max(n_rows // (ROWS_PER_FACTOR * max(n_classes, 2)), 2), MAX_DEFAULT_FACTORS)


def _is(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)
