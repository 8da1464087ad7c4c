"""MSAEClust's kit passes right ports and stops wrong ones."""

import numpy as np
import pytest
from kits import as_arrays, read_cases, run_port, run_verb, starter, write_kit
from mutation import BranchTable, all_branches, caught_at, edited, running, traps_on

from fewlabels.conformance import Step
from fewlabels.conformance.targets import Run
from msaeclust import training
from msaeclust.conformance.answers import answer, training_in
from msaeclust.conformance.target import target

PAPER = "layers member ssae rmsprop training multiresolution kmeans"
BRANCHES = all_branches("msaeclust", PAPER.split())
TABLE = BranchTable("msaeclust_branches.toml")
TRAPS = traps_on("porting-msaeclust.md")
LOSS = "loss_and_gradients"
# How each trap's row begins, the port's function that makes that mistake, and the old and new code.
MISTAKES = {
    "A mean over": (LOSS, "given['reconstruction'] == 'sum'", "False"),
    "Epsilon inside": ("rmsprop", "np.sqrt(mean_square) + 1e-08", "np.sqrt(mean_square + 1e-08)"),
    "No decay": ("learning_rate", "given['decay']", "0"),
    "A decay for each": ("algorithm1", "(batches_done[phase],", "(epoch,"),
    "A short batch divided": (LOSS, "len(X)", "given['batch_size']"),
    "A short batch dropped": ("algorithm1", "len(order), size", "len(order) - size + 1, size"),
    "One optimiser": (
        "algorithm1",
        "batches_done[phase]",
        "batches_done['all']",
        "squares[phase]",
        "squares['all']",
    ),
    "No reconstruction": (LOSS, "error_weight = ", "error_weight = (classes is None) * "),
    "An optimiser that starts": (
        "algorithm1",
        "order, mean_square =",
        "batches_done[phase] = 0; order, mean_square =",
        "squares[phase]",
        "dict.fromkeys(weights, 0)",
    ),
    "λ left out": (LOSS, "given['classification_weight']", "1"),
    "A slope other": (LOSS, "out[layer] > 0", "out[below] @ weights[layer + '_kernel'] >= 0"),
    "p clipped": (LOSS, "out['log_p']", "np.log(np.maximum(p, 1e-07))"),
    "The floor of 3": ("width_ranges", "d < 12", "d <= 12"),
    "A constant column": ("scale", "np.inf", "0"),
    "A tied vote": ("cluster_classes", "softmax[rows, c].sum()", "0"),
    "New rows scaled": ("scale", "training_rows.min", "rows.min", "ptp(training_rows", "ptp(rows"),
    "New rows clipped": ("scale", "return ", "return np.clip(", "np.inf)", "np.inf), 0, 1)"),
    "The labelled rows visited": ("constrained_pass", "in order:", "in labelled:"),
    "Bounds from plain": ("itml_bounds", "(squares,", "(np.sqrt(squares),"),
}


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    return write_kit("msaeclust", tmp_path_factory.mktemp("kit"))


@pytest.fixture(scope="module")
def cases(kit):
    return read_cases(kit)


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    return starter("msaeclust", tmp_path_factory.mktemp("port"), "numpy_port.py")


def steps_of(port, case, precision="float64"):
    return lambda: port.KINDS[case.name.partition("-")[0]](as_arrays(case.inputs, precision))


def test_the_filled_in_starter_passes_the_whole_kit(kit, port, tmp_path):
    run_port(port, kit, tmp_path)
    for verb in (["compare", "--all"], ["judge"]):
        result = run_verb("msaeclust", *verb, kit, tmp_path)
        assert result.exit_code == 0, result.output


def test_the_starter_names_what_to_write(kit, cases, tmp_path):
    lines = run_port(starter("msaeclust", tmp_path), kit, tmp_path / "answers")
    assert "algorithm1-paper: 0 steps written. Next, fill in loss_and_gradients()" in lines
    assert sum("Next, fill in" in line for line in lines) == len(cases) + 1


def test_a_float32_port_passes_at_its_own_tolerance_alone(cases, port):
    for name, case in cases.items():
        assert caught_at(case, steps_of(port, case, "float32"), "float32") is None, name
        assert caught_at(case, steps_of(port, case, "float32")) or name == "widths", name


@pytest.mark.parametrize("precision", ["float64", "float32"])
@pytest.mark.parametrize("trap", TRAPS, ids=range(len(TRAPS)))
def test_each_trap_shows_where_the_page_says(cases, port, trap, precision):
    ((function, *edit),) = [edit for start, edit in MISTAKES.items() if trap.startswith(start)]
    (name, place), function = TRAPS[trap], getattr(port, function)
    with running(function, edited(function, *edit)):
        assert caught_at(cases[name], steps_of(port, cases[name], precision), precision) == place


def test_the_table_has_every_branch_of_the_papers_files():
    assert TABLE.due(BRANCHES) == set(TABLE.entries)


def by_model_fit(case):
    """The case's steps, with the last weights from the literal engine, which shows no others."""
    yield from case.steps[:-1]
    weights = training.train_ssae(*training_in(case.inputs)).network.named_weights()
    name, arrays = case.steps[-1]
    yield Step(name, arrays | {f"weight/{key}": value for key, value in weights.items()})


def test_the_literal_engine_ends_where_the_kit_does(cases):
    case = cases["algorithm1-variant"]
    assert caught_at(case, lambda: by_model_fit(case), "float32") is None


@pytest.mark.parametrize("branch", TABLE.places, ids=": ".join)
def test_each_forced_branch_shows_where_the_table_says(cases, branch):
    name, place = TABLE.places[branch]
    case = cases[name]
    with running(*BRANCHES[branch]):
        if branch[0].startswith("training."):
            assert caught_at(case, lambda: by_model_fit(case), "float32") == place
        else:
            assert caught_at(case, lambda: answer(name, case.inputs)) == place


def test_a_port_that_does_not_train_misses_the_target(port):
    goal, rng = target(), np.random.default_rng(0)
    given = (goal.inputs | {"epochs": 0, "labels": labels} for labels in goal.inputs["labels"])
    verdicts = goal.judge([Run(**port.fit(inputs, rng)) for inputs in given])
    assert not any(verdict.reached for verdict in verdicts)


@pytest.mark.parametrize(
    ("name", "array", "total"),
    [
        ("algorithm1-paper", "loss", 1.5377755155),
        ("algorithm1-variant", "loss", 0.6204162554),
        ("algorithm2", "centres", 14.7664286587),
        ("seeded-kmeans", "centres", 3.1198496679),
        ("pck-means", "centres", 3.1745055898),
        ("mpck-means", "metric", 1389.8705759220),
        ("itml", "matrix", 7.2487074970),
    ],
)
def test_each_case_of_release_0_1_0_ends_where_it_did(cases, name, array, total):
    assert np.sum(cases[name].steps[-1].arrays[array]) == pytest.approx(total, abs=1e-9)
