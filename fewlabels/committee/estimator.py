"""The committee as a scikit-learn classifier."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import threadpool_limits

from fewlabels.assignment import Assignment
from fewlabels.base import FewLabelsModel
from fewlabels.committee.panel import Evidence, Panel
from fewlabels.committee.preparation import Fences, column_weights
from fewlabels.committee.queue import queue_places
from fewlabels.committee.weighing import PRIOR_WEIGHTS, Accuracy
from fewlabels.errors import InputError
from fewlabels.estimator import FewLabelsEstimator
from fewlabels.labels import UNLABELLED, Marker
from fewlabels.limits import MAX_CLASSES, refuse_over
from fewlabels.model_files.archive import read_model
from fewlabels.parameters import SEED, RandomState, Rule, check_parameters, one_of, one_seed
from fewlabels.validation import Rows, validate_new, validate_training

SECONDS_PER_ROW = 1e-4
RULES = {
    "method": Rule(
        lambda value: isinstance(value, FewLabelsEstimator),
        "an estimator such as Classtering() or MSAEClust()",
    ),
    "classes": one_of("committee", "method"),
    "random_state": SEED,
}


class Committee(ClassifierMixin, FewLabelsModel):
    """Clusters from a method, and classes from that method and five other models.

    The voices are weighed by held-out labels. docs/committee.md explains them.

    Parameters
    ----------
    method : `Classtering` or `MSAEClust`, with any parameters. A copy is fitted.
    classes : "committee", or "method" for the method's own classes beside the flags and the queue.
    unlabelled : the value of `y` that means "no label". "auto" leaves that to the method.
    random_state : the seed of the other voices. The method has its own.

    Attributes
    ----------
    method_ : the fitted method.
    labels_, transduction_, confidence_ : each training row's cluster, class and confidence.
    flags_ : for each training row, "" or why it is doubtful.
    label_next_ : each training row's place among those worth labelling, from 1, or 0.
    weights_ : each voice's weight, by name.
    expected_accuracy_ : `mean`, `low` and `high` for the unlabelled rows; None without a vote.
    """

    def __init__(
        self,
        method: FewLabelsEstimator,
        *,
        classes: Literal["committee", "method"] = "committee",
        unlabelled: Marker = "auto",
        random_state: RandomState = 0,
    ) -> None:
        self.method = method
        self.classes = classes
        self.unlabelled = unlabelled
        self.random_state = random_state

    def check_parameters(self) -> None:
        """Raise InputError for a bad parameter, the method's included."""
        check_parameters(self.get_params(deep=False), RULES)
        self.method.check_parameters()

    def fit(self, X: Rows, y: ArrayLike | None = None) -> Self:
        """Fit the method to the prepared columns of X, then learn and weigh the voices."""
        self.check_parameters()
        with self._draft() as draft:
            X, draft.classes_, codes = validate_training(draft, X, y, self._marker)
            refuse_over(MAX_CLASSES, len(draft.classes_), "classes")
            # The rows have lost any index, and the labels must too.
            y = y.to_numpy() if isinstance(y, pd.Series | pd.DataFrame) else y
            evidence = draft._hear_method(X, y, codes)
            # More threads would reorder the sums, and one seed would give several results.
            with threadpool_limits(1):
                draft._deliberate(evidence)
        return self

    def _hear_method(self, X: np.ndarray, y: ArrayLike | None, codes: np.ndarray) -> Evidence:
        fences = Fences.of(X, codes)
        tame, options = fences.clip(X), {}
        if has_fit_parameter(self.method, "column_weights"):
            options["column_weights"] = column_weights(tame, fences)
        self.method_ = clone(self.method).set_params(unlabelled=self._marker)
        own = self.method_.fit(self._named(tame), y, **options).assign(self._named(tame))
        return Evidence(X, fences, codes, own, len(self.method_.unreached_))

    def _deliberate(self, evidence: Evidence) -> None:
        seed, given = one_seed(self.random_state), evidence.codes != UNLABELLED
        self.panel_ = Panel.learn(evidence, self.classes == "committee", seed)
        verdict = self.panel_.judge(evidence.X, evidence.own)
        self.labels_ = np.where(given, self.method_.labels_, verdict.cluster)
        self.transduction_ = self.class_names(np.where(given, evidence.codes, verdict.class_code))
        self.confidence_ = np.where(given, 1.0, verdict.confidence)
        self.flags_ = verdict.flag
        self.label_next_ = queue_places(self.panel_, evidence, verdict, seed)

    def assign(self, X: Rows) -> Assignment:
        """Each new row's cluster, class code and confidence."""
        return Assignment(*self._judge(X)[:3])

    def predict(self, X: Rows) -> np.ndarray:
        """The class of each row; -1 after a fit without labels."""
        return self.predict_class(X)

    @available_if(lambda self: self.classes == "committee")
    def predict_proba(self, X: Rows) -> np.ndarray:
        """The probability of each of `classes_`. A flagged row's are nearly even."""
        X = validate_new(self, X)
        return self.panel_.proba(X, self._own(X).cluster)

    def predict_flag(self, X: Rows) -> np.ndarray:
        """For each new row, "" or why it is doubtful."""
        return self._judge(X).flag

    score = FewLabelsModel.score  # ClassifierMixin's would count "no label" as a class.

    def results(self, X: pd.DataFrame | None = None) -> pd.DataFrame:
        """The result columns for the encoded rows `X`, or else for the training rows."""
        if X is not None:
            return super().results(X)
        places = pd.Series(self.label_next_, dtype="Int64")
        return super().results().assign(flag=self.flags_, label_next=places.mask(places == 0))

    @property
    def weights_(self) -> dict[str, float]:
        if self.panel_.vote is None:
            return {}
        names = [type(self.method_).__name__, *list(PRIOR_WEIGHTS)[1:]]
        return dict(zip(names, self.panel_.vote.pool.weights.tolist(), strict=True))

    @property
    def expected_accuracy_(self) -> Accuracy | None:
        return self.panel_.vote.accuracy if self.panel_.vote else None

    def expected_seconds(self, n_rows: int, n_features: int, n_classes: int) -> float:
        """A rough forecast of the time that `fit` takes on this machine."""
        return (
            self.method.expected_seconds(n_rows, n_features, n_classes) + SECONDS_PER_ROW * n_rows
        )

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open a file from `save` or `fit --model`, whose method's class has been imported.

        It predicts as before, but lacks the results of the training rows.
        """
        stored = read_model(Path(path))
        name = stored.header["method"]
        kinds = {kind.__name__: kind for kind in _descendants(FewLabelsEstimator)}
        if name not in kinds:
            raise InputError(
                f"{stored.path.name} holds a model of {name!r}: import that class first"
            )
        method = kinds[name].from_file(stored)
        if not hasattr(method, "panel_"):
            raise InputError(f"{stored.path.name} holds no committee: open it with {name}.load")
        voted = method.panel_.vote or len(method.classes_) < 2
        model = cls(clone(method), classes="committee" if voted else "method")
        shared = "panel_", "recipe_", "classes_", "n_features_in_", "feature_names_in_"
        model.__dict__.update(
            {k: v for k, v in vars(method).items() if k in shared}, method_=method
        )
        return model

    def _export_state(self) -> dict[str, np.ndarray]:
        return self.method_._export_state()

    @property
    def _method(self) -> FewLabelsEstimator:
        return self.method_

    @property
    def _marker(self) -> Marker:
        auto = isinstance(self.unlabelled, str) and self.unlabelled == "auto"
        return self.method.unlabelled if auto else self.unlabelled

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        tags.input_tags.sparse = True
        return tags


def _descendants(kind: type) -> Iterator[type[FewLabelsEstimator]]:
    children: list[type[FewLabelsEstimator]] = kind.__subclasses__()
    for child in children:
        yield child
        yield from _descendants(child)
