"""Both engines against `oracle_training.json`: Algorithm 1 on Keras 2.1.2 and Theano 1.0.1."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from msaeclust.engine.environment import worker_environment
from msaeclust.engine.processes import POOL
from msaeclust.engine.stacks import gpu_stacks
from msaeclust.engine.workers import train_members
from msaeclust.layers import Architecture, Widths
from msaeclust.member import Member, Settings, new_member
from msaeclust.multiresolution import extract_embedding, multiresolution_strategy

ORACLE = json.loads(Path(__file__).with_name("oracle_training.json").read_text())
X, LABELS = np.array(ORACLE["X"]), np.array(ORACLE["labels"])
ARCHITECTURE = Architecture(8, Widths([6, 3]), 3)


def weights_of(layers):
    names = [layer.name for layer in ARCHITECTURE.layers()]
    return [np.float32(layers[name][part]) for name in names for part in ("kernel", "bias")]


def oracle_member(epochs):
    orders = zip(ORACLE["order_all"][:epochs], ORACLE["order_labelled"], strict=False)
    orders = [(np.array(everyone), np.array(labelled)) for everyone, labelled in orders]
    return Member(ARCHITECTURE, weights_of(ORACLE["initial_weights"]), LABELS, orders)


def literal_in_a_worker(X, members, settings):
    """A process has one backend, and a worker has the one that KERAS_BACKEND now names."""
    from msaeclust.training import train_in_turn

    with POOL.borrow(1, worker_environment(X.shape[1])) as (worker,):
        return worker.call(train_in_turn, X, members, settings)


def assert_same_training(ours, theirs):
    for one, other in zip(ours, theirs, strict=True):
        assert one.network.architecture == other.network.architecture
        for array, expected in zip(one.network.weights, other.network.weights, strict=True):
            assert_allclose(array, expected, atol=1e-5)
        assert_allclose(one.loss_all, other.loss_all, atol=1e-5)
        assert_allclose(one.loss_labelled, other.loss_labelled, atol=1e-5)


@pytest.mark.parametrize("engine", [train_members, literal_in_a_worker], ids=["compiled", "fit"])
@pytest.mark.parametrize("name", ORACLE["cases"])
@pytest.mark.parametrize("backend", ["tensorflow", "jax"])
def test_engine_follows_the_2018_trajectory(backend, name, engine, monkeypatch):
    import msaeclust.training  # noqa: F401 (this process keeps its own backend)

    monkeypatch.setenv("KERAS_BACKEND", backend)
    case = ORACLE["cases"][name]
    for epochs in (1, 20):
        settings = Settings(
            epochs,
            decay=case["decay"],
            classification_weight=case["lambda"],
            reconstruction=case["reduction"],
        )
        (trained,) = engine(X, [oracle_member(epochs)], settings)
        expected = weights_of(case["weights_after"][str(epochs)])
        for array, reference in zip(trained.network.weights, expected, strict=True):
            assert_allclose(array, reference, atol=1e-5, rtol=0)
    assert_allclose(extract_embedding(trained.network, X), case["embedding"], atol=1e-5, rtol=0)
    assert_allclose(trained.loss_all, case["loss_all"], atol=1e-5, rtol=0)
    assert_allclose(trained.loss_labelled, case["loss_labelled"], atol=1e-5, rtol=0)


def test_keras_3_epsilon_leaves_the_trajectory():
    ((network, _, _),) = train_members(X, [oracle_member(20)], Settings(20, epsilon_in_root=True))
    expected = weights_of(ORACLE["cases"]["paper"]["weights_after"]["20"])
    assert max(abs(a - b).max() for a, b in zip(network.weights, expected, strict=True)) > 1e-3


@pytest.mark.parametrize(
    ("labels", "activation", "widths"),
    [
        (LABELS, "relu", [(4, 3), (19, 9), (7, 2)]),
        (np.full_like(LABELS, -1), "relu", [(4, 3), (19, 9)]),
        (LABELS, "tanh", [(7, 5, 3), (9, 4, 2), (3,)]),
        (LABELS, "sigmoid", [(4, 3), (7, 2)]),
    ],
    ids=["the paper's", "no labels", "tanh at two depths", "sigmoid"],
)
def test_engines_agree_on_an_ensemble_of_different_widths(labels, activation, widths):
    settings = Settings(3, batch_size=5, supervised_batch_size=50, classification_weight=0.3)
    arguments, options = (
        (X, labels, len(widths), 1, settings),
        {"widths": widths, "activation": activation},
    )
    compiled = multiresolution_strategy(*arguments, **options, engine=train_members)
    literal = multiresolution_strategy(*arguments, **options)
    assert [member.network.architecture.widths for member in compiled.members] == widths
    assert_same_training(compiled.members, literal.members)
    assert_allclose(compiled.embedding, literal.embedding, atol=1e-5)


def test_epochs_may_be_split_over_any_calls(monkeypatch):
    from msaeclust.engine import compiled

    monkeypatch.setattr(compiled, "MAX_EPOCHS_A_CALL", 3)
    epochs, settings = [], Settings(20)
    split = compiled.train_stack(
        X, [oracle_member(20)], ARCHITECTURE, settings, lambda: epochs.append(1)
    )
    assert len(epochs) == 20
    assert_same_training(split, train_members(X, [oracle_member(20)], settings))


def test_members_of_a_stack_never_mix():
    """One stack, as on a GPU, with a draw of labels for each member and a NaN in the first."""
    from msaeclust.engine.compiled import train_stack

    settings = Settings(3)
    members = [
        new_member(ARCHITECTURE, np.roll(LABELS, seed), 3, np.random.default_rng(seed))
        for seed in range(3)
    ]
    members[0] = members[0]._replace(weights=[array * np.nan for array in members[0].weights])
    (stack,) = gpu_stacks([member.architecture for member in members])
    together = train_stack(X, members, stack.architecture, settings)
    assert np.isnan(together[0].loss_all).all()
    assert_same_training(together[1:], [train_members(X, [m], settings)[0] for m in members[1:]])
