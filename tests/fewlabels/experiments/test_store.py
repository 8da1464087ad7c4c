import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fewlabels.experiments import read_results
from fewlabels.experiments.cells import Cell
from fewlabels.experiments.store import Results, append_record


def echo(**settings):
    return settings.get("reply", settings)


def test_a_record_holds_settings_value_time_commit_and_versions(tmp_path):
    cell = Cell(echo, {"seed": np.int64(3), "sizes": (1, 2), "third": 1 / 3})
    append_record(tmp_path, cell.compute())
    line = json.loads((tmp_path / "echo.jsonl").read_text())
    assert (line["format"], line["revision"]) == (2, 1)
    assert line["settings"] == line["value"] == {"seed": 3, "sizes": [1, 2], "third": 1 / 3}
    assert line["versions"]["numpy"] == np.__version__
    assert line["seconds"] >= 0
    assert line["commit"]


def test_only_the_same_settings_match_in_any_order(tmp_path):
    append_record(tmp_path, Cell(echo, {"seed": 0, "epochs": 5}).compute())
    append_record(tmp_path, Cell(echo, {"seed": 1, "epochs": 5}).compute())
    same = Cell(echo, {"epochs": 5, "seed": 0}, seconds=9)
    others = [Cell(echo, {"seed": 0, "epochs": 6}), Cell(echo, same.settings, revision=2)]
    results = Results.load(tmp_path)
    assert results.missing([same, *others, *others]) == others
    assert results.value(same) == {"seed": 0, "epochs": 5}


def test_the_first_folder_wins(tmp_path):
    cell = Cell(echo, {"seed": 0})
    for name in "ab":
        (tmp_path / name).mkdir()
        append_record(tmp_path / name, cell.compute()._replace(value=name))
    assert Results.load(tmp_path / "absent", tmp_path / "b", tmp_path / "a").value(cell) == "b"


def test_a_line_of_format_1_opens_whole_as_revision_1(tmp_path):
    fields = {"experiment": "echo", "settings": {"seed": 3}, "value": [{"nmi": [0.5]}]}
    fields |= {"seconds": 0.1, "commit": "a2497ec", "versions": {"python": "3.11.7"}}
    (tmp_path / "echo.jsonl").write_text(json.dumps({"format": 1} | fields) + "\n")
    assert read_results(tmp_path).to_dict("records") == [fields | {"revision": 1}]
    assert Results.load(tmp_path).value(Cell(echo, {"seed": 3})) == fields["value"]


def test_a_line_torn_at_any_byte_loses_only_its_own_cell(tmp_path):
    cells = [Cell(echo, {"seed": seed}) for seed in range(3)]
    first, torn, last = (cell.compute() for cell in cells)
    path = tmp_path / "echo.jsonl"
    append_record(tmp_path, first)
    start = path.stat().st_size
    append_record(tmp_path, torn)
    whole = path.read_bytes()
    for cut in range(start, len(whole) - 1):
        path.write_bytes(whole[:cut])
        append_record(tmp_path, last)
        assert Results.load(tmp_path).missing(cells) == [cells[1]]


def test_simultaneous_writers_keep_every_line(tmp_path):
    cells = [Cell(echo, {"seed": seed, "reply": "x" * 50_000}) for seed in range(40)]
    records = [cell.compute() for cell in cells]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda record: append_record(tmp_path, record), records))
    assert Results.load(tmp_path).records == {record.key: record for record in records}


def test_another_format_is_refused(tmp_path):
    (tmp_path / "echo.jsonl").write_text('{"format": 3}\n')
    with pytest.raises(ValueError, match="upgrade"):
        Results.load(tmp_path)


def test_a_cell_needs_a_named_function_and_json_settings():
    with pytest.raises(ValueError, match="module-level"):
        Cell(lambda: 0, {})
    with pytest.raises(TypeError, match="set can't be stored"):
        Cell(echo, {"sizes": {1, 2}})
