"""Each lesson runs with its solutions, and reaches students without them."""

import ast
import runpy
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from PIL import Image

from msaeclust.layers import Architecture, Widths

COURSE = Path(__file__).parents[1] / "docs" / "course"
notebooks = runpy.run_path(str(COURSE / "notebooks.py"))
diagrams = runpy.run_path(str(COURSE / "diagrams.py"))
read, marker = notebooks["read"], notebooks["marker"]
each_lesson = pytest.mark.parametrize("lesson", notebooks["LESSONS"], ids=lambda one: one.name)


def marked(path):
    return {marker(cell): ast.parse(cell.source) for cell in read(path).cells if marker(cell)}


def signatures(tree):
    functions = (node for node in tree.body if isinstance(node, ast.FunctionDef))
    return {function.name: ast.unparse(function.args) for function in functions}


@each_lesson
def test_lesson_runs_and_its_solutions_pass_their_checks(lesson):
    cells = lesson.run().cells
    outputs = [output for cell in cells for output in cell.outputs]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 3
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    for cell in cells:
        if (found := marker(cell)) and found[0] == "Check":
            assert cell.outputs[0].text.startswith("Right")


@each_lesson
def test_each_exercise_has_a_check_that_uses_it_and_a_solution(lesson):
    cells, solutions = marked(lesson.path), marked(lesson.solutions)
    numbers = [number for _, number in solutions]
    assert len(numbers) >= 3
    assert list(cells) == [(kind, number) for number in numbers for kind in ("Exercise", "Check")]
    for number in numbers:
        asked, check = signatures(cells["Exercise", number]), list(ast.walk(cells["Check", number]))
        assert asked == signatures(solutions["Solution", number])
        assert set(asked) <= {node.id for node in check if isinstance(node, ast.Name)}
        assert any(isinstance(node, ast.Assert) for node in check)


def test_students_get_whole_notebooks_and_keep_their_answers(tmp_path):
    begun = tmp_path / "1-few-labels.ipynb"
    begun.write_text("my answers")
    subprocess.run([sys.executable, COURSE / "notebooks.py", tmp_path], check=True)
    assert begun.read_text() == "my answers"
    written = sorted(set(tmp_path.iterdir()) - {begun})
    assert len(written) == 7
    pictures = []
    for path in written:
        notebook = nbformat.read(path, as_version=4)
        nbformat.validate(notebook)
        text = "\n".join(cell.source for cell in notebook.cells)
        assert "raise NotImplementedError" in text
        for absent in ("# Solution", "```math", ".md", "../"):
            assert absent not in text
        pictures += [name for cell in notebook.cells for name in cell.get("attachments", ())]
    assert sorted(pictures) == sorted(f"diagram-{name}.png" for name in diagrams["DIAGRAMS"])


@pytest.mark.parametrize("name", diagrams["DIAGRAMS"])
def test_stored_diagram_says_what_the_code_draws(name):
    drawn = diagrams["words_in"](diagrams["DIAGRAMS"][name]())
    with Image.open(diagrams["FIGURES"] / f"diagram-{name}.png") as stored:
        assert stored.text["Description"] == drawn, "run python docs/course/diagrams.py"


def test_the_ssae_diagram_follows_the_table_of_layers():
    deeper = Architecture(40, Widths((31, 17, 5)), 3, "tanh")
    words = diagrams["words_in"](diagrams["draw_ssae"](deeper))
    for layer in deeper.layers():
        assert f"{layer.units} | {layer.name}\n{layer.activation}" in words
