"""Our extension: where a component holds labels of several classes, a boundary divides it.

F follows the density, so classes that lie along one ridge share a component. The paper's rule
gives all its rows to whichever class happens to have a label more.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.linear_model import LogisticRegression

from classtering.classes import Prediction
from classtering.model import Data, Model
from classtering.sweeps import State
from classtering.updates import Engine

MAX_CLASSES = 8  # That one component is divided among.
MAX_LABELS = 2000  # That one component's boundary is learnt from.
MIN_MEMBERSHIP = 0.01
FARTHEST = 10  # From the component's mean, in scaled units, lest a wild value tilt the boundary.


@dataclass(frozen=True)
class Boundaries:
    """A logistic regression in each divided component, with one entry for each of its classes."""

    component: np.ndarray  # (P,), ascending
    code: np.ndarray  # (P,): the class
    weights: np.ndarray  # (P, d + 1): maps [y, 1] to the class's logit

    @classmethod
    def none(cls) -> Self:
        """No component is divided."""
        return cls(np.zeros(0, dtype=int), np.zeros(0, dtype=int), np.zeros((0, 0)))

    @classmethod
    def of(cls, data: Data, state: State, engine: Engine) -> Self:
        """Learn each boundary from the labelled rows of its component."""
        counts, model = state.statistics.labelled, state.model
        divided = np.flatnonzero((counts >= 0.5).sum(axis=1) > 1)
        if not len(divided):
            return cls.none()
        component, row, membership = _labelled_members(data, model, engine)
        entries = []
        for s in divided:
            commonest = np.argsort(-counts[s], kind="stable")[:MAX_CLASSES]
            own = np.flatnonzero(component == s)
            own = own[np.isin(data.codes[row[own]], commonest[counts[s, commonest] >= 0.5])]
            own = own[np.argsort(data.codes[row[own]], kind="stable")]
            own = own[:: len(own) // MAX_LABELS + 1]
            for code, weights in _logits(data.take(row[own]), membership[own], model.means[s]):
                entries.append((s, code, weights))
        return cls(*map(np.array, zip(*entries, strict=True))) if entries else cls.none()

    def classify(
        self, data: Data, model: Model, class_given_component: np.ndarray, engine: Engine
    ) -> Iterator[Prediction]:
        """As `classes.classify`, but a divided component shares out its classes row by row."""
        _, first, group = np.unique(self.component, return_index=True, return_inverse=True)
        shared = np.add.reduceat(class_given_component[self.component, self.code], first)
        undivided = class_given_component.copy()
        undivided[self.component, self.code] = 0
        to_class = shared[group, None] * (self.code[:, None] == np.arange(undivided.shape[1]))
        start = 0
        for q_s, row_bound in engine.infer(data, model):
            logits = self.weights @ data.extended[start : start + len(row_bound)].T
            odds = np.exp(logits - np.maximum.reduceat(logits, first)[group])
            odds *= (q_s[self.component[first]] / np.add.reduceat(odds, first))[group]
            probabilities = q_s.T @ undivided + odds.T @ to_class
            yield Prediction(q_s.argmax(axis=0), probabilities, row_bound)
            start += len(row_bound)


def _labelled_members(data: Data, model: Model, engine: Engine) -> list[np.ndarray]:
    """The component, the row and q(s_n), wherever a labelled row has a share in a component."""
    found, start = [], 0
    for q_s, _ in engine.infer(data.take(data.labelled), model):
        s, n = np.nonzero(q_s > MIN_MEMBERSHIP)
        found.append((s, data.labelled[start + n], q_s[s, n]))
        start += q_s.shape[1]
    return [np.concatenate(parts) for parts in zip(*found, strict=True)]


def _logits(own: Data, membership: np.ndarray, mean: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """Each class of these rows, with the weights that map [y, 1] to its logit."""
    if len(set(own.codes)) < 2:
        return []
    centred = np.clip(own.Y - mean, -FARTHEST, FARTHEST)
    fitted = LogisticRegression(max_iter=1000).fit(centred, own.codes, membership)
    weights = np.column_stack([fitted.coef_, fitted.intercept_ - fitted.coef_ @ mean])
    if len(weights) == 1:  # Two classes get one logit, that of the second.
        weights = np.vstack([-weights, weights]) / 2
    return list(zip(fitted.classes_, weights, strict=True))
