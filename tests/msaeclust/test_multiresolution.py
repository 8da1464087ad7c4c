"""Algorithm 2, line by line."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import minmax_scale

from msaeclust.estimator.partition import mean_softmax
from msaeclust.member import Settings, Trained
from msaeclust.multiresolution import (
    draw_widths,
    multiresolution_strategy,
    unit_scale,
)

RNG = np.random.default_rng
LABELS = np.array([0, 1, 2, 0, 1, 2, 1] + [-1] * 30)


def untrained(X, members, settings):
    return [Trained(member.network(), np.empty(0), np.empty(0)) for member in members]


def members_of(d, size, epochs, seed, **options):
    """The members that Algorithm 2 hands to its engine."""
    handed = []

    def engine(X, members, settings):
        handed.extend(members)
        return untrained(X, members, settings)

    X = np.zeros((len(LABELS), d))
    multiresolution_strategy(X, LABELS, size, seed, Settings(epochs), engine=engine, **options)
    return handed


def test_each_epoch_and_each_member_gets_a_new_order():
    members = members_of(8, 2, 6, seed=0)
    orders = [pair for member in members for pair in member.orders]
    assert len({tuple(everyone) for everyone, _ in orders}) == 12
    assert len({tuple(labelled) for _, labelled in orders}) == 12
    for everyone, labelled in orders:
        assert sorted(everyone) == list(range(37))
        assert sorted(labelled) == list(range(7))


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
    small, large = (members_of(30, size, 1, seed=5) for size in (2, 4))
    for one, other in zip(small, large, strict=False):
        assert_array_equal(one.network().weights[2], other.network().weights[2])
        assert one.orders.seed == other.orders.seed


def test_given_widths_are_used_in_turn():
    members = members_of(8, 3, 1, 0, widths=[(6, 4, 2), (5,)])
    assert [member.architecture.widths for member in members] == [(6, 4, 2), (5,), (6, 4, 2)]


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
    stacked, members = multiresolution_strategy(X, LABELS, 3, seed=0, engine=untrained)
    ensemble = [member.network for member in members]
    networks = [ssae_with(network) for network in ensemble]
    encoders = [keras.Model(n.input, n.get_layer("bottleneck").output) for n in networks]
    assert_allclose(stacked, np.hstack([encoder(X) for encoder in encoders]), atol=1e-5)
    expected = np.mean([keras.ops.softmax(network(X)[1]) for network in networks], axis=0)
    assert_allclose(mean_softmax(ensemble, stacked), expected, atol=1e-5)
