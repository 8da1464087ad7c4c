"""Classtering beside the recorded results of the authors' program, on the same labelled rows.

    python benchmarks/classtering_reference.py [REFERENCE_FOLDER]

Their times were recorded once, in GNU Octave on one core, so this ratio is not taken side by side.
"""

import argparse
import json
import time
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from classtering import Classtering

HERE = Path(__file__).resolve().parent
CASE = ["dataset", "labels_per_class"]
# Each variant's parameters, and what to switch off inside the search.
VARIANTS = {
    "default": ({}, nullcontext()),
    "no spreading": ({"spread_labels": False}, nullcontext()),
    "no label test": ({}, patch("classtering.extensions.acceptance.label_errors", return_value=0)),
    "authors' search": ({"search": "authors", "spread_labels": False}, nullcontext()),
}
THEIR_FACTORS = {"gauss": 1, "iris": 3, "wine": 12}  # Elsewhere, one for each column.


def run(folder, recorded, variant):
    """One fit on the table and labelled rows of a recorded run."""
    table = pd.read_csv(folder / "data" / f"{recorded.dataset}.csv")
    X, truth = table.drop(columns="label").to_numpy(), table["label"].to_numpy()
    draws = json.loads((folder / "labelled_rows.json").read_text())
    rows = draws[recorded.dataset][str(recorded.labels_per_class)][recorded.draw]
    y = np.full(len(truth), -1)
    y[rows] = truth[rows]
    parameters, switch = VARIANTS[variant]
    model = Classtering(**parameters)
    if model.search == "authors":
        model.set_params(n_factors=THEIR_FACTORS.get(recorded.dataset))
    started = time.process_time()
    with switch:
        model.fit(X, y)
    return {
        "dataset": recorded.dataset,
        "labels_per_class": recorded.labels_per_class,
        "variant": variant,
        "speed_up": recorded.cpu_seconds / (time.process_time() - started),
        "accuracy": np.mean((model.transduction_ == truth)[y < 0]),
        "components": model.n_components_,
        "F": model.lower_bound_,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    default = HERE.parents[1] / "shared" / "reference" / "classtering"
    parser.add_argument("folder", nargs="?", type=Path, default=default)
    folder = parser.parse_args().folder
    if not folder.is_dir():
        parser.error(f"needs the recorded results of the authors' program in {folder}")

    recorded = pd.read_csv(folder / "baseline_results.csv")
    theirs = recorded.query("method == 'reference' and status == 'ok'")
    ours = pd.DataFrame(
        [run(folder, row, name) for name in VARIANTS for row in theirs.itertuples()]
    )
    peer = recorded.query("method == 'label_spreading_knn10_alpha099'").merge(
        theirs[[*CASE, "draw"]]
    )
    runs = pd.concat(
        [
            ours,
            theirs.rename(columns={"F_exact": "F"}).assign(variant="their program"),
            peer.assign(variant="label spreading"),
        ]
    )
    results = {"median_speed_up": ours.groupby("variant")["speed_up"].median().round(1).to_dict()}
    for measure in ("accuracy", "components", "F"):
        means = runs.pivot_table(measure, CASE, "variant", sort=False).round(3)
        means.index = [f"{name}/{labels}" for name, labels in means.index]
        means.loc["mean"] = means.mean().round(3)
        print(f"\nMean {measure}\n{means.to_string()}")
        results[measure] = means.to_dict("index")
    print("\nMedian speed-up in CPU seconds:", results["median_speed_up"])
    (HERE / "results" / "classtering_reference.json").write_text(
        json.dumps(results, indent=1) + "\n"
    )


if __name__ == "__main__":
    main()
