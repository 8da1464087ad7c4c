"""The equations and the steps of Algorithm 2, one at a time."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.preprocessing import minmax_scale

from msaeclust.engine.stacks import plan_stacks, resize
from msaeclust.estimator.partition import name_clusters
from msaeclust.member import Settings, Shape, ShuffledOrders, initial_weights
from msaeclust.multiresolution import (
    draw_members,
    draw_widths,
    extract_embedding,
    juxtapose,
    mean_softmax,
    unit_scale,
)

RNG = np.random.default_rng
LABELS = np.array([0, 1, 2, 0, 1, 2, 1] + [-1] * 30)


def test_defaults_are_those_of_section_v_c():
    assert Settings() == Settings(200, 16, 8, 5e-4, 5e-5, 1.0, "sum", False)


def test_network_is_that_of_figure_1b():
    from msaeclust.ssae import autoencoder_of, build_ssae

    ssae = build_ssae(Shape(8, 6, 3, 2))
    found = {layer.name: (layer.units, layer.activation.__name__) for layer in ssae.layers[1:]}
    assert found == {
        "encoder": (6, "relu"),
        "bottleneck": (3, "relu"),
        "decoder": (6, "relu"),
        "reconstruction": (8, "sigmoid"),
        "classifier": (2, "linear"),
    }
    assert autoencoder_of(ssae).layers[1:] == ssae.layers[1:-1]


def test_losses_are_equations_4_and_5():
    from scipy.special import softmax

    from msaeclust.ssae import classification_loss, reconstruction_loss

    rows, rebuilt, logits = RNG(0).random((3, 9, 4), dtype=np.float32)
    classes = np.arange(9) % 4
    mean = mean_squared_error(rows, rebuilt)
    assert np.mean(reconstruction_loss(rows, rebuilt, "mean")) == pytest.approx(mean, 1e-5)
    assert np.mean(reconstruction_loss(rows, rebuilt, "sum")) == pytest.approx(4 * mean, 1e-5)
    ours = classification_loss(np.eye(4, dtype=np.float32)[classes], logits)
    assert np.mean(ours) == pytest.approx(log_loss(classes, softmax(logits, axis=1)), 1e-5)


def test_each_epoch_and_each_member_gets_a_new_order():
    members = draw_members(8, LABELS, 2, 6, seed=0)
    orders = [pair for member in members for pair in member.orders]
    assert len({tuple(everyone) for everyone, _ in orders}) == 12
    assert len({tuple(labelled) for _, labelled in orders}) == 12
    for everyone, labelled in orders:
        assert sorted(everyone) == list(range(37))
        assert sorted(labelled) == list(range(7))


def test_orders_can_be_replayed():
    orders = ShuffledOrders(LABELS, 2, seed=3)
    assert_array_equal([pair[0] for pair in orders], [pair[0] for pair in orders])


def test_initial_weights_are_glorot_uniform_with_zero_biases():
    weights = initial_weights(Shape(200, 150, 70, 40), RNG(0))
    for kernel, bias in zip(weights[::2], weights[1::2], strict=True):
        assert kernel.var() == pytest.approx(2 / sum(kernel.shape), rel=0.06)
        assert abs(kernel).max() == pytest.approx(np.sqrt(6 / sum(kernel.shape)), rel=0.01)
        assert not bias.any()


@given(st.integers(12, 60))
def test_widths_fill_their_half_open_ranges(d):
    rng = RNG(d)
    first, bottleneck = zip(*(draw_widths(d, rng) for _ in range(500)), strict=True)
    assert set(first) == {width for width in range(d + 1) if d / 2 <= width < d}
    assert set(bottleneck) == {width for width in range(d + 1) if d / 4 <= width < d / 2}


@pytest.mark.parametrize("d", range(1, 12))
def test_few_features_give_a_bottleneck_of_three(d):
    for seed in range(20):
        first, bottleneck = draw_widths(d, RNG(seed))
        assert bottleneck == 3
        assert max(d / 2, 3) <= first < max(d, 4)


def test_authors_bottleneck_has_no_floor():
    assert {draw_widths(4, RNG(seed), False).bottleneck for seed in range(20)} == {1}
    assert {draw_widths(11, RNG(seed), False).bottleneck for seed in range(40)} == {3, 4, 5}


def test_a_larger_ensemble_begins_with_the_smaller_one():
    small, large = (draw_members(30, LABELS, size, 1, seed=5) for size in (2, 4))
    for one, other in zip(small, large, strict=False):
        assert_array_equal(one.weights[2], other.weights[2])
        assert one.orders.seed == other.orders.seed


@given(arrays(float, (6, 3), elements=st.integers(-50, 50)))
def test_scaling_is_min_max(X):
    assert_allclose(unit_scale(X, X.min(axis=0), X.max(axis=0)), minmax_scale(X), atol=1e-12)


def test_scaling_survives_the_largest_floats():
    X = np.array([[-1.7e308], [0], [1.7e308]])
    assert_allclose(unit_scale(X, X.min(axis=0), X.max(axis=0)).ravel(), [0, 0.5, 1])


def test_embeddings_are_juxtaposed_and_softmaxes_averaged():
    import keras

    from msaeclust.ssae import ssae_with

    X = RNG(0).random((1500, 20))
    ensemble = [member.weights for member in draw_members(20, LABELS, 3, 1, seed=0)]
    networks = [ssae_with(weights) for weights in ensemble]
    encoders = [keras.Model(n.input, n.get_layer("bottleneck").output) for n in networks]
    stacked = juxtapose(ensemble, X)
    assert_allclose(stacked, np.hstack([encoder(X) for encoder in encoders]), atol=1e-5)
    expected = np.mean([keras.ops.softmax(network(X)[1]) for network in networks], axis=0)
    assert_allclose(mean_softmax(ensemble, stacked), expected, atol=1e-5)


@given(st.integers(1, 400), st.integers(1, 40), st.sampled_from([10, 10**4, 10**7]))
def test_a_plan_holds_each_member_once_in_a_shape_that_fits_it(d, size, n_steps):
    rng = RNG(d)
    shapes = [Shape(d, *draw_widths(d, rng), 3) for _ in range(size)]
    stacks = plan_stacks(shapes, n_steps)
    assert sorted(member for stack in stacks for member in stack.members) == list(range(size))
    assert all(np.all(np.array(s.shape) >= shapes[m]) for s in stacks for m in s.members)


def test_padding_changes_no_output_and_can_be_cut_back():
    weights, X = initial_weights(Shape(5, 4, 3, 2), RNG(0)), RNG(1).random((7, 5))
    padded = resize(weights, Shape(5, 16, 8, 2))
    assert_allclose(extract_embedding(padded, X)[:, :3], extract_embedding(weights, X))
    for array, original in zip(resize(padded, Shape(5, 4, 3, 2)), weights, strict=True):
        assert_array_equal(array, original)


def test_labels_name_a_cluster_and_the_softmax_settles_the_rest():
    clusters, labels = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 0, 1, -1])
    probabilities = np.tile([0.1, 0.3, 0.6], (6, 1))
    classes, unreached = name_clusters(clusters, 3, labels, probabilities)
    assert classes.tolist() == [0, 1, 2]
    assert unreached.tolist() == [False, False, True]
