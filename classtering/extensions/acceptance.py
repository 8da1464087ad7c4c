"""Our extension: when the thorough search prefers one model to another.

A few labels weigh little in F beside many rows, so a higher F can mean worse classes.
"""

import math

import numpy as np

from classtering.classes import classify
from classtering.engine import FAST
from classtering.model import Data
from classtering.sweeps import State


def improves(trial: State, best: State) -> bool:
    """Whether the exact F is higher, and no labelled class has been merged away."""
    return trial.F > best.F and owned_classes(trial) >= owned_classes(best)


def keeps_labels(data: Data, trial: State, best: State) -> bool:
    """Whether the trial gets no more of the given labels wrong than chance would explain."""
    errors = label_errors(data, best)
    return label_errors(data, trial) <= errors + math.sqrt(errors) + 1


def overtakes(data: Data, trial: State, best: State) -> bool:
    """Between starts: whether the trial gives more classes a component, or passes both tests."""
    if owned_classes(trial) > owned_classes(best):
        return True
    return improves(trial, best) and keeps_labels(data, trial, best)


def owned_classes(state: State) -> int:
    """How many classes have the most labelled rows in some component."""
    labelled = state.statistics.labelled
    return len(set(labelled.argmax(axis=1)[labelled.max(axis=1) >= 0.5]))


def label_errors(data: Data, state: State) -> int:
    """How many labelled rows the paper's rule would put in another class."""
    if not len(data.labelled):
        return 0
    model, rows = state.model, data.take(data.labelled)
    blocks = classify(rows.without_labels(), model, model.beta.mean, FAST)
    guesses = [block.probabilities.argmax(axis=1) for block in blocks]
    return int((np.concatenate(guesses) != rows.codes).sum())
