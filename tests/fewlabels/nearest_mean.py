"""A method that fits in a millisecond, for tests of everything around the methods."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from fewlabels.commands import Method, build_command, parameter
from fewlabels.errors import InputError
from fewlabels.estimator import Assignment, FewLabelsEstimator
from fewlabels.validation import validate_new, validate_training


class NearestMean(FewLabelsEstimator):
    """One cluster at each class's mean, and one at the row farthest from them all."""

    def __init__(
        self, seconds=0.0, n_components=None, unlabelled="auto", progress=False, random_state=0
    ):
        self.seconds = seconds
        self.n_components = n_components
        self.unlabelled = unlabelled
        self.progress = progress
        self.random_state = random_state

    def fit(self, X, y=None):
        with self._draft() as draft:
            draft._fit(X, y)
        return self

    def _fit(self, X, y):
        X, self.classes_, codes = validate_training(self, X, y, self.unlabelled)
        means = [X[codes == code].mean(axis=0) for code in range(len(self.classes_))] or [X[0]]
        self.means_ = np.array([*means, X[cdist(X, means).min(axis=1).argmax()]])
        self.labels_, guesses, self.confidence_ = self._assign(X)
        self.transduction_ = self.class_names(np.where(codes < 0, guesses, codes))
        self.cluster_classes_ = self.class_names(self._assign(self.means_).class_code)
        self.unreached_ = ~np.isin(np.arange(len(self.means_)), self.labels_[codes >= 0])

    def assign(self, X):
        return self._assign(validate_new(self, X))

    def _assign(self, X):
        distances = cdist(X, self.means_)
        if not len(self.classes_):
            return Assignment(distances.argmin(1), np.full(len(X), -1), np.full(len(X), np.nan))
        belief = softmax(-distances[:, :-1], axis=1)
        return Assignment(distances.argmin(1), belief.argmax(1), belief.max(1))

    def training_curves(self):
        return {"Loss": np.array([3.0, 2.0, 1.5])}

    def expected_seconds(self, n_rows, n_features, n_classes):
        return self.seconds

    def check_parameters(self):
        if self.seconds < 0:
            raise InputError("seconds must not be negative")

    def _export_state(self):
        return {"means": self.means_}

    def _restore_state(self, arrays):
        self.means_ = arrays["means"]


def run_demo(picture, seed):
    picture.write_text(f"seed {seed}")


main = build_command(
    Method(
        summary="A toy.",
        estimator="nearest_mean:NearestMean",
        demo="nearest_mean:run_demo",
        parameters=[
            parameter("seconds", 0.0, "The forecast to give."),
            parameter("n_components", None, "Asked for in vain.", int),
        ],
        verbs={"again": ("nearest_mean:main", "A further verb."), "absent": ("absent:verb", "No.")},
    )
)
