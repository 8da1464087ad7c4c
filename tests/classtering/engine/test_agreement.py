"""The fast engine computes what the literal one does."""

from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classtering import Classtering
from classtering.engine import FAST, hidden
from classtering.estimator.arrays import model_to_arrays
from classtering.experiments.synthetic import gauss
from classtering.sweeps import Settings, State, sweep
from classtering.updates import LITERAL
from fewlabels.experiments import draw_labels


def assert_same(fast, literal):
    theirs = model_to_arrays(literal.model) | asdict(literal.statistics)
    for name, array in (model_to_arrays(fast.model) | asdict(fast.statistics)).items():
        np.testing.assert_allclose(array, theirs[name], rtol=1e-6, atol=1e-8, err_msg=name)
    assert pytest.approx(literal.F, abs=1e-7) == fast.F


@given(st.data(), st.booleans(), st.booleans())
def test_the_engines_agree_sweep_by_sweep(problems, source, learn, isotropic):
    data, model = source.draw(problems)
    settings = Settings(noise_floor=0.01, isotropic=isotropic, learn_concentrations=learn)
    fast, literal = State.of(data, model, FAST), State.of(data, model, LITERAL)
    for _ in range(6):
        assert_same(fast, literal)
        fast = sweep(data, fast, replace(settings, engine=FAST))
        literal = sweep(data, literal, settings)


def test_blocks_of_rows_change_nothing(random_problem, monkeypatch):
    data, model = random_problem(0, n=50)
    monkeypatch.setattr(hidden, "BLOCK_ENTRIES", 1)
    monkeypatch.setattr(hidden, "MIN_BLOCK_ROWS", 7)
    assert_same(State.of(data, model, FAST), State.of(data, model, LITERAL))
    (whole,) = LITERAL.infer(data, model)
    for parts, array in zip(zip(*FAST.infer(data, model), strict=True), whole, strict=True):
        np.testing.assert_allclose(np.hstack(parts), array, atol=1e-12)


def test_the_literal_engine_runs_the_authors_whole_search_alone(monkeypatch):
    X, truth = gauss(150)
    y = draw_labels(truth, 3)
    fast = Classtering(search="authors").fit(X, y)
    expected = fast.predict_proba(X)
    monkeypatch.delattr(hidden, "project")
    literal = Classtering(search="authors", engine="literal").fit(X, y)
    for column in ("accepted", "n_components", "sweeps"):
        np.testing.assert_array_equal(literal.history_[column], fast.history_[column])
    np.testing.assert_allclose(literal.history_["F"], fast.history_["F"], atol=1e-6)
    np.testing.assert_allclose(literal.predict_proba(X), expected, atol=1e-6)


def test_our_search_finds_the_same_groups_without_its_shortcuts(monkeypatch):
    X, truth = gauss(300)
    y = draw_labels(truth, 10)
    fast = Classtering().fit(X, y)
    monkeypatch.delattr("classtering.extensions.shortcuts.realign_factors")
    literal = Classtering(engine="literal").fit(X, y)
    assert literal.n_components_ == fast.n_components_
    assert np.mean(literal.transduction_ == fast.transduction_) > 0.98
