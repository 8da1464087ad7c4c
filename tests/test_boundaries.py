"""Which module may import which."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SIBLINGS = ["msaeclust", "classtering"]
NETWORKS = {"keras", "tensorflow", "jax"}
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in [*SIBLINGS, "fewlabels"]
    for path in (ROOT / package).rglob("*.py")
}


def imports_in(node):
    """The modules that this code imports when it runs, inside functions too."""
    match node:
        case ast.Import(names=names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(module=module, names=names, level=level):
            assert level == 0, "a relative import would escape these tests"
            parts = (f"{module}.{alias.name}" for alias in names)
            yield from (part if part in FILES else module for part in parts)
        case ast.If(test=ast.Name(id="TYPE_CHECKING")):
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from imports_in(child)


IMPORTS = {name: set(imports_in(ast.parse(path.read_bytes()))) for name, path in FILES.items()}


def package_of(module):
    return module.partition(".")[0]


def modules_that_import(package, names):
    own = (module for module in IMPORTS if package_of(module) == package)
    return {module for module in own if names & set(map(package_of, IMPORTS[module]))}


def papers_files(package):
    tops = (ROOT / package).glob("*.py")
    return {f"{package}.{path.stem}" for path in tops if not path.stem.startswith("__")}


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("fewlabels", {"msaeclust", "classtering", *NETWORKS}),
        ("classtering", {"msaeclust", *NETWORKS}),
        ("msaeclust", {"classtering"}),
    ],
)
def test_packages_keep_apart(package, forbidden):
    assert modules_that_import(package, forbidden) == set()


def test_there_is_no_import_cycle():
    ours = {module: imported & FILES.keys() for module, imported in IMPORTS.items()}
    assert len(list(TopologicalSorter(ours).static_order())) == len(FILES)


@pytest.mark.parametrize("package", SIBLINGS)
def test_the_top_of_a_sibling_is_a_few_files_that_import_nothing_below_them(package):
    paper = papers_files(package)
    assert 0 < len(paper) <= 12
    for module in paper:
        assert {name for name in IMPORTS[module] if package_of(name) == package} <= paper, module


@pytest.mark.parametrize("package", SIBLINGS)
def test_the_papers_files_import_no_shared_interface(package):
    plain = {"fewlabels.errors", "fewlabels.labels"}
    for module in papers_files(package):
        assert {n for n in IMPORTS[module] if package_of(n) == "fewlabels"} <= plain, module


def test_backend_calls_sit_in_one_file():
    assert modules_that_import("msaeclust", {"tensorflow", "jax"}) == {"msaeclust.engine.backend"}


def test_keras_loads_only_when_a_network_is_needed():
    code = (
        "import sys, msaeclust.cli, msaeclust.competitors, classtering.cli\n"
        "from msaeclust import MSAEClust\n"
        "from classtering import Classtering\n"
        "from fewlabels import Committee\n"
        f"print(sorted({NETWORKS!r} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
