import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from fewlabels.experiments import draw_labels
from fewlabels.experiments.intervals import mean_interval, rate_interval
from fewlabels.experiments.markdown import markdown_table, replace_block

CODES = np.repeat([2, 0, 1], [9, 20, 12])
NAMES = np.array(["a", "b", "c"])[CODES]


@given(st.integers(0, 8), st.integers(0, 2**32 - 1))
def test_draws_are_true_balanced_and_nested(per_class, seed):
    drawn = draw_labels(NAMES, per_class, seed)
    labelled = drawn >= 0
    assert list(np.bincount(drawn[labelled], minlength=3)) == [per_class] * 3
    assert (drawn[labelled] == CODES[labelled]).all()
    assert (draw_labels(NAMES, per_class + 1, seed)[labelled] == drawn[labelled]).all()


def test_every_row_of_a_class_is_as_likely():
    share = np.mean([draw_labels(NAMES, 3, seed) >= 0 for seed in range(600)], axis=0)
    np.testing.assert_allclose(share, 3 / np.bincount(CODES)[CODES], atol=0.06)


def test_a_class_too_small_is_named():
    with pytest.raises(ValueError, match="c has 9"):
        draw_labels(NAMES, 10, 0)


@given(st.integers(2, 40))
def test_the_interval_is_that_of_the_t_test(n):
    values = np.random.default_rng(n).normal(size=n)
    expected = stats.ttest_1samp(values, 0).confidence_interval(0.95)
    assert mean_interval(values)[:4] == pytest.approx((values.mean(), *expected, n))


@given(st.lists(st.booleans(), min_size=1, max_size=30))
def test_the_rates_interval_is_the_exact_binomial_one(successes):
    expected = stats.binomtest(sum(successes), len(successes)).proportion_ci(0.9875)
    assert rate_interval([*successes, np.nan], 0.9875)[1:3] == pytest.approx(tuple(expected))


def test_estimates_print_and_too_few_values_decide_nothing():
    assert f"{mean_interval([1, 2, 3]):+.1f}" == "+2.0 [-0.5, +4.5] (n = 3)"
    assert str(mean_interval([0.5])) == "0.500 (n = 1)"
    assert str(mean_interval([])) == "not measured"
    assert mean_interval([0.5])[1:3] == (-np.inf, np.inf)


def test_a_cell_stays_in_its_table_row():
    assert markdown_table(["a"], [["|a - b|\n< 1"]]).splitlines()[2:] == [r"| \|a - b\|<br>< 1 |"]


def test_only_the_named_block_is_replaced():
    other = "<!-- begin b -->kept<!-- end b -->"
    page = replace_block(f"top\n<!-- begin a -->old<!-- end a -->\n{other}", "a", r"\1 new")
    assert page == f"top\n<!-- begin a -->\n\n\\1 new\n\n<!-- end a -->\n{other}"
    assert replace_block(page, "a", r"\1 new") == page
    with pytest.raises(ValueError, match="begin c"):
        replace_block(page, "c", "")
