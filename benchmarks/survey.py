"""Every estimator method and command verb, small and large: python benchmarks/survey.py [PART ...].

MSAEClust trains for one epoch here, so that what surrounds training shows. Its whole fits are in
against_release.py, and Classtering's growth is in classtering_speed.py.
Running one part keeps the stored rows of the others.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from page import publish
from sklearn.datasets import make_blobs

from classtering import Classtering
from fewlabels import Committee, TableEncoder
from fewlabels.experiments import compare, draw_labels
from fewlabels.experiments.markdown import markdown_table
from msaeclust import MSAEClust
from msaeclust.competitors import ITMLKMeans, MPCKMeans, PCKMeans, SeededKMeans

RESULTS = Path(__file__).with_name("results") / "survey.json"
SHAPES = [(200, 4, 2), (2_000, 800, 50), (20_000, 20, 10), (200_000, 20, 10)]
METHODS = [
    "predict",
    "predict_class",
    "assign",
    "predict_proba",
    "predict_flag",
    "transform",
    "score_samples",
]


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


def estimators(shapes, folder):
    models = [MSAEClust(epochs=1), Classtering(), Committee(Classtering())]
    models += [SeededKMeans(), PCKMeans(), MPCKMeans(), ITMLKMeans()]
    for model in models:
        model.fit(*table(100, 3, 2))  # start workers and load compiled loops
        for shape in shapes:
            X, y = table(*shape)
            row = {"fit": measure(model.fit, X, y)}
            row |= {m: measure(getattr(model, m), X) for m in METHODS if hasattr(model, m)}
            if hasattr(model, "save"):
                row["save"] = measure(model.save, folder / "m.model")
                row["load"] = measure(model.load, folder / "m.model")
            yield f"{type(model).__name__} {shape}", row


def tools(shapes, folder):
    for shape in shapes:
        X, y = table(*shape)
        frame = pd.DataFrame(X).add_prefix("x").assign(kind=np.array(list("abc"))[y % 3])
        encoder = TableEncoder()
        row = {name: measure(getattr(encoder, name), frame) for name in ("fit", "transform")}
        yield f"TableEncoder {shape}", row
    for n_rows, n_columns, n_classes in shapes[::2]:
        data = {"blobs": make_blobs(n_rows, n_columns, centers=n_classes, random_state=1)}
        trial = partial(compare, {"seeded": SeededKMeans()}, data, labels_per_class=[5], draws=5)
        yield f"compare {n_rows, n_columns, n_classes}", {"five draws": measure(trial)}


def table_verbs(shapes, folder):
    fit = "fit t.csv --label y -o o.csv --model m.model"
    for package, options in (("msaeclust", " --epochs 1"), ("classtering", "")):
        for shape in shapes[::2]:
            X, y = table(*shape)
            frame = pd.DataFrame(X).add_prefix("x").assign(y=np.where(y < 0, "", y.astype(str)))
            frame.to_csv(folder / "t.csv", index=False)
            lines = {
                "fit": fit + options,
                "fit, the method's classes": f"{fit} --classes method{options}",
                "fit with report": f"{fit} --report r.html{options}",
                "predict": "predict m.model t.csv -o p.csv",
                "check": f"check t.csv --label y{options}",
            }
            yield f"{package} {shape}", {k: command(package, v, folder) for k, v in lines.items()}


def other_verbs(shapes, folder):
    for package in ("msaeclust", "classtering"):
        command(package, f"conformance write {package}-port", folder)
        lines = (
            "--help",
            "demo",
            f"conformance write {package}-kit",
            f"conformance compare {package}-kit {package}-port",
            f"conformance starter {package}-starter",
            "reproduce --list",
            "reproduce --verify",
            "reproduce --redraw",
            "reproduce --preset quick --from-scratch",
        )
        yield package, {line: command(package, line, folder) for line in lines}


def command(package, line, folder):
    start = time.perf_counter()
    arguments = [sys.executable, "-m", package, *line.split()]
    subprocess.run(arguments, cwd=folder, check=True, capture_output=True)
    return round(time.perf_counter() - start, 2)


def markdown(results):
    def cell(figures):
        if isinstance(figures, list):
            return f"{figures[0]:.3g} s, {figures[1]:.0f} MB"
        return f"{figures:.3g} s" if figures else ""

    def table_of(title, calls, needed):
        rows = (
            [name, *(cell(row.get(call)) for call in calls)]
            for name, row in results.items()
            if needed(row)
        )
        return markdown_table([f"{title} (rows, columns, classes)", *calls], rows)

    methods, verbs = (
        ["fit", "predict", "transform", "load"],
        ["fit", "fit with report", "predict", "check"],
    )
    others = {p: [*results[p].items()] for p in ("msaeclust", "classtering")}
    lines = (
        [f"`{line.partition(' msaeclust')[0]}`", cell(ours), cell(theirs)]
        for (line, ours), (_, theirs) in zip(*others.values(), strict=True)
    )
    return "\n\n".join(
        [
            table_of("Estimator", methods, lambda row: isinstance(row.get("fit"), list)),
            table_of("Command", verbs, lambda row: "check" in row),
            markdown_table(["Verb", *others], lines),
        ]
    )


def main():
    parts = {"estimators": estimators, "tools": tools, "tables": table_verbs, "verbs": other_verbs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts, help="by default, all")
    parser.add_argument("--small", action="store_true", help="only the smallest shape")
    options = parser.parse_args()
    results = json.loads(RESULTS.read_text())
    with tempfile.TemporaryDirectory() as folder:
        for part in options.parts or parts:
            for name, row in parts[part](SHAPES[:1] if options.small else SHAPES, Path(folder)):
                results[name] = row
                print(name, row, flush=True)
    if not options.small:
        lines = (f" {json.dumps(name)}: {json.dumps(row)}" for name, row in results.items())
        RESULTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        publish("survey", markdown(results))


if __name__ == "__main__":
    main()
