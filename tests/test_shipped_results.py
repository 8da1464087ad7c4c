"""The results that ship with the package are those of today's code."""

import pytest

from classtering.experiments import verdicts as classtering_verdicts
from classtering.experiments.reproduce import PAPER as CLASSTERING
from fewlabels.experiments.verifying import verify
from msaeclust.experiments import verdicts as msaeclust_verdicts
from msaeclust.experiments.reproduce import PAPER as MSAECLUST

PAPERS = {"msaeclust": MSAECLUST, "classtering": CLASSTERING}
SENTINELS = [(name, cell) for name, paper in PAPERS.items() for cell in paper.sentinels]


@pytest.fixture(scope="module")
def published():
    return {name: paper.published() for name, paper in PAPERS.items()}


@pytest.mark.parametrize(("name", "cell"), SENTINELS, ids=str)
def test_a_recomputed_cell_is_the_shipped_one(name, cell, published):
    checks = verify(published[name], cell)
    assert checks
    differing = [check for check in checks if not check.agrees]
    assert not differing, "if the change is meant, raise the revision and publish new results"


@pytest.mark.parametrize("name", PAPERS)
def test_shipped_cells_are_current_and_each_kind_has_a_sentinel(name, published):
    def kind(cell):
        method = cell.settings.get("method", "") if cell.experiment == "competitor" else ""
        return cell.experiment, method.partition(",")[0]

    paper, records = PAPERS[name], published[name].results.records.values()
    assert all(paper.is_current(record) and int(record.commit, 16) for record in records)
    assert set(map(kind, records)) == set(map(kind, paper.sentinels))


@pytest.mark.parametrize(
    ("verdicts", "paper"), [(msaeclust_verdicts, MSAECLUST), (classtering_verdicts, CLASSTERING)]
)
def test_verdicts_has_a_row_for_each_claim_and_reading(verdicts, paper):
    table = verdicts()
    assert list(table)[:5] == ["id", "claim", "reading", "verdict", "draws"]
    expected = [[claim.id, reading] for claim in paper.claims for reading in paper.readings]
    assert table[["id", "reading"]].to_numpy().tolist() == expected
