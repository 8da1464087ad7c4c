"""The `conformance` command, with good files and bad. The quickest cases serve as its kit."""

import json

import numpy as np
import pytest
from kits import run_verb

from fewlabels.conformance import Target, write_case
from fewlabels.conformance.targets import write_target
from msaeclust.conformance.competitors import competitor_cases

RIGHT = {"clusters": [5, 5, 2, 2], "classes": [0, 0, 1, 1]}


def conformance(*arguments):
    return run_verb("classtering", *arguments)


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    for case in competitor_cases():
        write_case(case, folder)
    labels = {"labels": [[0, -1, 1, -1], [-1, 0, -1, 1]]}
    ranges = {"nmi": (0.9, 1), "accuracy": (0.75, 1), "clusters": (2, 2)}
    write_target(Target("toy", labels, np.array([0, 0, 1, 1]), ranges), folder)
    return folder


def right_steps(kit, case):
    return json.loads((kit / f"{case}.json").read_text())["steps"]


def save(folder, case, steps):
    (folder / f"{case}.json").write_text(json.dumps({"steps": steps}))


def judge(kit, folder, answer):
    (folder / "targets").mkdir()
    (folder / "targets" / "toy.json").write_text(json.dumps(answer))
    return conformance("judge", kit, folder)


def verdicts(result):
    return [line for line in result.output.splitlines() if not line.endswith(": not attempted")]


def complaint(result):
    """The single line that a failed command gives."""
    assert result.exit_code == 1, result.output
    assert len(verdicts(result)) == 1, result.output
    return verdicts(result)[0]


def test_arrays_may_be_reordered_and_added_to(kit, tmp_path):
    steps = right_steps(kit, "mpck-means")
    for step in steps:
        step["arrays"] = {"extra": 1, **dict(reversed(step["arrays"].items()))}
    save(tmp_path, "mpck-means", steps)
    result = conformance("compare", kit, tmp_path)
    assert verdicts(result) == [f"mpck-means: {len(steps)} steps agree"]
    assert result.exit_code == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"loss = 0.7", "is not JSON"),
        (b"\x93NUMPY", "is not JSON"),
        (b"[]", "must have the layout"),
        (b'{"steps": {"start": {}}}', "must have the layout"),
        (b'{"steps": [{"name": "start"}]}', "must have the layout"),
        (b'{"steps": [{"name": "start", "arrays": [1]}]}', "must have the layout"),
    ],
)
def test_an_unreadable_file_is_named(kit, tmp_path, content, message):
    (tmp_path / "pck-means.json").write_bytes(content)
    assert f"pck-means.json {message}" in complaint(conformance("compare", kit, tmp_path))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        pytest.param(lambda c: {}, "missing", id="missing"),
        pytest.param(lambda c: {"centres": c.T.tolist()}, "shape (4, 3), expected", id="shape"),
        pytest.param(lambda c: {"centres": (c * np.nan).tolist()}, "nan at [0, 0]", id="NaN"),
        pytest.param(lambda c: {"centres": [[1], [1, 2]]}, "not a rectangular", id="ragged"),
        pytest.param(lambda c: {"centres": "none"}, "not a rectangular", id="text"),
    ],
)
def test_a_bad_array_is_named(kit, tmp_path, spoil, message):
    steps = right_steps(kit, "pck-means")
    steps[1]["arrays"] |= spoil(np.array(steps[1]["arrays"].pop("centres")))
    save(tmp_path, "pck-means", steps)
    line = complaint(conformance("compare", kit, tmp_path))
    assert f"step 2 (pass 1), array centres: {message}" in line


def test_too_few_steps(kit, tmp_path):
    save(tmp_path, "pck-means", right_steps(kit, "pck-means")[:2])
    line = complaint(conformance("compare", kit, tmp_path))
    assert "step 3 (pass 2): the port's output ends before it" in line


def test_too_many_steps(kit, tmp_path):
    steps = [*right_steps(kit, "pck-means"), {"name": "extra", "arrays": {}}]
    save(tmp_path, "pck-means", steps)
    line = complaint(conformance("compare", kit, tmp_path))
    assert f"step {len(steps)} (extra): one step too many" in line


def test_an_empty_folder_does_not_pass(kit, tmp_path):
    assert str(tmp_path) in complaint(conformance("compare", kit, tmp_path))


def test_the_kit_does_not_pass_as_its_own_port(kit):
    assert "two folders" in complaint(conformance("compare", kit, kit))


def test_swapped_folders(kit, tmp_path):
    save(tmp_path, "pck-means", right_steps(kit, "pck-means"))
    assert "name the kit's folder first" in complaint(conformance("compare", tmp_path, kit))


def test_writing_a_kit_spares_a_folder_of_answers(kit, tmp_path):
    save(tmp_path, "pck-means", right_steps(kit, "pck-means"))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "holds JSON files already" in complaint(conformance("write", tmp_path))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_all_fails_a_port_that_skips_a_case(kit, tmp_path):
    save(tmp_path, "itml", right_steps(kit, "itml"))
    assert conformance("compare", kit, tmp_path).exit_code == 0
    assert conformance("compare", kit, tmp_path, "--all").exit_code == 1


def test_scores_are_means_over_runs_and_accuracy_leaves_out_given_labels(kit, tmp_path):
    result = judge(kit, tmp_path, {"runs": [RIGHT, RIGHT | {"classes": [1.0, 1.0, 1.0, 1.0]}]})
    assert result.output.splitlines() == [
        "toy: mean nmi 1.000 is within 0.9 to 1",
        "toy: mean accuracy 0.750 is within 0.75 to 1",
        "toy: mean clusters 2.000 is within 2 to 2",
    ]
    assert result.exit_code == 0


def test_a_score_out_of_range_fails(kit, tmp_path):
    result = judge(kit, tmp_path, {"runs": [RIGHT, RIGHT | {"clusters": [0, 1, 2, 2]}]})
    assert "toy: mean clusters 2.500 is OUTSIDE 2 to 2" in result.output
    assert result.exit_code == 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([RIGHT, RIGHT], "must have the layout"),
        ({"runs": [RIGHT, {"clusters": [0, 0, 1, 1]}]}, "must have the layout"),
        ({"runs": [RIGHT]}, "has 1 runs, and the target has 2"),
        *(
            ({"runs": [RIGHT, RIGHT | {"classes": bad}]}, "classes of run 2 must be a list of 4")
            for bad in ([0, 0, 1], [0, 0, 1, 0.5], [0, 0, 1, np.nan], [[0]] * 4, "0011", None)
        ),
    ],
)
def test_bad_runs_are_named(kit, tmp_path, answer, message):
    assert message in complaint(judge(kit, tmp_path, answer))


def test_judging_needs_a_target_and_its_answer(kit, tmp_path):
    assert "toy.json is missing" in complaint(conformance("judge", kit, tmp_path))
    assert "holds no target" in complaint(conformance("judge", tmp_path, kit))
    judge(kit, tmp_path, {"runs": [RIGHT, RIGHT]})
    assert "name the kit's folder first" in complaint(conformance("judge", tmp_path, kit))
    assert "holds JSON files already" in complaint(conformance("write", tmp_path))


def test_the_starter_replaces_no_work(tmp_path):
    (tmp_path / "port.py").write_text("mine")
    assert "may hold your work" in complaint(conformance("starter", tmp_path))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
