"""Classtering as a scikit-learn estimator."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import ClassifierTags, Tags
from threadpoolctl import threadpool_limits

from classtering.classes import component_classes
from classtering.engine import fast_on_threads
from classtering.estimator.fitted import ENGINES, FittedMixture
from classtering.estimator.forecast import Size
from classtering.estimator.history import History
from classtering.extensions.boundaries import Boundaries
from classtering.extensions.shortcuts import take_shortcuts
from classtering.extensions.spreading import classes_with_spreading
from classtering.extensions.thorough import ThoroughSearch, fineness
from classtering.model import Data
from classtering.scaling import Scaling
from classtering.search import Stage, authors_search
from classtering.sweeps import Settings, State
from classtering.updates import LITERAL
from fewlabels import parameters
from fewlabels.cores import count_workers
from fewlabels.errors import InputError
from fewlabels.labels import Marker
from fewlabels.parameters import RandomState, one_of, optional
from fewlabels.progress import progress_bar
from fewlabels.validation import Rows, validate_training

MAX_DEFAULT_FACTORS = 10
ROWS_PER_FACTOR = 5
RULES = {
    "n_factors": optional(parameters.COUNT),
    "n_components": optional(parameters.COUNT),
    "search": one_of("thorough", "authors"),
    "spread_labels": parameters.SWITCH,
    "noise": one_of("diagonal", "isotropic"),
    "noise_floor": optional(parameters.finite_from(1e-9, "a finite number of at least 1e-9")),
    "engine": one_of(*ENGINES),
    "n_jobs": parameters.N_JOBS,
    "progress": parameters.SWITCH,
    "random_state": parameters.SEED,
}


class Classtering(FittedMixture):
    """Cluster and classify rows of which a few are labelled (Sansone and De Natale, 2015).

    The model is a variational Bayesian mixture of factor analysers, in which a class may own
    several components. docs/classtering.md lists the fitted attributes and explains the defaults.

    Parameters
    ----------
    n_factors : the most factors that a component may use; None chooses from the table's shape.
    n_components : the number of components; None lets the lower bound F choose.
    search : "thorough", or "authors" for their plain procedure and fixed hyperparameters.
    spread_labels : whether labels spread between components and within them, by our rules.
    noise : "diagonal" or "isotropic": one noise variance a scaled column, or one for all.
    noise_floor : the least noise variance of a scaled column; None sets it by the column's ties.
    engine : "fast", or "literal" for the updates as derived, with no blocks and no shortcuts.
    n_jobs : the cores to use; None or -1 for all. It never changes the result.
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
        engine: str = "fast",
        n_jobs: int | None = None,
        unlabelled: Marker = "auto",
        progress: bool = True,
        random_state: RandomState = 0,
    ) -> None:
        self.n_factors = n_factors
        self.n_components = n_components
        self.search = search
        self.spread_labels = spread_labels
        self.noise = noise
        self.noise_floor = noise_floor
        self.engine = engine
        self.n_jobs = n_jobs
        self.unlabelled = unlabelled
        self.progress = progress
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.input_tags.sparse = True
        return tags

    def check_parameters(self) -> None:
        """Raise InputError for a bad parameter."""
        parameters.check_parameters(vars(self), RULES)

    def fit(self, X: Rows, y: ArrayLike | None = None) -> Self:
        """Fit the mixture to the rows of X. `y` holds the labels that are known."""
        # The products are small: more BLAS threads would only wait, and reorder the sums.
        with (
            self._draft() as draft,
            threadpool_limits(1),
            progress_bar("Sweeps", None, self.progress) as bar,
        ):

            def show(state: State) -> None:
                bar.set_postfix(components=state.model.n_components, refresh=False)
                bar.update()

            data, n_threads = draft._prepare(X, y)
            for stage in draft._search(data, n_threads, show):
                if stage.accepted:
                    best = stage.state
            draft._adopt(data, best)
        return self

    def fit_stages(self, X: Rows, y: ArrayLike | None = None) -> Iterator[tuple[Stage, Self]]:
        """Fit step by step: each stage of the search, with a copy of the estimator that holds it.

        When the stages run out, this estimator is fitted as by `fit`. Until then it is unchanged.
        """
        with self._draft() as draft:
            data, _ = draft._prepare(X, y)
            for stage in draft._search(data, n_threads=1):  # BLAS has the caller's threads.
                if stage.accepted:
                    best = stage.state
                yield stage, copy.copy(draft)._adopt(data, stage.state)
            draft._adopt(data, best)

    def _prepare(self, X: Rows, y: ArrayLike | None) -> tuple[Data, int]:
        """The scaled rows, and the number of threads that cores and memory allow."""
        self.check_parameters()
        rows, self.classes_, codes = validate_training(self, X, y, self.unlabelled)
        if self.n_components is not None and self.n_components > len(rows):
            raise InputError(f"n_components={self.n_components} exceeds n_samples={len(rows)}")
        size = self._size(len(rows), rows.shape[1], len(self.classes_), int((codes >= 0).sum()))
        n_threads = size.threads_that_fit(count_workers(self.n_jobs))
        self.scaling_ = Scaling.of(rows)
        return Data.of(self.scaling_.apply(rows), codes, len(self.classes_)), n_threads

    def _size(self, n: int, d: int, n_classes: int, n_labels: int) -> Size:
        """The shapes of a fit at its largest start."""
        K = max(n_classes, 1)
        k = min(self.n_factors or _default_factors(n, K), d)
        per_class, k_means = fineness(n, K) if self.search == "thorough" else (0, 0)
        S = self.n_components or max(K, min(per_class * K, n_labels), k_means)
        return Size(n, d, k, K, S, literal=self.engine == "literal")

    def _search(
        self, data: Data, n_threads: int, after_sweep: Callable[[State], None] | None = None
    ) -> Iterator[Stage]:
        """Run the search, and keep its history."""
        size = self._size(len(data), data.Y.shape[1], data.n_classes, len(data.labelled))
        history = History(len(data) * self.scaling_.log_jacobian)
        with fast_on_threads(n_threads) as fast:
            ours = self.search == "thorough"
            settings = Settings(
                noise_floor=self.noise_floor or self.scaling_.noise_floor,
                isotropic=self.noise == "isotropic",
                learn_concentrations=ours,
                engine=LITERAL if size.literal else fast,
                before_sweep=take_shortcuts if ours and not size.literal else None,
                after_sweep=after_sweep,
            )
            stages: Iterator[Stage]
            if ours:
                rng = _generator(self.random_state)
                stages = ThoroughSearch(data, size.k, settings, rng, self.n_components).run()
            else:
                stages = authors_search(data, size.k, settings, self.n_components)
            for stage in stages:
                self.history_, self.lower_bounds_ = history.record(stage)
                yield stage
                if (S := stage.state.model.n_components) > size.S:
                    size = replace(size, S=S)
                    size.require_model_memory()

    def _adopt(self, data: Data, state: State) -> Self:
        """Set the fitted attributes from a state of the search."""
        self.model_ = state.model
        self.lower_bound_ = state.F + len(data) * self.scaling_.log_jacobian
        if self.spread_labels:
            engine = ENGINES[self.engine]
            self.cluster_proba_, self.unreached_ = classes_with_spreading(data, state, engine)
            self.boundaries_ = Boundaries.of(data, state, engine)
        else:
            self.cluster_proba_, self.unreached_ = component_classes(state)
            self.boundaries_ = Boundaries.none()
        self.cluster_classes_ = self.class_names(self._decide(self.cluster_proba_)[0])
        self.labels_, codes, self.confidence_ = self._assign(self._classify(data))
        codes[data.labelled], self.confidence_[data.labelled] = data.codes[data.labelled], 1
        self.transduction_ = self.class_names(codes)
        return self

    def check_size(self, n_rows: int, n_features: int, n_classes: int, saved: bool = False) -> None:
        """Raise InputError if a fit would lack memory, however few its labels."""
        self._size(n_rows, n_features, n_classes, n_labels=0).threads_that_fit(1)

    def expected_seconds(self, n_rows: int, n_features: int, n_classes: int) -> float:
        """A rough forecast; the number of components, which matters most, is not yet known."""
        size = self._size(n_rows, n_features, n_classes, n_labels=10 * n_classes)
        return size.seconds(self.search == "thorough")


def _default_factors(n_rows: int, n_classes: int) -> int:
    return min(max(n_rows // (ROWS_PER_FACTOR * max(n_classes, 2)), 2), MAX_DEFAULT_FACTORS)


def _generator(random_state: RandomState) -> np.random.RandomState:
    """The kind that scikit-learn's k-means takes, and never NumPy's global one."""
    if isinstance(random_state, int | np.integer) and random_state < 2**32:
        return np.random.RandomState(random_state)
    return np.random.RandomState(parameters.one_seed(random_state))
