"""What the shared code promises, with the real methods behind it."""

import gc
import pickle
import random
import subprocess
import sys
import tracemalloc
from pathlib import Path
from pkgutil import resolve_name

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fewlabels.model_files.archive import VERSION

SAMPLES = Path(__file__).parents[1] / "model_files"
QUICK = {
    "msaeclust": {"ensemble_size": 2, "epochs": 40, "learning_rate": 0.01, "n_jobs": 1},
    "classtering": {"n_components": 3},
}


@pytest.fixture(params=QUICK)
def package(request):
    return request.param


@pytest.fixture
def method(package):
    return resolve_name(f"{package}.cli:METHOD")


@pytest.fixture
def model(package, method):
    return resolve_name(method.estimator)(**QUICK[package])


@pytest.fixture
def command(shell, package):
    return shell(resolve_name(f"{package}.cli:main"))


def blobs(n, spread):
    """Three groups, in which one row in five is labelled."""
    X, truth = make_blobs(n, centers=4 * np.eye(3, 16), cluster_std=spread, random_state=0)
    return X, np.where(np.arange(n) % 5 == 0, truth, -1), truth


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_options_are_the_estimators_parameters(method):
    defaults = resolve_name(method.estimator)().get_params()
    for name in ("unlabelled", "progress", "random_state", "widths", "clusterer"):
        defaults.pop(name, None)
    assert {option.name: option.default for option in method.parameters} == defaults


def test_every_named_part_exists(command, method):
    assert callable(resolve_name(method.demo))
    for verb in method.verbs:
        assert "Usage" in command(f"{verb} --help")


def test_help_and_input_errors_load_nothing_slow(package, shop):
    python(f"""
import sys
from {package}.cli import main
from click.testing import CliRunner
def loaded_by(line, status):
    assert CliRunner().invoke(main, line.split()).exit_code == status
    return {{"numpy", "sklearn", "keras", "tensorflow"}} & set(sys.modules)
assert loaded_by("--help", 0) == loaded_by("fit --help", 0) == set()
assert loaded_by("fit shop.csv --label absent -o out.csv", 1) == {{"numpy"}}
assert loaded_by("predict shop.csv shop.csv -o out.csv", 1) == {{"numpy"}}
""")


def test_from_a_table_to_predictions(command, package, shop):
    options = " ".join(f"--{k.replace('_', '-')} {v}" for k, v in QUICK[package].items())
    fitted = command.results("shop.csv", f"--model m --report r.html {options}")
    assert fitted.predicted_class.tolist() == ["apple", "pêche", "plum"] * 20
    assert "<polyline" in Path("r.html").read_text()
    shop.iloc[15:, ::-1].drop(columns="kind").to_csv("new.csv", index=False, sep=";", decimal=",")
    command("predict m new.csv -o out.csv")
    predicted = command.written("out.csv")
    pd.testing.assert_frame_equal(predicted, fitted[15:].reset_index(drop=True), atol=2e-4)


def test_a_bad_parameter_is_one_line(command, package, shop):
    option = {"msaeclust": "--learning-rate", "classtering": "--noise-floor"}[package]
    assert "not 0" in command.error(f"fit shop.csv -o out.csv {option} 0")


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_files_of_every_format_version_predict_as_they_did(command, package, version):
    stem = SAMPLES / f"{package}-v{version}"
    command(f"predict {stem}.model {SAMPLES / 'fruit.csv'} -o out.csv")
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), pd.read_csv(f"{stem}.csv"), atol=2e-4)


def test_confidence_and_a_saved_pipeline(model, tmp_path):
    X, y, truth = blobs(900, spread=2)
    pipeline = make_pipeline(StandardScaler(), model).fit(X[:300], y[:300])
    found = model.assign(pipeline[0].transform(X[300:]))
    by_confidence = (found.class_code == truth[300:])[np.argsort(found.confidence)]
    low, middle, high = by_confidence.reshape(3, -1).mean(axis=1)
    assert low < middle < high
    assert high > 0.9

    joblib.dump((pipeline, X), tmp_path / "saved")
    code = f"import joblib; p, X = joblib.load({str(tmp_path / 'saved')!r})"
    assert python(f"{code}; print(p.predict(X).tolist())") == f"{pipeline.predict(X).tolist()}\n"


def test_a_search_with_most_rows_unlabelled(model):
    X, y, _ = blobs(90, spread=0.5)
    search = GridSearchCV(model, {"random_state": [0, 1]}, cv=2, refit=False, error_score="raise")
    assert search.fit(X, y).best_score_ > 0.9


def test_thirty_fits_hold_no_memory_and_leave_random_state_alone(model):
    X, y, _ = blobs(30, spread=0.5)

    def states():
        return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002

    def held_after(n_fits):
        for _ in range(n_fits):
            clone(model).fit(X, y)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    before = states()
    held_after(26)
    tracemalloc.start()
    try:
        early, late = held_after(1), held_after(3)
    finally:
        tracemalloc.stop()
    assert late - early < 50_000
    assert states() == before
