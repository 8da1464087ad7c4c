"""The docs agree with the code and with the stored results."""

import re
import runpy
from pathlib import Path
from pkgutil import resolve_name

import pytest
from click.testing import CliRunner
from sklearn.datasets import load_iris

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)


def read(path):
    return path.read_text(encoding="utf-8")


def test_generated_tables_agree_with_the_results():
    pages = runpy.run_path(str(ROOT / "docs" / "update.py"))["current_pages"]()
    stale = [path.name for path, text in pages.items() if text != read(path)]
    assert not stale, "run python docs/update.py"


@pytest.mark.parametrize("package", ["msaeclust", "classtering"])
def test_reproduce_redraws_everything(package, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(resolve_name(f"{package}.cli:main"), ["reproduce", "--redraw"])
    assert result.exit_code == 0, result.output
    written = tmp_path / f"{package}-figures"
    shown = {path.name for path in (ROOT / "docs" / "figures").glob(f"{package}-*.png")}
    assert {path.name for path in written.glob("*.png")} == shown
    assert read(written / f"{package}-claims.md").strip() in read(ROOT / "docs" / "claims.md")


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", read(page), flags=re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", list(filter(python_blocks, PAGES)), ids=lambda path: path.name)
def test_python_blocks_run(page, tmp_path, monkeypatch, request):
    """In order, in a folder that holds only the user's files that the pages name."""
    monkeypatch.chdir(tmp_path)
    blocks, namespace = python_blocks(page), {"__name__": "__main__"}
    if "customers.model" in "".join(blocks):
        table = load_iris(as_frame=True).frame
        table.to_csv("new.csv", index=False)
        fit = ["fit", "new.csv", "--label", "target", "-o", "out.csv", "--model", "customers.model"]
        assert CliRunner().invoke(resolve_name("classtering.cli:main"), fit).exit_code == 0
    for block in blocks:
        if "load_dataset(" in block:  # which would download it
            monkeypatch.setenv("MSAECLUST_DATA", str(request.getfixturevalue("data_folder")))
        exec(compile(block, page, "exec"), namespace)


@each_page
def test_named_code_exists(page):
    for name in re.findall(r"`((?:msaeclust|classtering|fewlabels)(?:\.\w+)+)[`(]", read(page)):
        assert resolve_name(name) is not None


@each_page
def test_named_tests_and_files_exist(page):
    tests = "".join(read(path) for path in (ROOT / "tests").rglob("test_*.py"))
    for name in re.findall(r"`(test_\w+)`", read(page)):
        assert f"def {name}(" in tests
    folders = "scripts|tests|benchmarks|docs|msaeclust|classtering|fewlabels"
    for name in re.findall(rf"[` ]((?:{folders})/[\w/]+\.py)", read(page)):
        assert (ROOT / name).exists()


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)", read(page)):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(path).lower(), flags=re.MULTILINE)
            # GitHub and the site keep a combining accent, such as the tilde of Λ̃, in an anchor.
            kept = [re.sub(r"[^\w\u0300-\u036f -]", "", text) for text in headings]
            assert anchor in [text.replace(" ", "-") for text in kept]


def test_ci_runs_the_readmes_test_command():
    (command,) = [line for line in read(ROOT / "README.md").splitlines() if "bin/pytest" in line]
    assert command in read(ROOT / ".ci" / "run")
