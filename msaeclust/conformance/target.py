"""MSAEClust's end-to-end target. benchmarks/porting_targets.py measures what its ranges admit."""

from dataclasses import asdict

import numpy as np

from fewlabels.conformance import Target
from fewlabels.experiments import draw_labels
from msaeclust.member import Settings

N_ROWS, N_CLASSES, N_RUNS, LABELS_PER_CLASS, ENSEMBLE_SIZE = 96, 3, 5, 16, 3
TELLING, MISLEADING = 12, 15  # columns


def target() -> Target:
    """Most columns follow a grouping that is not the classes, so k-means alone is misled."""
    rng, truth = np.random.default_rng(0), np.arange(N_ROWS) % N_CLASSES
    other = np.arange(N_ROWS) // N_CLASSES % N_CLASSES
    signal = [truth[:, None] == np.arange(TELLING) % N_CLASSES]
    signal += [other[:, None] == np.arange(MISLEADING) % N_CLASSES]
    X = np.hstack(signal) + rng.normal(0, 0.2, (N_ROWS, TELLING + MISLEADING))
    units = 10 ** rng.uniform(-2, 2, X.shape[1])  # so that a port must scale the columns
    draws = [draw_labels(truth, LABELS_PER_CLASS, seed) for seed in range(N_RUNS)]
    inputs = {key: value for key, value in asdict(Settings()).items() if key != "epsilon_in_root"}
    inputs |= {"X": (X * units).round(6), "labels": np.array(draws)}
    inputs |= {"n_classes": N_CLASSES, "ensemble_size": ENSEMBLE_SIZE}
    return Target("end-to-end", inputs, truth, {"nmi": (0.8, 1), "accuracy": (0.85, 1)})
