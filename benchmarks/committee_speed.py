"""The CPU seconds that the committee adds to the method's fit, beside a default forest's.

python benchmarks/committee_speed.py
"""

import json
from pathlib import Path

from sklearn.datasets import make_blobs
from sklearn.ensemble import RandomForestClassifier
from timing import cpu_seconds

from classtering import Classtering
from fewlabels import Committee
from fewlabels.experiments import draw_labels

# Rows, columns, classes, and labels a class.
CASES = [
    (5_000, 20, 10, 10),
    (5_000, 256, 10, 10),
    (5_000, 20, 10, 500),
    (5_000, 20, 1_000, 3),
    (100_000, 20, 10, 10),
    (1_000_000, 20, 10, 10),
]


class Timed(Classtering):
    def fit(self, X, y=None):
        self.seconds_ = cpu_seconds(super().fit, X, y)
        return self


def forest(X, y):
    RandomForestClassifier(random_state=0).fit(X[y >= 0], y[y >= 0]).predict(X)


def main():
    results = {}
    for n, d, n_classes, per_class in CASES:
        X, truth = make_blobs(n, n_features=d, centers=n_classes, cluster_std=5, random_state=0)
        y = draw_labels(truth, per_class, 0)
        model = Committee(Timed(n_factors=1, n_components=1))  # The cheapest fit that there is.
        added = cpu_seconds(model.fit, X, y) - model.method_.seconds_
        name = f"{n} x {d}, {n_classes} classes of {per_class} labels"
        results[name] = {"added_cpu_seconds": round(added, 2)}
        if n_classes <= 10:  # With a thousand, the forest's leaves take gigabytes.
            results[name]["forest_cpu_seconds"] = round(cpu_seconds(forest, X, y), 2)
        print(name, results[name], flush=True)
    path = Path(__file__).parent / "results" / "committee_speed.json"
    path.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
