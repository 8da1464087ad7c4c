"""The verbs, and the limits that they hold."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fewlabels import limits
from fewlabels.commands.check import Trial, deal_folds, run_trial, summarise


def test_help_lists_further_verbs_without_loading_them(run):
    assert "absent" in run("--help")
    assert "A toy." in run("again --help")


def test_demo(run):
    run("demo --seed 4")
    assert Path("nearestmean-demo.png").read_text() == "seed 4"
    assert "no folder" in run.error("demo -o absent/demo.png")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit absent.csv -o out.csv", "does not exist"),
        ("fit shop.csv", "--output"),
        ("fit shop.csv -o out.csv --seconds -1", "seconds must not be negative"),
        ("fit shop.csv -o out.csv --seed -1", "--seed"),
        ("fit shop.csv -o out.csv --separator ab", "one character"),
        ("fit shop.csv -o out.csv --header-row 999", "no row 999"),
        ("fit shop.csv -o out.csv --header-row 1 --no-header", "not both"),
        ("check shop.csv --label id", "two classes with two or more labels"),
        ("fitt", "No such command"),
    ],
)
def test_an_error_is_one_line(run, shop, line, cause):
    assert cause in run.error(line)


def test_a_bug_keeps_its_traceback(run, shop, nearest_mean, monkeypatch):
    monkeypatch.setattr(nearest_mean, "softmax", lambda *_, **__: int("bug"))
    with pytest.raises(ValueError, match="bug"):
        run("fit shop.csv --label kind -o out.csv")


def test_what_scikit_learn_refuses_is_one_line(run, shop, nearest_mean, monkeypatch):
    fit = nearest_mean.NearestMean.fit
    monkeypatch.setattr(nearest_mean.NearestMean, "fit", lambda m, X, y: fit(m, X * np.nan, y))
    assert "contains NaN" in run.error("fit shop.csv --label kind -o out.csv")


def test_only_a_long_fit_is_announced(run, shop):
    assert "should take" not in run("fit shop.csv -o out.csv --seconds 2")
    assert "about 40 seconds" in run("fit shop.csv -o out.csv --seconds 43")
    assert "about 5 minutes" in run("fit shop.csv -o out.csv --seconds 290")


@pytest.mark.parametrize("label", ["", "--label kind"])
def test_without_labels_rows_get_no_class(run, shop, label):
    shop.assign(kind="").to_csv("t.csv", index=False)
    run(f"fit t.csv {label} -o fit.csv --model m --report r.html")
    run("predict m t.csv -o new.xlsx")
    for results in (pd.read_csv("fit.csv"), pd.read_excel("new.xlsx", engine="openpyxl")):
        assert results.cluster.nunique() == 2
        assert results[["predicted_class", "confidence"]].isna().all(axis=None)


def test_a_class_that_no_cluster_took_is_named(run):
    Path("t.csv").write_text("x,y\n1,a\n1,b\n9,c\n")
    assert "No cluster took the class 'b'" in run("fit t.csv --label y -o o.csv --report r.html")
    assert "No cluster took the class b." in Path("r.html").read_text()


def test_too_few_clusters_are_said_once(run, shop):
    said = run("fit shop.csv --label kind -o out.csv --n-components 9")
    assert said.count("Found 4 clusters, fewer than the 9 that were asked for.") == 1


def test_limits(run):
    many = np.arange(limits.MAX_CLASSES + 1)
    pd.DataFrame({"x": many / 7, "y": many}).to_csv("classes.csv")
    assert "1,001 classes" in run.error("fit classes.csv --label y -o out.csv")
    Path("rows.csv").write_text("x,y\n" + "1,a\n" * (limits.MAX_ROWS + 1))
    assert "2,000,001 rows" in run.error("fit rows.csv --label y -o out.csv")
    pd.DataFrame({"x": range(limits.MAX_FEATURES + 1)}).to_parquet("wide.parquet")
    assert "20,001 encoded columns" in run.error("fit wide.parquet --categorical x -o out.csv")
    np.save("long.npy", np.zeros((2**20, 1), dtype=np.int8))
    assert "Excel's limit" in run.error("fit long.npy -o out.xlsx")


def test_check_scores_the_method_beside_four_others(run, shop):
    table = run("check shop.csv --label kind").split("folds:\n")[1].splitlines()[:5]
    names = ["NearestMean", "NearestMean without labels", "k-means", "label spreading"]
    assert [line.split("  ")[1] for line in table] == [*names, "random forest"]
    assert "100.0%  (100% to 100%)" in table[0]


def test_no_fold_hides_a_whole_class():
    codes = np.array([0, 1, 1, 2, 2, 2, 2, 2, 2, -1])
    fold = deal_folds(codes, 3, seed=0)
    assert (fold >= 0).tolist() == [False, *[True] * 8, False]
    assert all(set(codes[fold != number]) == {-1, 0, 1, 2} for number in range(3))


def test_hidden_labels_do_not_leak(nearest_mean):
    rng = np.random.default_rng(0)
    trial = run_trial(nearest_mean.NearestMean(), rng.random((200, 3)), np.arange(200) % 2, 2, 0)
    assert all(0.35 < right.mean() < 0.65 for right in trial.correct.values())


@pytest.mark.parametrize(
    ("right", "verdicts"),
    [
        ((38, 20, 25), ("labels helped", "M suits this table")),
        ((25, 38, 38), ("labels did harm", "Use rival")),
        ((38, 36, 39), ("no clear difference", "cannot tell M from rival")),
    ],
)
def test_a_verdict_needs_more_than_chance(right, verdicts):
    rows = np.arange(40)
    correct = {name: rows < n for name, n in zip(("M", "alone", "rival"), right, strict=True)}
    *_, labels, method, confidence = summarise(Trial(rows % 5, correct, 1 - rows / 40))
    assert verdicts[0] in labels
    assert verdicts[1] in method
    assert f"right 100% of the time, and the rest {(right[0] - 20) / 20:.0%}" in confidence
