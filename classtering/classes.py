"""From components to classes, which footnote 2 calls necessary to label new rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from classtering.model import Data, Model
from classtering.sweeps import State
from classtering.updates import LITERAL, Engine


class ComponentClasses(NamedTuple):
    """What is known of each component's class."""

    probabilities: np.ndarray  # (S, K): p(class | s)
    unreached: np.ndarray  # (S,): no label vouches for it, so it may be a new class (Fig. 5b)


class Prediction(NamedTuple):
    """What the model says of some rows."""

    cluster: np.ndarray  # (n,): the likeliest component
    probabilities: np.ndarray  # (n, K): of each class
    log_density: np.ndarray  # (n,): a lower bound on it


def component_classes(state: State) -> ComponentClasses:
    """E[beta_s]. Where s holds no label, that only echoes its own start, however sure it looks."""
    return ComponentClasses(state.model.beta.mean, ~state.statistics.holds_label)


def classify(
    data: Data, model: Model, class_given_component: np.ndarray, engine: Engine = LITERAL
) -> Iterator[Prediction]:
    """p(class | y_n), the sum over s of q(s_n) p(class | s), for consecutive blocks of rows."""
    for q_s, row_bound in engine.infer(data, model):
        yield Prediction(q_s.argmax(axis=0), q_s.T @ class_given_component, row_bound)
