"""From components to classes."""

import numpy as np
from scipy.spatial.distance import cdist

from classtering.hidden import partition
from classtering.model import Data
from classtering.spreading import spread_classes
from classtering.sweeps import State

GUESS_WEIGHT = 0.02  # How far an unreached component's probabilities lean towards its best guess.


def component_classes(data: Data, state: State, spread: bool) -> tuple[np.ndarray, np.ndarray]:
    """p(class | component), (S, K), and which components no label reaches.

    The paper's rule is E[beta_s]. Where no label reaches, q(beta_s) only echoes its own start,
    however sure it looks, so with `spread` the probabilities there are nearly even.
    """
    model = state.model
    classes = model.beta.mean
    reached = state.statistics.labelled.sum(axis=1) >= 0.5
    if not spread or not reached.any():
        return classes, ~reached
    _, overlap = partition(data.without_labels(), model)
    classes, reached = spread_classes(classes, reached, overlap)
    distances = cdist(model.means[~reached], model.means[reached])
    guess = classes[reached][distances.argmin(axis=1)]
    classes[~reached] = GUESS_WEIGHT * guess + (1 - GUESS_WEIGHT) / data.n_classes
    return classes, ~reached
