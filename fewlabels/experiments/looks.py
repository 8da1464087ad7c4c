"""Draw until it is decided: one comparison, looked at after fixed numbers of draws."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from fewlabels.experiments.cells import Cell
from fewlabels.experiments.claims import Comparison
from fewlabels.experiments.intervals import Estimate
from fewlabels.experiments.standards import Finding
from fewlabels.experiments.store import Results

ERROR_RATE = 0.05


class Schedule(NamedTuple):
    """The numbers of draws after which to look, and a limit on the draws if one was asked for."""

    looks: tuple[int, ...] = (5, 10, 20, 30)
    most_draws: int | None = None

    @property
    def confidence(self) -> float:
        """Bonferroni's: the intervals of all looks hold together in 95% of runs."""
        return 1 - ERROR_RATE / len(self.looks)


@dataclass(frozen=True)
class Look:
    """Where a comparison stands: at the first look that decided it, or at its last stored draw."""

    comparison: Comparison
    estimate: Estimate
    outcome: str
    finding: Finding | None
    draws: int
    used: list[Cell]
    wanted: list[Cell]  # for the next look
    draws_needed: int  # to decide it, if its mean and spread stay as they are

    @property
    def possible(self) -> set[Finding]:
        """The findings that it may yet end with."""
        zones = self.comparison.standard.zones
        return {self.finding} if self.finding else {*zones.values(), "too close"}


def look_at(comparison: Comparison, results: Results, schedule: Schedule) -> Look:
    """Take the stored draws in order, up to the first look that decides or the first gap."""
    standard, last = comparison.standard, schedule.looks[-1]
    values: list[float] = []
    used: list[Cell] = []

    def decide(values: list[float]) -> Finding | None:
        estimate = standard.interval(values, schedule.confidence)
        return standard.finding(estimate, len(values) == last)

    finding = None
    for draw in range(min(schedule.most_draws or last, last)):
        value, cells = results.trace(partial(comparison.of_draw, draw))
        if results.missing(cells):
            break
        values.append(value)
        used += cells
        if len(values) in schedule.looks and (finding := decide(values)):
            break

    draws = len(values)
    later = [] if finding else [look for look in schedule.looks if look > draws]
    allowed = schedule.most_draws or comparison.most_draws or last
    coming = range(draws, min(later[0], allowed)) if later else []
    _, wanted = results.trace(lambda: [comparison.of_draw(draw) for draw in coming])
    enough = (n for n in later if draws < 2 or decide(np.resize(values, n).tolist()))
    estimate = standard.interval(values, schedule.confidence)
    outcome = standard.outcome(estimate, draws == last) if finding else "open"
    wanted, needed = results.missing(wanted), next(enough, draws)
    return Look(comparison, estimate, outcome, finding, draws, used, wanted, needed)
