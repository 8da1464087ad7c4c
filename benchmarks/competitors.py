"""Agreement and speed of the competitors beside the packages that also have them.

    python benchmarks/competitors.py [PEER_PYTHON]

The peers need an older scikit-learn, so they run in their own environment: that of PEER_PYTHON,
or a temporary one. This file runs there too, which is why functions import what they need.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import venv
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from threadpoolctl import threadpool_limits
from timing import cpu_seconds

PEERS = ["metric-learn==0.7.0", "active-semi-supervised-clustering==0.0.1", "scikit-learn==1.7.2"]
LABELS_PER_CLASS = 10
# Method, dataset and rows. The peer's MPCKMeans visits every pair of rows in Python.
CASES = [
    ("SeededKMeans", "landsat", None),
    ("SeededKMeans", "usps", None),
    ("PCKMeans", "landsat", None),
    ("PCKMeans", "spambase", None),
    ("MPCKMeans", "landsat", 500),
    ("MPCKMeans", "spambase", 500),
    ("ITML", "landsat", None),
    ("ITML", "spambase", None),
    ("ITML", "usps", None),
]


def one_thread_seconds(function, *args, **kwargs):
    with threadpool_limits(1):
        return cpu_seconds(function, *args, **kwargs)


def run_peer(method, path):
    """In the peers' environment: fit the problem in `path`, and write the answer over it."""
    from active_semi_clustering.semi_supervised import labeled_data, pairwise_constraints
    from metric_learn import ITML

    np.seterr(all="warn")  # the import makes every underflow an error
    np.random.seed(0)  # noqa: NPY002 (the peer has no seed of its own)
    with np.load(path) as file:
        problem = dict(file)
    X, y = problem["X"], problem["y"]
    if method == "ITML":  # our pairs and bounds, so that both solve the same problem
        model, signs = ITML(), np.where(problem["similar"], 1, -1)
        seconds = one_thread_seconds(
            model.fit, X[problem["pairs"]], signs, bounds=problem["bounds"]
        )
        np.savez(
            path, seconds=seconds, metric=model.get_mahalanobis_matrix(), passes=model.n_iter_ + 1
        )
        return
    pairs = list(combinations(np.flatnonzero(y >= 0), 2))
    must, cannot = (
        [(i, j) for i, j in pairs if y[i] == y[j]],
        [(i, j) for i, j in pairs if y[i] != y[j]],
    )
    module = labeled_data if method == "SeededKMeans" else pairwise_constraints
    model = getattr(module, method)(y.max() + 1, max_iter=30 if method == "MPCKMeans" else 100)
    np.savez(
        path, seconds=one_thread_seconds(model.fit, X, y, ml=must, cl=cannot), labels=model.labels_
    )


def itml_objective(metric, X, itml):
    """The LogDet divergence of the metric plus that of its best slacks, at gamma = 1."""
    differences = np.subtract(*X[itml.pairs_.T])
    ratio = (differences @ metric * differences).sum(axis=1) / np.where(
        itml.similar_, *itml.bounds_
    )
    ratio = ratio[(ratio > 1) == itml.similar_]
    return sum((r - np.log(r) - 1).sum() for r in (np.linalg.eigvalsh(metric), ratio))


def clustering_objective(method, X, labels, constraints):
    """The method's own J for a clustering, at the best centres and metric for it."""
    from msaeclust.competitors import centres, mpckmeans

    means = centres.update_centres(X, labels, constraints, labels.max() + 1)
    scatter = ((X - means[labels]) ** 2).sum(axis=0)
    if method == "SeededKMeans":
        return scatter.sum()
    if method == "PCKMeans":
        return scatter.sum() / 2 + sum(constraints.violations(labels))
    span = mpckmeans.farthest_span(X, mpckmeans.update_metric(scatter, len(X)))
    scatter += mpckmeans.violation_scatter(X, labels, constraints, span)
    metric = mpckmeans.update_metric(scatter, len(X))
    return scatter @ metric - len(X) * np.log(metric).sum()


def compare(method, dataset, n_rows, peer_python, path):
    from sklearn.preprocessing import minmax_scale

    from fewlabels.experiments import draw_labels
    from msaeclust import competitors
    from msaeclust.competitors.constraints import close_constraints
    from msaeclust.experiments.datasets import load_dataset

    X, truth = load_dataset(dataset)
    kept = np.random.default_rng(0).permutation(len(X))[:n_rows]
    X, truth = minmax_scale(X)[kept], truth[kept]
    y = draw_labels(truth, LABELS_PER_CLASS, seed=0)
    ours = getattr(competitors, method)().fit(X, y)  # loads the compiled loops
    seconds = float(np.median([one_thread_seconds(ours.fit, X, y) for _ in range(5)]))

    shared = {}
    if method == "ITML":
        shared = {"pairs": ours.pairs_, "similar": ours.similar_, "bounds": ours.bounds_}
    np.savez(path, X=X, y=y, **shared)
    command = [peer_python, "-W", "ignore::FutureWarning", __file__, "--as-peer", method, path]
    subprocess.run(command, check=True)
    with np.load(path) as file:
        peer = dict(file)

    row = {"method": method, "dataset": dataset, "rows": len(X), "seconds": seconds}
    row |= {"peer_seconds": float(peer["seconds"]), "speed_ratio": peer["seconds"] / seconds}
    if method == "ITML":
        return row | {
            "metric_gap": np.linalg.norm(peer["metric"] - ours.metric_)
            / np.linalg.norm(ours.metric_),
            "objective": itml_objective(ours.metric_, X, ours),
            "peer_objective": itml_objective(peer["metric"], X, ours),
            "passes": ours.n_iter_,
            "peer_passes": int(peer["passes"]),
        }
    row["adjusted_rand"] = adjusted_rand_score(ours.labels_, peer["labels"])
    constraints = close_constraints(y)
    for prefix, labels in (("", ours.labels_), ("peer_", peer["labels"])):
        row[f"{prefix}nmi"] = normalized_mutual_info_score(
            truth, labels, average_method="geometric"
        )
        row[f"{prefix}violations"] = sum(constraints.violations(labels))
        row[f"{prefix}objective"] = clustering_objective(method, X, labels, constraints)
    return row


def build_peers(folder):
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS], check=True)
    return python


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer_python", nargs="?", help=f"a Python that has {' '.join(PEERS)}")
    peer_python, rows = parser.parse_args().peer_python, []
    with tempfile.TemporaryDirectory() as folder:
        peer_python = peer_python or build_peers(Path(folder, "peers"))
        for case in CASES:
            row = compare(*case, peer_python, Path(folder, "exchange.npz"))
            rows.append({k: round(v, 4) if isinstance(v, float) else v for k, v in row.items()})
            print(*(f"{name}={value}" for name, value in rows[-1].items()), flush=True)
    output = Path(__file__).with_name("results") / "competitors.json"
    output.parent.mkdir(exist_ok=True)
    report = {"peers": PEERS, "labels_per_class": LABELS_PER_CLASS, "cases": rows}
    output.write_text(json.dumps(report, indent=2) + "\n")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--as-peer"]:
        run_peer(*sys.argv[2:])
    else:
        main()
