"""Classtering's end-to-end target. benchmarks/porting_targets.py measures what its ranges admit."""

import numpy as np

from classtering.experiments.synthetic import gauss
from fewlabels.conformance import Target
from fewlabels.experiments import draw_labels

N_ROWS, N_RUNS, LABELS_PER_CLASS = 200, 5, 15
UNITS, ORIGIN = [0.001, 40.0], [7.0, -300.0]  # So that a port must scale the columns.


def target() -> Target:
    """The report's Gauss: five clusters in two classes, so the search must make three births."""
    X, truth = gauss(N_ROWS)
    draws = [draw_labels(truth, LABELS_PER_CLASS, seed) for seed in range(N_RUNS)]
    raw = (X * UNITS + ORIGIN).round(6)
    inputs = {"X": raw, "labels": np.array(draws), "n_classes": 2, "n_factors": 2}
    return Target("end-to-end", inputs, truth, {"accuracy": (0.85, 1), "clusters": (4.5, 6.5)})
