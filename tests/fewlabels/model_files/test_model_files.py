"""Saved models, through `predict` and through Python."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.exceptions import NotFittedError

from fewlabels import Committee
from fewlabels.errors import InputError
from fewlabels.model_files import archive as model_file
from fewlabels.tables.read import read_table


@pytest.fixture
def fitted(run, shop):
    """The results of a fit whose model is the file m."""
    return run.results("shop.csv", "--model m")


def rewrite(name, content):
    with zipfile.ZipFile("m") as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = content(members[name])
    with zipfile.ZipFile("m", "w") as archive:
        for member, data in members.items():
            archive.writestr(member, data)


def test_predict_matches_columns_by_name(run, shop, fitted):
    new = shop[["origin", "price", "weight"]].rename(columns=str.title).assign(extra="x")
    new[20:23].to_excel("new.xlsx", index=False)
    run("predict m new.xlsx -o new.csv")
    assert run.written("new.csv").values.tolist() == fitted[20:23].values.tolist()


def test_predict_takes_an_unseen_category_and_names_a_missing_column(run, shop, fitted):
    shop[:3].assign(origin="Lima").to_csv("new.csv", index=False)
    assert "not seen 'Lima'" in run("predict m new.csv -o out.csv")
    assert pd.read_csv("out.csv").predicted_class.tolist() == ["apple", "pêche", "plum"]
    shop.drop(columns="price").to_csv("new.csv", index=False)
    assert "no column 'price'" in run.error("predict m new.csv -o out.csv")
    assert "also an input" in run.error("predict m new.csv -o m")


def test_python_reads_and_writes_the_commands_file(nearest_mean, shop, fitted):
    model = nearest_mean.NearestMean.load("m")
    for table in ("shop.csv", shop):
        results = model.predict_table(table).round(4).drop(columns="flag")
        pd.testing.assert_frame_equal(results[15:], fitted[15:], check_dtype=False)
    assert model.predict_table(shop[5:7]).index.tolist() == [5, 6]
    model.save("again")
    assert Path("again").read_bytes() == Path("m").read_bytes()


@pytest.mark.parametrize(
    ("classes", "nothing", "option"),
    [([0, 1], -1, ""), (["a", "b"], "unknown", ""), ([-1, 1], 0, "--unlabelled 0")],
)
def test_a_commands_model_scores_its_own_labels(run, nearest_mean, classes, nothing, option):
    table = pd.DataFrame({"x": [0.5, 9.5] * 5, "y": [*classes, *[nothing] * 8]})
    table.to_csv("t.csv", index=False)
    run(f"fit t.csv --label y -o out.csv --model m {option}")
    assert nearest_mean.NearestMean.load("m").score(table[["x"]], table.y) == 1


def test_an_older_commands_model_does_not_count_minus_one(nearest_mean, shop, fitted):
    rewrite("model.json", lambda text: text.replace(b'"auto"', b"null"))
    model = nearest_mean.NearestMean.load("m")
    X = model.recipe_.apply(read_table(shop)).X
    assert model.score(X, shop.kind.replace("", "-1")) == 1


def test_a_new_fit_drops_the_old_preprocessing(nearest_mean, fitted):
    nearest_mean.NearestMean.load("m").fit([[0], [1]], ["a", "b"]).save("m")
    assert not hasattr(nearest_mean.NearestMean.load("m"), "recipe_")


@pytest.mark.parametrize("holder", [pd.DataFrame, np.array])
def test_the_command_reads_pythons_file(run, nearest_mean, shop, holder):
    X = shop[["weight", "price"]].dropna()
    model = nearest_mean.NearestMean(random_state=np.int64(3)).fit(holder(X), shop.kind[X.index])
    model.save("m")
    assert type(model).load("m").get_params() == model.get_params()
    X.to_csv("new.csv", index=False)
    run("predict m new.csv -o out.csv")
    assert pd.read_csv("out.csv").predicted_class.tolist() == list(model.predict_class(holder(X)))
    cause = "row 22" if holder is pd.DataFrame else "2 columns without names"
    assert cause in run.error("predict m shop.csv -o out.csv")


@pytest.mark.parametrize("classes", ["committee", "method"])
def test_a_committee_is_saved_and_loaded(nearest_mean, shop, classes):
    X = shop[["weight", "price"]].dropna()
    model = Committee(nearest_mean.NearestMean(), classes=classes).fit(X, shop.kind[X.index])
    model.save("m")
    loaded, new = Committee.load("m"), pd.concat([X + 0.3, X * 9])
    pd.testing.assert_frame_equal(loaded.predict_table(new), model.predict_table(new))
    assert (loaded.classes, loaded.weights_) == (classes, model.weights_)
    assert loaded.expected_accuracy_ == model.expected_accuracy_
    model.method_.save("m")
    with pytest.raises(InputError, match="holds no committee"):
        Committee.load("m")


def test_a_file_holds_no_row_of_the_table(nearest_mean, tmp_path):
    X, y = np.random.default_rng(0).normal(size=(200, 4)), np.r_[np.arange(20) % 2, [-1] * 180]
    model = Committee(nearest_mean.NearestMean()).fit(X, y)
    model.save(tmp_path / "m")
    view, arrays = model.panel_.space.view(X), model_file.read_model(tmp_path / "m").arrays
    ours = {name: a for name, a in arrays.items() if name.startswith("committee/")}
    assert not any(200 in a.shape or 20 in a.shape for a in ours.values())
    vectors = [v for a in ours.values() if a.ndim for v in (a, a.T) if v.shape[-1] == 4]
    for rows in (X, view.columns, view.position):
        assert cdist(rows, np.vstack(vectors)).min() > 0.01


def test_a_committee_whose_arrays_do_not_fit_is_refused(run, fitted):
    short = io.BytesIO()
    np.save(short, np.zeros((1, 3)))
    rewrite("committee/vote/voices/logistic.npy", lambda _: short.getvalue())
    assert "damaged" in run.error("predict m shop.csv -o out.csv")


def test_a_parameter_that_is_an_object_is_only_described(nearest_mean, tmp_path):
    model = nearest_mean.NearestMean(random_state=np.random.RandomState(0))
    with pytest.raises(NotFittedError):
        model.save(tmp_path / "m")
    model.fit([[0], [1]]).save(tmp_path / "m")
    header = model_file.read_model(tmp_path / "m", "NearestMean").header
    assert header["described_parameters"]["random_state"].startswith("RandomState")


def test_a_cut_or_foreign_file_is_refused(run, shop, fitted):
    whole = Path("m").read_bytes()
    shop.to_excel("shop.xlsx")
    flipped = whole[:200] + b"#" + whole[201:]
    for content in (b"", whole[:-30], flipped, Path("shop.xlsx").read_bytes(), b"\x80\x04N."):
        Path("m").write_bytes(content)
        assert "not a model file" in run.error("predict m shop.csv -o out.csv")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "format version 3"),
        ({"method": "Other"}, "'Other', not of NearestMean"),
        ({"format": "other"}, "not a model file"),
        ({"recipe": {"columns": 3}}, "damaged"),
        ({"parameters": {"unknown": 1}}, "damaged"),
    ],
)
def test_a_header_that_does_not_fit(run, fitted, change, cause):
    rewrite("model.json", lambda text: json.dumps(json.loads(text) | change))
    assert cause in run.error("predict m shop.csv -o out.csv")


def test_opening_a_file_runs_no_code(run, fitted):
    class Trap:
        def __reduce__(self):
            return open, ("sprung", "w")

    pickled = io.BytesIO()
    np.save(pickled, np.array([Trap()]))
    rewrite("state/means.npy", lambda _: pickled.getvalue())
    assert "not a model file" in run.error("predict m shop.csv -o out.csv")
    assert not Path("sprung").exists()


def test_the_size_limit(run, fitted, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_MODEL_BYTES", 100)
    assert "over the limit of 100" in run.error("predict m shop.csv -o out.csv")
