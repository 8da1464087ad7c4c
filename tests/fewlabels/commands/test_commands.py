"""The verbs, and the limits that they hold."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fewlabels import limits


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


def test_the_summary_gives_the_accuracy_and_the_voices(run, shop):
    said = run("fit shop.csv --label kind -o out.csv")
    assert re.search(r"Expected accuracy: \d+% \(\d+% to \d+%\)\. Voices: .*forest \d+%", said)
    queue = pd.read_csv("out.csv").label_next
    assert queue[:15].isna().all()
    assert sorted(queue[15:]) == list(range(1, 46))


def test_the_methods_own_classes(run, nearest_mean):
    table = pd.DataFrame({"x": [1, 1, 9, 2, 7], "y": ["a", "b", "c", None, None]})
    table.to_csv("t.csv", index=False)
    said = run("fit t.csv --label y -o o.csv --classes method --report r.html")
    assert "No cluster took the class 'b'" in said
    own, written = nearest_mean.NearestMean().fit(table[["x"]], table.y), pd.read_csv("o.csv")
    assert written.predicted_class.tolist() == own.transduction_.tolist()
    np.testing.assert_allclose(written.confidence[3:], own.confidence_[3:], atol=1e-4)


def test_predict_flags_rows_in_other_units(run, shop):
    run("fit shop.csv --label kind -o out.csv --model m")
    shop.assign(price=10 * shop.price).to_csv("new.csv", index=False)
    assert "Flagged 60 rows: far from the fitted data." in run("predict m new.csv -o out.csv")
    assert pd.read_csv("out.csv").confidence.max() < 0.4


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
