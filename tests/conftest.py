import os
from pathlib import Path

import pytest
from hypothesis import settings

from fewlabels.experiments.cells import Record, distinct
from fewlabels.experiments.paper import Study
from fewlabels.experiments.reporting import verdicts_frame
from fewlabels.experiments.store import Results

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def _existing(folder):
    if not folder.is_dir():
        pytest.skip(f"needs the outside data in {folder}")
    return folder


@pytest.fixture(scope="session")
def data_folder():
    """The papers' datasets, which are not part of the project."""
    return _existing(Path(os.environ.get("MSAECLUST_DATA", SHARED / "data")))


@pytest.fixture(scope="session")
def reference_folder():
    """Recorded outputs of the authors' programs, which are not part of the project."""
    return _existing(SHARED / "reference")


@pytest.fixture
def judge_made_up():
    """A paper's verdicts by id and reading, once each cell that it asks for has a made-up value."""

    def judge(paper, value_of):
        records = []
        while steps := (study := Study(paper, Results(records))).steps():
            records += [
                Record(cell.experiment, cell.settings, value_of(cell), 0, "", {}, cell.revision)
                for cell in distinct(cell for step in steps for cell in step)
            ]
        return verdicts_frame(study).set_index(["id", "reading"])["verdict"]

    return judge
