"""Classtering's kit passes right ports and stops wrong ones. The ports are our own steps."""

# ruff: noqa: RUF001 (the traps are named in Greek)

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from kits import as_arrays, read_cases, run_port, run_verb, starter, write_kit
from mutation import BranchTable, all_branches, caught_at, edited, running, traps_on
from scipy.special import digamma

from classtering import Classtering, bound, classes, scaling, search, starts, sweeps, updates
from classtering import hyperparameters as hyper
from classtering.conformance import answers, target
from classtering.engine import FAST
from fewlabels.conformance import Step
from fewlabels.conformance.targets import Run

REPORT = "model updates hyperparameters bound sweeps starts search classes scaling"
BRANCHES = all_branches("classtering", REPORT.split())
TABLE = BranchTable("classtering_branches.toml")
TRAPS = traps_on("porting-classtering.md")
# How each trap's row begins, the function in which we make that mistake, and the old and new code.
MISTAKES = {
    "⟨Λ⟩ᵀΨ⁻¹⟨μ⟩": (updates.update_factors, "G[s, :k, k]", "(model.means[s] / Psi) @ Lambda"),
    "The constant d(k+1)": (bound.kl_loadings, "- d * m", "+ d * m"),
    "ln⟨π⟩": (updates.update_indicators, "model.pi.mean_log", "np.log(model.pi.mean)"),
    "⟨x⟩⟨x⟩ᵀ": (updates.summarise, "* factors.cov[s]", "* 0"),
    r"b\* as a scale": (bound.kl_nu, "priors.b_star", "1 / priors.b_star"),
    "Only the labelled rows": (updates.update_beta, "statistics.unlabelled", "0"),
    r"ν\* from the old": (
        sweeps.sweep,
        "nu_star=nu_star",
        "nu_star=1 / (1 / nu_star + (mu_star - priors.mu_star) ** 2)",
    ),
    "No cap": (sweeps.sweep, "priors.max_nu_star", "np.inf"),
    "The floor before": (hyper.update_psi, "psi.mean()", "np.maximum(psi, floor).mean()"),
    "No limits on a": (hyper.update_ard_prior, "*A_STAR_LIMITS", "1e-9, 1e9"),
    r"b\* from the a\*": (hyper.update_ard_prior, "a_star / mean", "max(a_star, 0.5 / gap) / mean"),
    "No limits on α": (hyper.update_alpha, "*ALPHA_PER_COMPONENT_LIMITS", "1e-9, 1e9"),
    "The limits applied": (hyper.update_alpha, "*ALPHA_PER_COMPONENT_LIMITS", "1e-3 / S, 10 / S"),
    "The plain standard": (scaling.Scaling.of.__func__, " / np.sqrt(1 - ties)", ""),
    "Wild values sought": (scaling.wild_values, "gaps[0]", "gaps[-1]"),
    "Only copies": (scaling.Scaling.of.__func__, "scaled * sign", "scaled"),
    "A covariance divided": (starts.principal_axes, "len(centred)", "(len(centred) - 1)"),
    "No 1e-6": (starts._class_shares, "1e-06", "0"),
    "Parents in the order": (search.splits, " / state.statistics.sizes", ""),
    "Children with": (
        search.birth,
        "Dirichlet(model.beta.counts[[parent, parent]])",
        "children.beta",
    ),
    r"μ\* and ν\* left": (starts.replace_components, ", mu_star=mu_star, nu_star=nu_star", ""),
    "No refresh": (
        sweeps.remove_empty,
        "return State.of(data, state.model.select(alive), engine, state.history)",
        "sums = Statistics(*(array[alive] for array in vars(state.statistics).values()));"
        "return State(state.model.select(alive), sums)",
    ),
    "A gain that": (
        sweeps.remove_empty,
        "return State.of",
        "after = State.of",
        "state.history)",
        "state.history); vars(after)['F'] = state.F; return after",
    ),
    "A least gain": (search.authors_search, " * len(data)", ""),
    "Any rise": (search.authors_search, "tolerance < trial.F", "0 < trial.F"),
    "exp⟨ln β⟩": (
        classes.component_classes,
        "state.model.beta.mean",
        "np.exp(state.model.beta.mean_log)",
    ),
    "The likeliest": (
        classes.classify,
        "q_s.T @ class_given_component",
        "class_given_component[q_s.argmax(0)]",
    ),
    "q(I) normalised": (
        updates.update_indicators,
        "logsumexp(log_q,",
        "np.log(np.sum(np.exp(log_q),",
        "axis=(1, 2))",
        "axis=(1, 2)))",
    ),
}


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    return write_kit("classtering", tmp_path_factory.mktemp("kit"))


@pytest.fixture(scope="module")
def cases(kit):
    return read_cases(kit)


def our_port(case, precision="float64", **changes):
    return lambda: answers.answer(case.name, as_arrays(case.inputs, precision) | changes)


