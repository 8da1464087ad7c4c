"""Both engines against `oracle_training.json`: Algorithm 1 on Keras 2.1.2 and Theano 1.0.1."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from msaeclust.engine.stacks import one_stack
from msaeclust.engine.workers import train_members
from msaeclust.member import LAYERS, Member, Settings, Shape
from msaeclust.multiresolution import draw_members, extract_embedding

ORACLE = json.loads(Path(__file__).with_name("oracle_training.json").read_text())
X, LABELS = np.array(ORACLE["X"]), np.array(ORACLE["labels"])


def weights_of(layers):
    return [np.float32(layers[name][part]) for name in LAYERS for part in ("kernel", "bias")]


def oracle_member(epochs):
    orders = zip(ORACLE["order_all"][:epochs], ORACLE["order_labelled"], strict=False)
    orders = [(np.array(everyone), np.array(labelled)) for everyone, labelled in orders]
    return Member(weights_of(ORACLE["initial_weights"]), LABELS, orders)


def assert_same_training(ours, theirs):
    for one, other in zip(ours, theirs, strict=True):
        for array, expected in zip(one.weights, other.weights, strict=True):
            assert_allclose(array, expected, atol=1e-5)
        assert_allclose(one.loss_all, other.loss_all, atol=1e-5)
        assert_allclose(one.loss_labelled, other.loss_labelled, atol=1e-5)


@pytest.mark.parametrize("engine", ["compiled", "fit"])
@pytest.mark.parametrize("name", ORACLE["cases"])
@pytest.mark.parametrize("backend", ["tensorflow", "jax"])
def test_engine_follows_the_2018_trajectory(backend, name, engine, monkeypatch):
    monkeypatch.setenv("KERAS_BACKEND", backend)
    case = ORACLE["cases"][name]
    for epochs in (1, 20):
        settings = Settings(
            epochs,
            decay=case["decay"],
            classification_weight=case["lambda"],
            reconstruction=case["reduction"],
        )
        (trained,) = train_members(X, [oracle_member(epochs)], settings, engine)
        expected = weights_of(case["weights_after"][str(epochs)])
        for array, reference in zip(trained.weights, expected, strict=True):
            assert_allclose(array, reference, atol=1e-5, rtol=0)
    assert_allclose(extract_embedding(trained.weights, X), case["embedding"], atol=1e-5, rtol=0)
    assert_allclose(trained.loss_all, case["loss_all"], atol=1e-5, rtol=0)
    assert_allclose(trained.loss_labelled, case["loss_labelled"], atol=1e-5, rtol=0)


def test_keras_3_epsilon_leaves_the_trajectory():
    (trained,) = train_members(X, [oracle_member(20)], Settings(20, epsilon_in_root=True))
    expected = weights_of(ORACLE["cases"]["paper"]["weights_after"]["20"])
    assert max(abs(a - b).max() for a, b in zip(trained.weights, expected, strict=True)) > 1e-3


@pytest.mark.parametrize("labels", [LABELS, np.full_like(LABELS, -1)], ids=["labels", "none"])
def test_engines_agree_on_an_ensemble_of_different_widths(labels):
    settings = Settings(3, batch_size=5, supervised_batch_size=50, classification_weight=0.3)
    members = draw_members(8, labels, 3, settings.epochs, 1, widths=[(4, 3), (19, 9), (7, 2)])
    compiled = train_members(X, members, settings, "compiled")
    assert [Shape.of(one.weights)[1:3] for one in compiled] == [(4, 3), (19, 9), (7, 2)]
    assert_same_training(compiled, train_members(X, members, settings, "fit"))


def test_members_of_different_label_draws_train_in_one_stack_as_they_do_alone():
    from msaeclust.engine.compiled import train_stack

    settings = Settings(3)
    draws = [draw_members(8, np.roll(LABELS, seed), 3, 3, seed) for seed in range(2)]
    members = [member for draw in draws for member in draw]
    shape = one_stack([Shape.of(member.weights) for member in members]).shape
    apart = [one for draw in draws for one in train_members(X, draw, settings)]
    assert_same_training(train_stack(X, members, shape, settings), apart)
