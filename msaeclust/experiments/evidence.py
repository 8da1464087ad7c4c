"""The scores of one reading, by dataset, method, label count and draw."""

from collections.abc import Callable, Mapping
from copy import replace
from dataclasses import dataclass
from functools import partial

import numpy as np

from fewlabels.experiments.cells import Cell, Json
from fewlabels.experiments.intervals import Estimate, mean_interval
from fewlabels.experiments.store import Results
from msaeclust.experiments.ensembles import PAPER_SIZE, VARIANT_SIZE
from msaeclust.experiments.protocol import (
    INTEGER,
    OURS,
    PICTURED,
    PROTOCOLS,
    SIX,
    SIZES,
    SPAMBASE,
    WIDE,
    Protocol,
    cell_of,
    competitor_cell,
    ensemble_cell,
)
from msaeclust.experiments.readings import READINGS, Reading
from msaeclust.experiments.revisions import REVISIONS

type OfDraw = Callable[[int], float]
type Ensemble = tuple[str, int, int, int, frozenset[tuple[str, Json]]]

SPAMBASE_SIZES = (10, 30, 40)  # Section V-E gives a figure for each


@dataclass(frozen=True)
class Evidence:
    """Draws count from 0, whatever the reading's first seed. What has not run is NaN.

    The last three fields are guesses at what the paper omits.
    """

    results: Results
    stored: Mapping[Ensemble, Cell]
    protocol: Protocol
    reading: Reading
    itml_guess: str = ""
    constraint_guess: str = ""
    sensitivity_count: int = 10  # the labels a class behind Fig. 4

    def counts(self, data: str) -> tuple[int, ...]:
        wide = data in WIDE or data in INTEGER.values()
        return self.protocol.wide_counts if wide else self.protocol.counts

    def most_draws(self, data: str) -> int | None:
        """The limit on comparisons that train MSAEClust on this dataset."""
        return self.protocol.wide_draws if data in WIDE else None

    def score(self, data: str, method: str, count: int, draw: int, measure: str = "nmi") -> float:
        """The mean over a draw's clusterings."""
        return _mean(self.measured(data, method, count, draw, measure))

    def measured(self, data: str, method: str, count: int, draw: int, measure: str) -> Json | None:
        pictured = measure in ("purity", "points")
        if method == OURS:
            size = PAPER_SIZE if pictured else self.protocol.members
            return self._trained(data, count, draw, size, {}, measure)
        if method == "ITML":
            method = self.reading.itml + self.itml_guess
        elif method in ("PCKmeans", "MPCKmeans"):
            method += self.constraint_guess
        elif method == "k-means":  # It ignores the labels.
            count = 10
        seed, clusterings = self.reading.first_draw + draw, self.protocol.clusterings
        value = self.results.value(
            competitor_cell(data, method, count, seed, clusterings, pictured)
        )
        return value and value[measure]

    def gap(self, data: str, method: str, other: str, measure: str = "nmi") -> OfDraw:
        """`method` minus `other`. A draw's label counts share rows, so they are averaged."""

        def of_draw(draw: int) -> float:
            ours, theirs = (
                [self.score(data, name, count, draw, measure) for count in self.counts(data)]
                for name in (method, other)
            )
            return float(np.mean(ours) - np.mean(theirs))

        return of_draw

    def of_size(self, data: str, size: int, draw: int) -> float:
        """Fig. 4. A smaller ensemble is the first members of a larger one."""
        count = 10 if data in WIDE else self.sensitivity_count
        together = SPAMBASE_SIZES if data == SPAMBASE and size in SPAMBASE_SIZES else SIZES
        return _mean(self._trained(data, count, draw, size, {}, "nmi", together))

    def effect(self, data: str, changes: dict[str, Json], draw: int) -> float:
        """What a change does to the NMI of ten members, at ten labels a class."""
        changed, plain = (
            _mean(self._trained(data, 10, draw, VARIANT_SIZE, one, "nmi")) for one in (changes, {})
        )
        return changed - plain

    def cka(self, data: str, changes: dict[str, Json], draw: int) -> float:
        settings = {"data": data, "draw": self.reading.first_draw + draw}
        settings |= {"changes": self.reading.changes | changes}
        value = self.results.value(cell_of("similarity", settings))
        return value["cka"] if value else np.nan

    def up_to(self, draws: int) -> Evidence:
        """The same evidence, for figures and tables of no more draws than these."""
        shown = min(self.protocol.shown_draws, draws)
        deviations = min(self.protocol.deviation_draws, draws)
        fewer = self.protocol._replace(shown_draws=shown, deviation_draws=deviations)
        return replace(self, protocol=fewer)

    def shown(self, of_draw: OfDraw) -> Estimate:
        """For a figure or a table: a fixed number of draws, with a plain 95% interval."""
        return mean_interval([of_draw(draw) for draw in range(self.protocol.shown_draws)])

    def level(self, data: str, method: str, count: int, measure: str = "nmi") -> Estimate:
        return self.shown(partial(self.score, data, method, count, measure=measure))

    def _trained(
        self,
        data: str,
        count: int,
        draw: int,
        size: int,
        changes: dict[str, Json],
        measure: str,
        together: tuple[int, ...] = (),
    ) -> Json | None:
        """A measure of one ensemble, from any stored cell that has it."""
        seed, all_changes = self.reading.first_draw + draw, self.reading.changes | changes
        cell = self.stored.get((data, count, seed, size, frozenset(all_changes.items())))
        if cell is None or (measure in ("purity", "points") and not cell.settings["pictured"]):
            sizes = (size,) if changes else self._sizes(data, count, draw, together or (size,))
            pictured = data in PICTURED and count == 10 and PAPER_SIZE in sizes
            clusterings = self.protocol.clusterings
            cell = ensemble_cell(data, count, seed, sizes, clusterings, all_changes, pictured)
        rows = self.results.value(cell) or []
        return next((r[measure] for r in rows if (r["draw"], r["size"]) == (seed, size)), None)

    def _sizes(self, data: str, count: int, draw: int, asked: tuple[int, ...]) -> tuple[int, ...]:
        """The sizes to train at once, so that other claims and Fig. 4 need not train them again."""
        if data not in SIX or self.protocol.members != PAPER_SIZE:
            return asked
        if count == 10 and draw < self.protocol.shown_draws:
            return SIZES
        return SPAMBASE_SIZES if data == SPAMBASE and set(asked) <= {*SPAMBASE_SIZES} else asked


def evidence_of(results: Results, preset: str) -> dict[str, Evidence]:
    """Each reading's evidence. Where cells overlap, the fullest serves, so that its sizes pair."""
    protocol, stored = PROTOCOLS[preset], {}
    cells = [
        cell_of(record.experiment, record.settings)
        for record in results.records.values()
        if (record.experiment, record.revision) == ("ensemble", REVISIONS[OURS])
        and record.settings["clusterings"] == protocol.clusterings
    ]
    for cell in sorted(
        cells, key=lambda c: (c.settings["pictured"], len(c.settings["sizes"]), c.key)
    ):
        data, count, changes = (cell.settings[name] for name in ("data", "per_class", "changes"))
        for seed in cell.settings["draws"]:
            for size in cell.settings["sizes"]:
                stored[data, count, seed, size, frozenset(changes.items())] = cell
    return {name: Evidence(results, stored, protocol, one) for name, one in READINGS.items()}


def _mean(measured: Json | None) -> float:
    return np.nan if measured is None else float(np.mean(measured))
