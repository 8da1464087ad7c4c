"""The measures under one search, by case and draw."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from classtering.experiments import trials
from classtering.experiments.protocol import (
    FIRST_DRAW,
    SHOWN_DRAWS,
    Case,
    Trial,
    case_cell,
    cell_of,
)
from fewlabels.experiments.cells import Cell, Json
from fewlabels.experiments.intervals import Estimate, mean_interval
from fewlabels.experiments.store import Results

type OfDraw = Callable[[int], float]


@dataclass(frozen=True)
class Evidence:
    """Draws count from 0. What has not run, or is not defined on a draw, is NaN.

    The last two fields are guesses at what the report omits.
    """

    results: Results
    search: str
    shown_draws: int
    cake: str = "Cake"
    plain_method: str = "DBSCAN"

    def fitted(self, case: Case, measure: str, changes: dict[str, Json] | None = None) -> OfDraw:
        """A measure of the plain fit."""
        return self.measured(trials.fit, case, measure, search=self.search, changes=changes or {})

    def tried(self, trial: Trial, case: Case, measure: str) -> OfDraw:
        """A measure of another trial that runs this search."""
        return self.measured(trial, case, measure, search=self.search)

    def measured(self, trial: Trial, case: Case, measure: str, **settings: Json) -> OfDraw:
        return lambda draw: self._read(
            case_cell(trial, case, draw=FIRST_DRAW + draw, **settings), measure
        )

    def plain_clusters(self, draw: int) -> float:
        settings = {"data": self.cake, "method": self.plain_method, "draw": FIRST_DRAW + draw}
        return self._read(cell_of("plain_clusters", settings), "S")

    def picture(self, case: Case) -> dict[str, Json] | None:
        return self.results.value(case_cell(trials.picture, case, draw=0))

    def shown(self, of_draw: OfDraw) -> Estimate:
        """For a table: a fixed number of draws, with a plain 95% interval."""
        return mean_interval([of_draw(draw) for draw in range(self.shown_draws)])

    def _read(self, cell: Cell, measure: str) -> float:
        return (self.results.value(cell) or {}).get(measure, np.nan)


def evidence_of(results: Results, preset: str) -> dict[str, Evidence]:
    return {search: Evidence(results, search, SHOWN_DRAWS[preset]) for search in trials.SEARCHES}


def minus(one: OfDraw, other: OfDraw) -> OfDraw:
    return lambda draw: one(draw) - other(draw)
