from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewlabels.experiments.cells import Cell, Record
from fewlabels.experiments.claims import Claim, Comparison, Omission, Part, single
from fewlabels.experiments.intervals import Estimate
from fewlabels.experiments.judging import judge, possible_ends, verdict_of
from fewlabels.experiments.looks import Schedule, look_at
from fewlabels.experiments.reporting import verdict_text
from fewlabels.experiments.standards import ALWAYS, BETTER, HELPS, NOT_BETTER, USUALLY, within
from fewlabels.experiments.store import Results


def around(mean, spread=1e-4):
    return lambda draw: mean + spread * (-1) ** draw


def look(of_draw, standard):
    return look_at(Comparison("", of_draw, standard), Results(), Schedule())


def judged(criterion, omission=None, results=None):
    claim = Claim("id", "I", "It works", criterion, omission)
    return judge(claim, "", None, results or Results(), Schedule())


@pytest.mark.parametrize(
    ("low", "high", "outcome", "beats", "does_not_beat", "matters"),
    [
        (0.011, 0.2, "better", "met", "not met", "met"),
        (-0.2, -0.011, "worse", "not met", "met", "not met"),
        (0.001, 0.009, "no difference", "not met", "met", "no effect"),
        (-0.2, 0.009, "worse or no difference", "not met", "met", None),
        (0.001, 0.2, "open", None, None, None),
    ],
)
def test_one_margin_serves_every_comparison(low, high, outcome, beats, does_not_beat, matters):
    estimate = Estimate((low + high) / 2, low, high, 5)
    assert BETTER.outcome(estimate) == outcome
    findings = [standard.finding(estimate, False) for standard in (BETTER, NOT_BETTER, HELPS)]
    assert findings == [beats, does_not_beat, matters]


def test_all_or_nothing_is_counted():
    found = look(lambda draw: draw % 10 != 3, USUALLY)
    assert (found.finding, str(found.estimate)) == ("met", "18 of 20 [0.62, 0.99]")


def test_always_waits_for_the_last_draw_and_one_exception_refutes_it():
    assert (look(lambda draw: 1, ALWAYS).finding, look(lambda draw: 1, ALWAYS).draws) == ("met", 30)
    assert look(lambda draw: draw != 27, ALWAYS).finding == "not met"


def test_four_looks_err_in_at_most_one_run_of_twenty():
    """At the margin itself any finding is an error. Unwidened intervals would make 14% of them."""
    runs = np.random.default_rng(0).normal(0.01, 1, (1000, 30))
    findings = [look(run.__getitem__, BETTER).finding for run in runs]
    assert 0.02 < 1 - findings.count("too close") / len(runs) < 0.06


@pytest.mark.parametrize(
    ("means", "verdict"),
    [
        ([around(0.1), around(0.1)], "holds"),
        ([around(0.1), around(-0.1)], "partly"),
        ([around(0.1), around(0)], "partly"),
        ([around(0.1), around(-0.1), around(0)], "fails"),
        ([around(0), around(0)], "no effect"),
        ([around(0.1), around(0.01, 0.1)], "too close to call"),
        ([around(-0.1), around(0.01, 0.1)], "fails"),
    ],
)
def test_parts_make_a_verdict(means, verdict):
    assert judged(lambda e: [single("", mean, HELPS) for mean in means]).verdict == verdict


@pytest.mark.parametrize(("needs", "verdict"), [("every", "fails"), ("some", "holds")])
def test_a_part_needs_every_comparison_or_some(needs, verdict):
    both = [Comparison("", around(mean), BETTER) for mean in (0.1, -0.1)]
    assert judged(lambda e: [Part("", both, needs)]).verdict == verdict


@pytest.mark.parametrize(
    ("levels", "verdict"),
    [
        ((around(0.32), around(0.44)), "not checkable"),
        ((around(0.40), around(0.44)), "fails"),
        ((around(0.32), around(0.33)), "holds"),
        ((around(0.32, 0.3), around(0.44)), "too close to call"),
    ],
)
def test_a_guess_cannot_refute_the_paper(levels, verdict):
    omission = Omission("the label count", lambda e: dict(zip("ab", levels, strict=True)))
    found = judged(lambda level: [single("", level, within(0.03, of=0.32))], omission)
    assert found.verdict == verdict
    assert ("without the label count" in verdict_text(found)) == (verdict == "not checkable")


def trial(draw):
    return around(0.05, 0.05)(draw)


def stored(n):
    results = Results(Record("trial", {"draw": d}, trial(d), 0, "", {}) for d in range(n))
    return results, lambda draw: results.value(Cell(trial, {"draw": draw})) or 0


@pytest.mark.parametrize(("n", "wanted"), [(0, range(5)), (3, range(3, 5)), (5, range(5, 10))])
def test_too_few_draws_are_undecided_and_ask_for_the_next_look(n, wanted):
    results, of_draw = stored(n)
    found = judged(lambda e: [single("", of_draw, BETTER)], results=results)
    (waiting,) = found.open_looks()
    assert found.verdict == "undecided"
    assert [cell.settings["draw"] for cell in waiting.wanted] == list(wanted)


def test_dear_comparisons_stop_early_and_say_what_they_need():
    results, of_draw = stored(10)
    found = judged(lambda e: [single("", of_draw, BETTER, most_draws=10)], results=results)
    assert [waiting.wanted for waiting in found.open_looks()] == [[]]
    assert verdict_text(found) == "**undecided**; needs about 20 draws"


def test_nothing_is_run_that_cannot_change_the_verdict():
    results, of_draw = stored(0)
    lost = single("", around(-0.1), BETTER)
    found = judged(lambda e: [lost, lost, single("", of_draw, BETTER)], results=results)
    assert (found.verdict, list(found.open_looks())) == ("fails", [])


def test_a_part_shows_the_draws_that_it_has_while_it_waits_for_others():
    results, not_run = stored(0)
    both = [Comparison("waiting", not_run, BETTER), Comparison("won", around(0.1), BETTER)]
    (part,) = judged(lambda e: [Part("", both)], results=results).guesses[""]
    assert (part.finding, part.shown.comparison.name) == (None, "won")


FINDINGS = st.sampled_from(["met", "not met", "no effect", "too close"])


@given(st.lists(st.sets(FINDINGS, min_size=1), min_size=1, max_size=5))
def test_the_possible_verdicts_are_those_of_every_way_to_finish(parts):
    assert possible_ends(parts, verdict_of) == set(map(verdict_of, product(*parts)))
