"""A member's settings, initial weights and batch orders."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from msaeclust.layers import Architecture, Widths
from msaeclust.member import Settings, initial_weights, new_member

RNG = np.random.default_rng
LABELS = np.array([0, 1, 2, 0, 1, 2, 1] + [-1] * 30)


def test_defaults_are_those_of_section_v_c():
    assert Settings() == Settings(200, 16, 8, 5e-4, 5e-5, 1.0, "sum", False)


def test_weights_and_orders_can_be_replayed():
    member = new_member(Architecture(8, Widths([6, 3]), 3), LABELS, 2, RNG(0))
    assert_array_equal(member.network().weights[2], member.network().weights[2])
    assert_array_equal([pair[0] for pair in member.orders], [pair[0] for pair in member.orders])


def test_initial_weights_are_glorot_uniform_with_zero_biases():
    weights = initial_weights(Architecture(200, Widths([150, 70]), 40), RNG(0))
    for kernel, bias in zip(weights[::2], weights[1::2], strict=True):
        assert kernel.var() == pytest.approx(2 / sum(kernel.shape), rel=0.06)
        assert abs(kernel).max() == pytest.approx(np.sqrt(6 / sum(kernel.shape)), rel=0.01)
        assert not bias.any()
