"""Default fits of four real tables with ten labels a class, beside two simple peers.

python benchmarks/classtering_tables.py
"""

import json
import resource
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier
from sklearn.semi_supervised import LabelSpreading

from classtering import Classtering
from fewlabels.experiments import draw_labels
from msaeclust.experiments.datasets import load_dataset

LABELS_PER_CLASS = 10
DRAWS = {"digits": 5, "landsat": 5, "usps": 1, "letter": 1}


def run(X, truth, draw):
    """Accuracies on the unlabelled rows, and the cost of our fit."""
    y = draw_labels(truth, LABELS_PER_CLASS, draw)
    hidden = y < 0
    started = time.process_time()
    model = Classtering().fit(X, y)
    seconds = time.process_time() - started
    spreading = LabelSpreading("knn", n_neighbors=10, alpha=0.99, max_iter=1000).fit(X, y)
    guesses = {
        "classtering": model.transduction_,
        "undivided": model.cluster_classes_[model.labels_],
        "one_nn": KNeighborsClassifier(1).fit(X[~hidden], y[~hidden]).predict(X),
        "label_spreading": spreading.transduction_,
    }
    sure = hidden & (model.confidence_ > 0.95)
    return {
        **{name: np.mean((guess == truth)[hidden]) for name, guess in guesses.items()},
        "sure": sure.sum() / hidden.sum(),
        "wrong_among_sure": (model.transduction_ != truth)[sure].sum() / max(sure.sum(), 1),
        "components": model.n_components_,
        "unreached": model.unreached_.sum(),
        "cpu_seconds": seconds,
        "process_peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }


def main():
    results = {}
    for name, draws in DRAWS.items():
        X, classes = load_digits(return_X_y=True) if name == "digits" else load_dataset(name)
        truth = np.unique(classes, return_inverse=True)[1]
        runs = pd.DataFrame([run(X.astype(float), truth, draw) for draw in range(draws)])
        by_draw = runs[["classtering", "undivided"]].round(3).to_dict("list")
        results[name] = {"draws": draws, **runs.mean().round(3).to_dict(), "by_draw": by_draw}
        print(name, results[name], flush=True)
    path = Path(__file__).parent / "results" / "classtering_tables.json"
    path.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
