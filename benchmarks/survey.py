"""Every estimator method and command verb, small and large: python benchmarks/survey.py.

MSAEClust trains for one epoch here, so that what surrounds training shows. Its cost an epoch is in
msaeclust_training.py, and Classtering's growth is in classtering_speed.py.
"""

import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs

from classtering import Classtering
from fewlabels.experiments import draw_labels
from msaeclust import MSAEClust
from msaeclust.competitors import ITMLKMeans, MPCKMeans, PCKMeans, SeededKMeans

SHAPES = [(200, 4, 2), (2_000, 800, 50), (20_000, 20, 10), (200_000, 20, 10)]
METHODS = ("predict", "transform", "predict_proba", "score_samples")


def table(n_rows, n_columns, n_classes):
    X, truth = make_blobs(n_rows, n_columns, centers=n_classes, cluster_std=5, random_state=1)
    return X, draw_labels(truth, 10, 1)


def measure(function, *arguments):
    """The seconds of a second call, and the peak of this process's arrays in the first, in MB."""
    tracemalloc.start()
    function(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    start = time.perf_counter()
    function(*arguments)
    return [round(time.perf_counter() - start, 4), round(peak / 1e6, 1)]


def estimators(folder):
    models = [MSAEClust(epochs=1), Classtering()]
    models += [SeededKMeans(), PCKMeans(), MPCKMeans(), ITMLKMeans()]
    for model in models:
        model.fit(*table(100, 3, 2))  # start workers and load compiled loops
        for shape in SHAPES:
            X, y = table(*shape)
            row = {"fit": measure(model.fit, X, y)}
            row |= {m: measure(getattr(model, m), X) for m in METHODS if hasattr(model, m)}
            if hasattr(model, "save"):
                row["save"] = measure(model.save, folder / "m.model")
                row["load"] = measure(model.load, folder / "m.model")
            yield f"{type(model).__name__} {shape}", row


def verbs(folder):
    fit = "fit t.csv --label y -o o.csv --model m.model"
    for package, options in (("msaeclust", " --epochs 1"), ("classtering", "")):
        for shape in SHAPES[0], SHAPES[2]:
            X, y = table(*shape)
            frame = pd.DataFrame(X).add_prefix("x").assign(y=np.where(y < 0, "", y.astype(str)))
            frame.to_csv(folder / "t.csv", index=False)
            lines = {
                "fit": fit + options,
                "fit with report": f"{fit} --report r.html{options}",
                "predict": "predict m.model t.csv -o p.csv",
                "check": f"check t.csv --label y{options}",
            }
            yield f"{package} {shape}", {k: command(package, v, folder) for k, v in lines.items()}
        command(package, f"conformance write {package}-port", folder)
        lines = (
            "--help",
            "demo",
            f"conformance write {package}-kit",
            f"conformance compare {package}-kit {package}-port",
            "reproduce --redraw",
            "reproduce --preset quick --from-scratch",
        )
        yield package, {line: command(package, line, folder) for line in lines}


def command(package, line, folder):
    start = time.perf_counter()
    arguments = [sys.executable, "-m", package, *line.split()]
    subprocess.run(arguments, cwd=folder, check=True, capture_output=True)
    return round(time.perf_counter() - start, 2)


if __name__ == "__main__":
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        for part in (estimators(Path(folder)), verbs(Path(folder))):
            for name, row in part:
                results[name] = row
                print(name, row, flush=True)
    lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(row)}" for name, row in results.items())
    (Path(__file__).with_name("results") / "survey.json").write_text(f"{{\n{lines}\n}}\n")
