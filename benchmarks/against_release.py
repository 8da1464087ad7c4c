"""Whole fits beside those of release 0.1.0: python benchmarks/against_release.py [ROW ...].

Run it in a git checkout, on a quiet machine. All rows take about 15 minutes. Each fit has a new
process, two cores, ten labels a class and the default parameters. Its time is that of `fit`, so for
MSAEClust it includes starting the workers, loading TensorFlow, compiling and k-means.

MSAEClust on USPS would take twenty minutes. Unless you give --whole, each side trains for one
epoch and for sixteen, and the line through those two times gives that of 200.
"""

import argparse
import compileall
import io
import json
import os
import platform
import statistics
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from page import publish
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from fewlabels.experiments import draw_labels
from fewlabels.experiments.markdown import markdown_table
from msaeclust.experiments.datasets import load_dataset

ROOT = Path(__file__).resolve().parents[1]
RESULTS = ROOT / "benchmarks" / "results" / "against_release.json"
RELEASE = "a2497ec"
PACKAGES = ["fewlabels", "msaeclust", "classtering"]
EPOCHS, FEW_EPOCHS = 200, (1, 16)
# The seconds of the authors' program (one core, Keras 2.1.2 on Theano, scaled up from a few epochs)
# and of release 0.1.0 (two cores), recorded within one hour on one AMD EPYC (Zen 5).
AUTHORS_AND_RELEASE = {"landsat": (138, 17.3), "letter": (541, 20.7), "usps": (1590, 268)}


class Row(NamedTuple):
    estimator: str
    tables: list[str]
    target: float
    parameters: dict[str, object] = {}  # noqa: RUF012 (never changed)
    repeats: int = 1


ROWS = {
    "lesson": Row("MSAEClust", ["200x4"], 2, repeats=3),
    "narrow": Row("MSAEClust", ["landsat", "letter"], 1.5),
    "usps": Row("MSAEClust", ["usps"], 1.2),
    "classtering": Row("Classtering", ["spambase", "usps", "letter"], 1.8),
    "authors-search": Row("Classtering", ["landsat"], 3, {"search": "authors"}),
}

FIT = """
import importlib, json, pathlib, sys, time
import numpy as np, psutil
code, name, parameters = sys.argv[1:]
package = importlib.import_module(name.lower())
assert pathlib.Path(package.__file__).is_relative_to(code), package.__file__
model = getattr(package, name)(**json.loads(parameters))
X, y = np.load("X.npy"), np.load("y.npy")
start, cpu_start = time.perf_counter(), time.process_time()
model.fit(X, y)
seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
family = [psutil.Process(), *psutil.Process().children(recursive=True)]
cpu += sum(sum(process.cpu_times()[:2]) for process in family[1:])
memory = [process.memory_full_info() for process in family]
gb = sum(getattr(info, "pss", info.uss) for info in memory) / 1e9
print(json.dumps({"seconds": seconds, "cpu_seconds": cpu, "gb_at_end": gb}))
np.save("labels.npy", model.labels_)
"""


def unpack_release(folder):
    archive = subprocess.check_output(["git", "archive", RELEASE, *PACKAGES], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder)
    return folder


def write_table(name, folder):
    if name == "200x4":
        X, truth = make_blobs(200, 4, centers=3, cluster_std=3, random_state=1)
    else:
        X, truth = load_dataset(name)
    truth = np.unique(truth, return_inverse=True)[1]
    np.save(folder / "X.npy", X.astype(float))
    np.save(folder / "y.npy", draw_labels(truth, 10, 0))


def fit(code, estimator, parameters, folder):
    """The figures of one fit in a new process, by the packages in the folder `code`."""
    command = [sys.executable, "-c", FIT, str(code), estimator, json.dumps(parameters)]
    free = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    printed = subprocess.check_output(command, cwd=folder, env=free | {"PYTHONPATH": str(code)})
    return json.loads(printed.splitlines()[-1])


