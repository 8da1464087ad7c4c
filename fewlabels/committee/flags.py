"""Rows that no answer should be trusted on: far from the fitted data, or of a new class."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from fewlabels.committee.graph import Graph
from fewlabels.committee.novelty import novel_landmarks
from fewlabels.committee.space import View

FAR, NEW_CLASS = "far from the fitted data", "possible new class"
TRUST = {FAR: 0.05, NEW_CLASS: 0.2}  # what is left of a flagged row's lead over an even guess
FAR_RATIO = 2.5  # times the remoteness that 99% of the fitted rows stay within
NEAR = 2.0  # standard deviations, within which no row is far


class Lookout(NamedTuple):
    farthest: float  # the greatest remoteness of a row that isn't flagged
    most_wild: float  # likewise, of its cells
    novel: np.ndarray  # (landmarks,): whether it lies in a possible new class
    trust: np.ndarray  # (landmarks,)

    @classmethod
    def of(cls, view: View, graph: Graph, labelled: np.ndarray, proba: np.ndarray) -> Self:
        """`proba` holds the class probabilities of the rows, and 0 or 1 for the `labelled` ones."""
        farthest = max(FAR_RATIO * _quantile(view.remoteness, 0.99), NEAR)
        # Among thousands of long-tailed columns, a few wild cells are what every row has.
        most_wild = FAR_RATIO * _quantile(view.n_wild, 0.99) if _quantile(view.n_wild, 0.8) else 0.0
        novel = novel_landmarks(view, graph, labelled, proba)
        trust = (
            _likeness(view.links, graph, labelled) if proba.shape[1] == 1 else np.ones(len(novel))
        )
        return cls(farthest, most_wild, novel, trust)

    def inspect(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """Each row's flag, and the trust in its class probabilities, from 0 to 1."""
        flags, trust = np.full(len(view.position), "", dtype=object), view.links @ self.trust
        far = (view.remoteness > self.farthest) | (view.n_wild > self.most_wild)
        doubts = {NEW_CLASS: view.links @ self.novel > 0.5, FAR: far}
        for flag, rows in doubts.items():
            flags[rows], trust[rows] = flag, np.minimum(trust[rows], TRUST[flag])
        return flags, np.minimum(trust, 1)


def _quantile(values: np.ndarray, share: float) -> float:
    return float(np.quantile(values, share, method="lower"))


def _likeness(links: sparse.csr_array, graph: Graph, labelled: np.ndarray) -> np.ndarray:
    """With one class, how strongly its labels reach each landmark, against the labelled rows."""
    sources = np.transpose([links[labelled].sum(axis=0), links.sum(axis=0)])
    reach = np.divide(*graph.spread(sources).T)
    n = labelled.sum()
    return np.minimum(2 * reach / np.median(links[labelled] @ reach), 1) * (n + 1) / (n + 2)
