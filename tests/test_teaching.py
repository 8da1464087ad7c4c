"""Every script runs. Scripts run in this process, to share its workers."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
SCRIPTS = sorted((ROOT / "scripts").glob("*.py"))
ALGORITHM_2 = ROOT / "scripts" / "algorithm2_multiresolution.py"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_script(script, *arguments):
        monkeypatch.setattr(sys, "argv", [str(script), *map(str, arguments)])
        return runpy.run_path(str(script), run_name="__main__")

    return run_script


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_script_runs_with_no_arguments(script, run, capsys, tmp_path):
    run(script)
    printed = capsys.readouterr().out
    assert printed.count("\n") > 1
    assert all(path.name in printed for path in tmp_path.iterdir())


def test_algorithm_2_takes_the_authors_arguments_and_settings(run):
    rows = np.random.default_rng(0).random((20, 4)).round(3)
    np.save("data.npy", rows.astype(str))
    np.save("labels.npy", [[3, 7], [11, -1], [5, 7]])
    names = run(ALGORITHM_2, "data.npy", "labels.npy", 2, "--authors")
    assert np.load("representation.npy").shape == (20, 2)  # no floor: bottlenecks of 1
    assert (names["settings"].reconstruction, names["settings"].decay) == ("mean", 0)
    assert names["y"][[3, 11, 5, 0]].tolist() == [1, 0, 1, -1]
    assert np.array_equal(names["raw"], rows)


def test_algorithm_2_runs_on_the_authors_sample(run, data_folder):
    sample = data_folder / "authors_example"
    run(ALGORITHM_2, sample / "data.npy", sample / "0_10.npy", 2)
    n_rows, n_columns = np.load("representation.npy").shape
    assert n_rows == 208
    assert 2 * 15 <= n_columns < 2 * 30


@pytest.mark.parametrize(
    ("data", "pairs", "message"),
    [
        ([["1", "x"]], [[0, 0]], "no number"),
        ([[1, np.nan]], [[0, 0]], "finite numbers"),
        ([[1, None]], [[0, 0]], "not a .npy file of numbers or text"),
        ([[1, 2]], [0, 0], "(row, class) pairs"),
        ([[1, 2]], [[1, 0]], "names row 1"),
        ([[1, 2]], [[0, 0], [0, 1]], "row 0 two classes"),
    ],
)
def test_algorithm_2_names_what_is_wrong_with_its_files(data, pairs, message, run, capsys):
    np.save("data.npy", np.array(data))
    np.save("labels.npy", np.array(pairs))
    with pytest.raises(SystemExit, match="1"):
        run(ALGORITHM_2, "data.npy", "labels.npy", 1)
    assert message in capsys.readouterr().err
    assert not Path("representation.npy").exists()
