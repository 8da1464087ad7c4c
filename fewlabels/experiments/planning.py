"""Run a study until its claims are decided, the cheapest decisions first."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fewlabels.experiments.cells import Cell, distinct, total_seconds
from fewlabels.experiments.paper import Paper, Selection, Study
from fewlabels.experiments.runner import Failure, run_cells
from fewlabels.experiments.store import Results

ROUND_SECONDS = 60  # Steps up to this cost run together, to spare judging again after each.


class Run[Evidence](NamedTuple):
    study: Study[Evidence]
    n_computed: int
    failures: list[Failure]


def run_study[Evidence](
    paper: Paper[Evidence],
    selection: Selection,
    folder: Path,
    reuse: Sequence[Path] = (),
    scheduler: str | None = None,
) -> Run[Evidence]:
    """Judge, run what is cheapest, and judge again. A cell that fails waits for the next run."""
    n_computed, failures = 0, list[Failure]()
    while True:
        study = Study(paper, Results.load(folder, *reuse), selection)
        cells = next_round(study, {failure.cell.key for failure in failures}, scheduler is not None)
        if not cells:
            return Run(study, n_computed, failures)
        failed = run_cells(cells, folder, reuse=reuse, scheduler=scheduler)
        n_computed += len(cells) - len(failed)
        failures += failed


def next_round[Evidence](study: Study[Evidence], failed: set[str], all_at_once: bool) -> list[Cell]:
    """The cheapest steps, or all of them for a cluster. The figures' dear cells come last."""
    steps = [[cell for cell in step if cell.key not in failed] for step in study.steps()]
    steps = sorted(filter(None, steps), key=total_seconds)
    shown = [cell for cell in study.results.missing(study.background()) if cell.key not in failed]
    if steps and not all_at_once:
        dearest = max(total_seconds(steps[0]), ROUND_SECONDS)
        steps = [step for step in steps if total_seconds(step) <= dearest]
        shown = [cell for cell in shown if cell.seconds <= ROUND_SECONDS / 10]
    return distinct([*(cell for step in steps for cell in step), *shown])
