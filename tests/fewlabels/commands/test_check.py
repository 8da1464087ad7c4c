"""The check verb: its trial and its advice."""

import numpy as np
import pytest

from fewlabels import Committee
from fewlabels.commands.advice import summarise
from fewlabels.commands.check import Trial, run_trial

RIVALS = ["k-means", "label spreading", "random forest", "chance"]


def test_check_scores_the_committee_beside_six_others(run, shop):
    table = run("check shop.csv --label kind --folds 2").split("folds:\n")[1].splitlines()[:7]
    names = ["committee", "NearestMean", "NearestMean without labels", *RIVALS]
    assert [line.split("  ")[1] for line in table] == names
    assert "100.0%  (100% to 100%)" in table[0]
    assert "33.3%" in table[-1]


def test_check_names_the_row_of_a_wrong_label(run, shop):
    shop["kind"] = ["apple", "pêche", "plum"] * 20
    shop.loc[30, "kind"] = "plum"
    shop.to_csv("shop.csv", index=False)
    assert "sure is wrong: 32." in run("check shop.csv --label kind --folds 2")


def test_hidden_labels_do_not_leak(nearest_mean):
    X, model = np.random.default_rng(0).random((200, 3)), Committee(nearest_mean.NearestMean())
    trial = run_trial(model, X, np.arange(200) % 2, 2, 0)
    assert all(0.35 < right.mean() < 0.65 for right in trial.correct.values())


@pytest.mark.parametrize(
    ("right", "advice"),
    [
        ((38, 38, 20, 25), ("committee beats chance:", "Keep fit's default", "labels helped M")),
        ((25, 25, 38, 38), ("committee beats chance:", "falls behind rival", "labels did harm")),
        ((22, 36, 35, 22), ("cannot show", "--classes method", "no clear difference")),
    ],
)
def test_advice_needs_more_than_chance(right, advice):
    rows, names = np.arange(40), ("committee", "M", "alone", "rival", "chance")
    correct = {name: rows < n for name, n in zip(names, (*right, 19), strict=True)}
    *_, chance, rivals, labels, confidence = summarise(
        Trial(rows, rows % 5, correct, 1 - rows / 40), rows
    )
    assert all(map(str.__contains__, (chance, rivals, labels), advice, strict=True))
    assert f"right 100% of the time, and the rest {(right[0] - 20) / 20:.0%}" in confidence
