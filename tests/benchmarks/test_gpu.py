"""The GPU scripts' whole logic, on the CPU."""

import json
import runpy
from pathlib import Path

import pytest

from fewlabels.experiments.paper import Selection, Study
from fewlabels.experiments.store import Results
from msaeclust.experiments.protocol import cell_of, ensemble_cell
from msaeclust.experiments.reproduce import PAPER

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def script(name):
    return runpy.run_path(str(BENCHMARKS / name))


def test_the_gpu_checks_pass_on_a_cpu_and_say_so(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    main, path = script("gpu.py")["main"], tmp_path / "gpu.json"
    with pytest.raises(SystemExit, match="no GPU"):
        main(["--results", str(path)])
    main(["iris", "--cpu", "--epochs", "2", "--results", str(path)])
    found = json.loads(path.read_text())
    assert found["card"] == "none"
    assert all(0 < found["trajectory_error"][name] < 1e-5 for name in ("compiled", "fit"))
    assert found["fits"]["iris"]["identical"]


def test_cells_that_train_together_give_what_they_give_alone():
    tool, short = script("gpu_claims.py"), {"epochs": 2}
    cells = [ensemble_cell("wine", 10, draw, (2, 3), 1, short) for draw in (0, 1)]
    cells.append(cell_of("similarity", {"data": "wine", "draw": 2, "changes": short}))
    other_count = ensemble_cell("wine", 5, 0, (2,), 1, short)
    assert tool["groups_of"]([*cells, other_count]) == [[other_count], cells]
    *ensembles, similarity = tool["compute_together"](cells)
    assert [record.value for record in ensembles] == [cell.compute().value for cell in cells[:2]]
    assert similarity.value == pytest.approx(cells[2].compute().value, abs=1e-4)


def test_later_draws_are_trained_ahead_up_to_each_comparisons_limit():
    study = Study(PAPER, Results(), Selection(["above-kmeans"], ["letter", "usps"], ["printed"]))
    cells = script("gpu_claims.py")["wanted_cells"](study, 12)
    last = {cell.settings["data"]: cell.settings["draws"] for cell in cells}
    assert last == {"letter": [11], "usps": [9]}
