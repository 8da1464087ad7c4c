"""Our extension: a component's class comes from its labels, or from the components it overlaps."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from scipy.special import gammaln, softmax

from classtering.classes import ComponentClasses, component_classes
from classtering.extensions.overlap import partition
from classtering.model import Data
from classtering.sweeps import State
from classtering.updates import Engine

MIN_SHARED_ROWS = 0.02
GUESS_WEIGHT = 0.02  # How far an unreached component's probabilities lean towards its best guess.
LOG_STRENGTHS = np.linspace(-4, 4, 33)  # The values of ln gamma that are weighed.


def classes_with_spreading(data: Data, state: State, engine: Engine) -> ComponentClasses:
    """Each component's classes. Where no label reaches, the probabilities are nearly even."""
    model = state.model
    _, unlabelled = paper = component_classes(state)
    if unlabelled.all():
        return paper
    classes = classes_from_labels(state.statistics.labelled)
    _, overlap = partition(data.without_labels(), model, engine)
    classes, reached = spread_classes(classes, ~unlabelled, overlap)
    distances = cdist(model.means[~reached], model.means[reached])
    guess = classes[reached][distances.argmin(axis=1)]
    classes[~reached] = GUESS_WEIGHT * guess + (1 - GUESS_WEIGHT) / data.n_classes
    return ComponentClasses(classes, ~reached)


def classes_from_labels(counts: np.ndarray) -> np.ndarray:
    """E[beta_s] given the labelled rows alone, from their `counts` (S, K).

    In q(beta) the unlabelled rows echo the labels, so that one label counts as hundreds. The
    prior's strength gamma is learnt, with ln gamma ~ N(0, 1): where the other components have
    proved pure, one label says more.
    """
    K, totals, gamma = counts.shape[1], counts.sum(axis=1), np.exp(LOG_STRENGTHS)[:, None]
    seen = counts[counts > 1e-9]
    by_class = (gammaln(seen + gamma / K) - gammaln(gamma / K)).sum(axis=1)
    log_evidence = by_class - (gammaln(totals + gamma) - gammaln(gamma)).sum(axis=1)
    strength = np.exp(softmax(log_evidence - LOG_STRENGTHS**2 / 2) @ LOG_STRENGTHS)
    return (counts + strength / K) / (totals[:, None] + strength)


def spread_classes(
    classes: np.ndarray, holds_label: np.ndarray, overlap: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each component's class probabilities, and whether a chain of overlaps leads it to a label.

    A component without a label gets the average of its neighbours, weighted by the rows that they
    share: the harmonic solution of Zhu, Ghahramani and Lafferty (2003), on components.
    """
    links = np.where(overlap >= MIN_SHARED_ROWS, overlap, 0)
    _, island = connected_components(links > 0, directed=False)
    reached = np.isin(island, island[holds_label])
    free = reached & ~holds_label
    laplacian = np.diag(links[free].sum(axis=1)) - links[np.ix_(free, free)]
    spread = classes.copy()
    spread[free] = np.linalg.solve(
        laplacian, links[np.ix_(free, holds_label)] @ classes[holds_label]
    )
    return spread, reached
