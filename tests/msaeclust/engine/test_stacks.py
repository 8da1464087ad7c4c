"""Which members train together, and how they are padded."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from msaeclust.activations import ACTIVATIONS
from msaeclust.engine.padding import can_pad, cut, pad
from msaeclust.engine.stacks import GPU_WEIGHTS, cpu_stacks, gpu_stacks
from msaeclust.layers import Architecture, Network, Widths
from msaeclust.member import initial_weights
from msaeclust.multiresolution import (
    draw_widths,
    extract_embedding,
)

RNG = np.random.default_rng


@given(
    st.integers(1, 400),
    st.integers(1, 40),
    st.sampled_from([10, 10**4, 10**7]),
    st.sampled_from(["relu", "log_softmax"]),
)
def test_a_plan_holds_each_member_once_in_a_shape_that_fits_it(d, size, n_steps, activation):
    rng = RNG(d)
    widths = [Widths(draw_widths(d, rng) * rng.choice([1, 1, 2]).item()) for _ in range(size)]
    members = [Architecture(d, sizes, 3, activation) for sizes in widths]
    for stacks in (cpu_stacks(members, n_steps), gpu_stacks(members)):
        assert sorted(member for stack in stacks for member in stack.members) == list(range(size))
        spare = [np.subtract(s.architecture.widths, widths[m]) for s in stacks for m in s.members]
        assert np.concatenate(spare).min() >= 0
        assert activation == "relu" or not np.concatenate(spare).any()


def test_a_gpu_takes_all_members_at_once_unless_they_outgrow_it():
    usps, wide = (Architecture(d, Widths([d - 1, d // 2]), 10) for d in (256, 2000))
    assert len(gpu_stacks([usps] * 30)) == 1
    assert max(stack.count_weights() for stack in gpu_stacks([wide] * 30)) <= GPU_WEIGHTS


@pytest.mark.parametrize("activation", sorted(ACTIVATIONS.keys() - {"log_softmax"}))
def test_padding_changes_no_output_and_can_be_cut_back(activation):
    narrow, wide = (Architecture(5, Widths(w), 2, activation) for w in ([4, 3], [16, 8]))
    network, X = Network(narrow, initial_weights(narrow, RNG(0))), RNG(1).random((7, 5))
    padded = Network(wide, pad(network, wide))
    assert can_pad(narrow)
    expected = np.pad(extract_embedding(network, X), ((0, 0), (0, 5)))
    assert_allclose(extract_embedding(padded, X), expected, atol=1e-12)
    for array, original in zip(cut(padded.weights, narrow).weights, network.weights, strict=True):
        assert_array_equal(array, original)
