"""Accuracy with the defaults, against what the authors' program scored on the same rows."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from classtering import Classtering

CASES = [("atom", 20), ("iris", 5), ("wine", 5), ("chainlink", 20), ("ring", 20)]
CASES += [(name, labels) for name in ("cake", "gauss") for labels in (2, 20, 200)]


@pytest.fixture(scope="module")
def folder(reference_folder):
    return reference_folder / "classtering"


def accuracy(folder, name, labels, draw, swap=False):
    if name == "digits":
        X, truth = load_digits(return_X_y=True)
    else:
        table = pd.read_csv(folder / "data" / f"{name}.csv")
        X, truth = table.drop(columns="label"), table["label"].to_numpy()
    truth = 1 - truth if swap else truth
    rows = json.loads((folder / "labelled_rows.json").read_text())[name][str(labels)][draw]
    y = np.full(len(truth), -1)
    y[rows] = truth[rows]
    return np.mean((Classtering().fit(X, y).transduction_ == truth)[y < 0])


@pytest.mark.parametrize(("name", "labels"), CASES)
def test_as_accurate_as_the_authors_program(folder, name, labels):
    theirs = pd.read_csv(folder / "baseline_results.csv").query(
        "method == 'reference' and status == 'ok' and dataset == @name "
        "and labels_per_class == @labels"
    )
    ours = np.mean([accuracy(folder, name, labels, draw) for draw in theirs["draw"]])
    assert ours >= theirs["accuracy"].mean() - 0.02


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("name", ["chainlink", "ring"])
def test_two_labels_a_class_are_enough(folder, name, swap):
    assert min(accuracy(folder, name, 2, draw, swap) for draw in range(5)) >= 0.99


def test_digits(folder):
    assert np.mean([accuracy(folder, "digits", 10, draw) for draw in range(2)]) >= 0.93