def test_the_filled_in_starter_passes_the_whole_kit(kit, tmp_path):
    run_port(starter("classtering", tmp_path, "borrowed_port.py"), kit, tmp_path / "answers")
    for verb in (["compare", "--all"], ["judge"]):
        result = run_verb("classtering", *verb, kit, tmp_path / "answers")
        assert result.exit_code == 0, result.output


def test_the_starter_runs_on_numpy_alone_and_names_what_to_write(kit, cases, tmp_path):
    starter("classtering", tmp_path)
    command = [sys.executable, "-X", "importtime", tmp_path / "port.py", kit, tmp_path / "answers"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "sweeps-authors: 0 steps written. Next, fill in q_x()" in done.stdout
    assert done.stdout.count("Next, fill in") == len(cases) + 1
    assert not [name for name in ("scipy", "classtering", "fewlabels") if name in done.stderr]


def test_a_half_filled_starter_is_checked_as_far_as_it_goes(kit, tmp_path):
    port = starter("classtering", tmp_path, "borrowed_port.py")
    port.HIDDEN["q(I)"] = starter("classtering", tmp_path / "blank").q_I
    lines = run_port(port, kit, tmp_path / "answers", "sweeps-a")
    assert lines == ["sweeps-authors: 1 steps written. Next, fill in q_I()"]
    output = run_verb("classtering", "compare", kit, tmp_path / "answers").output
    assert "DIVERGES at step 2 (start, q(I)): the port's output ends before it" in output


def test_the_starter_never_writes_over_a_kit(kit, tmp_path, capsys):
    port = starter("classtering", tmp_path)
    with pytest.raises(SystemExit):
        run_port(port, kit, kit)
    assert "holds a kit" in capsys.readouterr().err


def test_the_starters_digamma_is_scipys(tmp_path):
    x = np.geomspace(1e-6, 1e6, 200)
    found = starter("classtering", tmp_path).digamma(x)
    np.testing.assert_allclose(found, digamma(x), rtol=1e-14, atol=1e-14)


def test_the_fast_engine_passes_as_a_port(cases, monkeypatch):
    literal = answers.settings_in
    monkeypatch.setattr(answers, "settings_in", lambda v: replace(literal(v), engine=FAST))
    assert not {name for name, case in cases.items() if caught_at(case, our_port(case))}


def test_float32_inputs_pass_at_their_own_tolerance_alone(cases):
    def in_float32(case):
        for name, arrays in our_port(case, "float32")():
            yield Step(name, {key: np.float32(value) for key, value in arrays.items()})

    for name, case in cases.items():
        if not name.startswith(("search", "scaling")):
            assert caught_at(case, lambda case=case: in_float32(case), "float32") is None, name
            assert caught_at(case, lambda case=case: in_float32(case)), name


@pytest.mark.parametrize("name", ["search-free", "search-more", "search-fewer"])
def test_a_search_does_not_depend_on_the_choice_of_eigenvectors(cases, name):
    """Other columns and signs give the library another problem, and us the same one."""
    Y = np.array(cases[name].inputs["Y"])[:, [2, 0, 1]] * [-1, 1, -1]
    assert caught_at(cases[name], our_port(cases[name], Y=Y)) is None


@pytest.mark.parametrize("trap", TRAPS, ids=range(len(TRAPS)))
def test_each_trap_shows_where_the_page_says(cases, trap):
    (mistake,) = [mistake for start, mistake in MISTAKES.items() if trap.startswith(start)]
    name, place = TRAPS[trap]
    with running(mistake[0], edited(*mistake)):
        assert caught_at(cases[name], our_port(cases[name])) == place


def test_the_table_has_every_branch_of_the_reports_files():
    assert TABLE.due(BRANCHES) == set(TABLE.entries)


@pytest.mark.parametrize("branch", TABLE.places, ids=": ".join)
def test_each_forced_branch_shows_where_the_table_says(cases, branch):
    name, place = TABLE.places[branch]
    with running(*BRANCHES[branch]):
        assert caught_at(cases[name], our_port(cases[name])) == place


def test_a_port_without_births_misses_the_target():
    goal, model = target(), Classtering(2, 2, search="authors", spread_labels=False)
    fits = (model.fit(goal.inputs["X"], labels) for labels in goal.inputs["labels"])
    verdicts = goal.judge([Run(fit.labels_, fit.transduction_) for fit in fits])
    assert not all(verdict.reached for verdict in verdicts)


@pytest.mark.parametrize(
    ("name", "F"),
    [("authors", -322.5158340958), ("isotropic", -325.2589043755), ("learnt", -316.5412872285)],
)
def test_each_case_of_release_0_1_0_ends_where_it_did(cases, name, F):
    assert cases[f"sweeps-{name}"].steps[-1].arrays["F"] == pytest.approx(F, abs=1e-8)
