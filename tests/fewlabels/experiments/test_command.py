import sys

import pytest
from click.testing import CliRunner

from fewlabels.errors import InputError
from fewlabels.experiments import read_results
from fewlabels.experiments.command import reproduce_command
from fewlabels.experiments.paper import Selection
from fewlabels.experiments.planning import run_study
from fewlabels.experiments.publishing import publish
from fewlabels.experiments.reporting import verdicts_frame

CLEAR, FAINT = list(range(5)), list(range(100, 130))


@pytest.fixture
def reproduce(toy, tmp_path):
    def run(options=""):
        return CliRunner().invoke(reproduce_command(toy.paper(tmp_path)), options.split())

    return run


@pytest.fixture
def shipped(toy, calls, tmp_path):
    run_study(toy.paper(tmp_path), Selection(), tmp_path / "shipped")
    calls.path.write_text("")


def test_a_run_draws_until_it_is_decided_the_cheapest_step_first(reproduce, calls):
    output = reproduce("--reading one").output
    # The faint claim's steps cost 75, 75, 150 and 150 s, and the clear one's 500 s.
    assert calls.seeds() == FAINT + CLEAR
    assert "clear (one): holds\nfaint (one): too close to call" in output


@pytest.mark.parametrize(
    ("options", "seeds"),
    [
        ("--claim clear --reading other", [1000, 1001, 1002, 1003, 1004]),
        ("--dataset faint --reading one", FAINT),
        ("--claim faint --draws 2", [100, 101, 1100, 1101]),
        ("--preset quick", [0, 1000]),
    ],
)
def test_options_select_the_work(options, seeds, reproduce, calls):
    assert reproduce(options).exit_code == 0
    assert sorted(calls.seeds()) == seeds


@pytest.mark.usefixtures("shipped")
def test_a_run_that_computes_nothing_says_so(reproduce, calls):
    output = reproduce().output
    assert calls.seeds() == []
    assert "Nothing was computed" in output
    assert "--verify" in output


@pytest.mark.usefixtures("shipped")
def test_the_pages_command_reruns_one_claim_alone_and_resumes(reproduce, calls, tmp_path):
    reproduce("--redraw")
    page = (tmp_path / "toy-figures" / "toy-claims.md").read_text(encoding="utf-8")
    options = page.split("`")[1].removeprefix("toy reproduce")
    assert "✓ 0.510" in reproduce(options).output
    reproduce(options)
    assert sorted(calls.seeds()) == CLEAR + [1000 + seed for seed in CLEAR]


@pytest.mark.usefixtures("shipped")
def test_list_shows_ids_verdicts_and_costs(reproduce, calls):
    rows = [line.split() for line in reproduce("--list --reading one").output.splitlines()]
    assert rows[1][:6] == ["clear", "one", "holds", "5", "8", "minutes"]
    assert calls.seeds() == []


@pytest.mark.usefixtures("shipped")
def test_verify_passes_until_the_method_changes(reproduce, toy, calls, monkeypatch):
    assert reproduce("--verify --claim clear --reading one").exit_code == 0
    assert calls.seeds() == CLEAR
    monkeypatch.setitem(toy.GAINS, "clear", 0.51)
    result = reproduce("--verify")
    assert result.exit_code == 1
    assert "gain: stored 0.55, ours 0.56  DIFFERS" in result.output


def test_a_new_revision_outdates_cells_which_still_open(reproduce, toy, calls, monkeypatch):
    reproduce("--claim clear --reading one")
    monkeypatch.setattr(toy, "REVISION", 2)
    assert "5 cells in toy-results are not used" in reproduce("--claim clear --reading one").output
    assert calls.seeds() == CLEAR + CLEAR
    assert list(read_results("toy-results")["revision"]) == [1] * 5 + [2] * 5


@pytest.mark.usefixtures("shipped")
def test_publishing_replaces_outdated_cells(reproduce, toy, monkeypatch, tmp_path):
    paper = toy.paper(tmp_path)
    monkeypatch.setattr(toy, "REVISION", 2)
    monkeypatch.setitem(toy.GAINS, "clear", -0.5)
    monkeypatch.setattr("fewlabels.experiments.cells.commit", lambda: "abc-dirty")
    reproduce("--claim clear --results dirty")
    with pytest.raises(InputError, match="clean commit"):
        publish(paper, tmp_path / "dirty")
    monkeypatch.setattr("fewlabels.experiments.cells.commit", lambda: "abc")
    reproduce("--claim clear")
    assert publish(paper, tmp_path / "toy-results") == 10
    assert list(read_results(paper.shipped)["revision"]) == [2] * 10
    assert list(verdicts_frame(paper.published())["verdict"]) == ["fails"] * 2 + ["undecided"] * 2


def test_redraw_without_results_is_an_error(reproduce, calls):
    assert "holds no result" in reproduce("--redraw").output
    assert calls.seeds() == []


def test_a_failed_cell_fails_the_command_after_the_rest_is_judged(reproduce, calls, tmp_path):
    (tmp_path / "fail-0").touch()
    result = reproduce("--reading one")
    assert result.exit_code == 1
    assert "clear (one): undecided\nfaint (one): too close to call" in result.output
    assert result.output.strip().endswith("RuntimeError: seed 0 is unlucky")
    assert calls.seeds().count(0) == 1


def test_a_scheduler_without_dask_names_the_extra(reproduce, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)  # so nothing connects
    error = reproduce("--scheduler unused").exception
    assert isinstance(error, InputError)
    assert "msaeclust[dask]" in str(error)
