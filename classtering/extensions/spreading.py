"""Our extension: components without a label take their class from those they overlap."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from classtering.classes import ComponentClasses, component_classes
from classtering.extensions.overlap import partition
from classtering.model import Data
from classtering.sweeps import State
from classtering.updates import Engine

MIN_SHARED_ROWS = 0.02
GUESS_WEIGHT = 0.02  # How far an unreached component's probabilities lean towards its best guess.


def classes_with_spreading(data: Data, state: State, engine: Engine) -> ComponentClasses:
    """Each component's classes. Where no label reaches, the probabilities are nearly even."""
    model = state.model
    classes, unlabelled = paper = component_classes(state)
    if unlabelled.all():
        return paper
    _, overlap = partition(data.without_labels(), model, engine)
    classes, reached = spread_classes(classes, ~unlabelled, overlap)
    distances = cdist(model.means[~reached], model.means[reached])
    guess = classes[reached][distances.argmin(axis=1)]
    classes[~reached] = GUESS_WEIGHT * guess + (1 - GUESS_WEIGHT) / data.n_classes
    return ComponentClasses(classes, ~reached)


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