def fit_scaled_up(code, estimator, parameters, folder):
    short, long = (fit(code, estimator, parameters | {"epochs": n}, folder) for n in FEW_EPOCHS)
    stretch = (EPOCHS - FEW_EPOCHS[0]) / (FEW_EPOCHS[1] - FEW_EPOCHS[0])
    times = ("seconds", "cpu_seconds")
    return long | {key: short[key] + stretch * (long[key] - short[key]) for key in times}


def measure(row, table, sides, folder, scaled_up):
    write_table(table, folder)
    runs, labels = {side: [] for side in sides}, {}
    for _ in range(row.repeats):
        for side, code in sides.items():
            run = fit_scaled_up if scaled_up else fit
            runs[side].append(run(code, row.estimator, row.parameters, folder))
            labels[side] = np.load(folder / "labels.npy")
    found = {
        side: {key: round(statistics.median(run[key] for run in own), 2) for key in own[0]}
        for side, own in runs.items()
    }
    ratio = found["release"]["seconds"] / found["now"]["seconds"]
    found |= {"ratio": round(ratio, 2), "target": row.target, "scaled_up": scaled_up}
    found["adjusted_rand"] = round(adjusted_rand_score(*labels.values()), 3)
    if row.estimator == "MSAEClust" and table in AUTHORS_AND_RELEASE:
        authors, release = AUTHORS_AND_RELEASE[table]
        found["ratio_to_authors"] = round(authors / release * ratio, 1)
    return found


def describe_machine():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    libraries = {name: version(name) for name in ("keras", "tensorflow", "scikit-learn", "numpy")}
    processor = next(names, platform.processor())
    return {"processor": processor, "python": platform.python_version()} | libraries


def markdown(results):
    def cells(name, found):
        return [
            name + (", scaled up" if found["scaled_up"] else ""),
            *(f"{found[side]['seconds']:.1f} s" for side in ("release", "now")),
            f"{found['ratio']:.2f}x",
            f"{found['ratio_to_authors']:.0f}x" if "ratio_to_authors" in found else "",
            f"{found['now']['gb_at_end']:.1f} GB",
        ]

    header = ["Fit", "0.1.0", "Now", "Ratio", "Over the authors' program", "Memory at the end"]
    table = markdown_table(header, (cells(*item) for item in results["fits"].items()))
    processor, *versions = results["machine"].items()
    return f"{table}\n\nTwo cores: {processor[1]}; {', '.join(map(' '.join, versions))}."


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", choices=ROWS, help="by default, all")
    parser.add_argument("--whole", action="store_true", help="train on USPS for all 200 epochs")
    parser.add_argument("--results", type=Path, default=RESULTS, help="keeps its other rows")
    options = parser.parse_args()
    if hasattr(psutil.Process, "cpu_affinity"):
        psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[:2])

    fits = json.loads(options.results.read_text())["fits"] if options.results.exists() else {}
    results = {"machine": describe_machine(), "fits": fits}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        sides = {"release": unpack_release(folder / "release"), "now": ROOT}
        for code in sides.values():  # as an installation does
            for package in PACKAGES:
                compileall.compile_dir(code / package, quiet=1)
        # Neither side should be the one that reads the libraries from the disk.
        subprocess.run([sys.executable, "-c", "import keras"], check=True, capture_output=True)
        for key in options.rows or ROWS:
            row, scaled_up = ROWS[key], key == "usps" and not options.whole
            for table in row.tables:
                given = ", ".join(f'{name}="{value}"' for name, value in row.parameters.items())
                name = f"`{row.estimator}({given})` on {table}"
                fits[name] = measure(row, table, sides, folder, scaled_up)
                print(name, fits[name], flush=True)
                options.results.write_text(json.dumps(results, indent=1) + "\n")
                if options.results == RESULTS:
                    publish("against release", markdown(results))
    print(f"\n{markdown(results)}")


if __name__ == "__main__":
    main()
