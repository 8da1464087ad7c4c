"""A paper's experiments as a whole, and the part of them that a user selects."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from fewlabels.experiments.cells import Cell, Json, Record, distinct
from fewlabels.experiments.claims import Claims
from fewlabels.experiments.judging import Judgement, judge
from fewlabels.experiments.looks import Schedule
from fewlabels.experiments.store import Results


class Preset(NamedTuple):
    """When to look, and whether open claims ask for cells. If not, only the figures do."""

    looks: tuple[int, ...] = Schedule().looks
    follows_claims: bool = True


def option_name(dataset: str) -> str:
    """A dataset as `--dataset` names it."""
    return dataset.lower().replace(" ", "-")


class Selection(NamedTuple):
    """What to work on. An empty choice is everything."""

    claims: Sequence[str] = ()
    datasets: Sequence[str] = ()
    readings: Sequence[str] = ()
    draws: int | None = None
    preset: str = "published"

    @property
    def is_whole(self) -> bool:
        return not (self.claims or self.datasets or self.readings or self.draws)

    def admits(self, cell: Cell) -> bool:
        """Whether the cell is on a chosen dataset, or on a variant that begins with its name."""
        name = option_name(str(cell.settings.get("data")))
        return not self.datasets or name.startswith(tuple(self.datasets))


@dataclass(frozen=True)
class Paper[Evidence]:
    """What `reproduce` needs to know of a paper."""

    name: str
    claims: Claims[Evidence]
    headlines: Sequence[str]  # the ids of the claims that the README shows
    plotted: Sequence[str]  # and of those in the figure of effects
    readings: Mapping[str, str]  # each one's title
    datasets: Sequence[str]
    presets: Mapping[str, Preset]
    cell_of: Callable[[str, dict[str, Json]], Cell]  # today's cell for an experiment and settings
    evidence: Callable[[Results, str], Mapping[str, Evidence]]  # for a preset, by reading
    # Reads the cells behind a reading's figures and tables, up to a number of draws.
    background: Callable[[Evidence, int | None], object]
    sentinels: Sequence[Cell]  # cheap cells of every kind, on data that need no download
    tolerance: Callable[[Cell, str], float | None]  # of a measure; None if it isn't compared
    figures: Mapping[str, Callable[[Mapping[str, Evidence]], Figure]]
    tables: Callable[[Mapping[str, Evidence]], Mapping[str, str]]
    shipped: Path

    def is_current(self, record: Record) -> bool:
        """Whether today's code would compute the same."""
        try:
            return self.cell_of(record.experiment, record.settings).key == record.key
        except KeyError:  # an experiment or a dataset that is no longer run
            return False

    def published(self) -> Study[Evidence]:
        """The results that ship with the package."""
        return Study(self, Results.load(self.shipped))


@dataclass(frozen=True)
class Study[Evidence]:
    """The selected part of a paper's experiments, as far as some results take it."""

    paper: Paper[Evidence]
    results: Results
    selection: Selection = Selection()  # noqa: RUF009 - a tuple

    @cached_property
    def evidence(self) -> Mapping[str, Evidence]:
        return self.paper.evidence(self.results, self.selection.preset)

    @property
    def readings(self) -> Sequence[str]:
        return self.selection.readings or list(self.paper.readings)

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.paper.presets[self.selection.preset].looks, self.selection.draws)

    @cached_property
    def judgements(self) -> list[Judgement[Evidence]]:
        return [
            judge(claim, reading, self.evidence[reading], self.results, self.schedule)
            for claim in self.paper.claims
            if not self.selection.claims or claim.id in self.selection.claims
            for reading in self.readings
        ]

    def steps(self) -> list[list[Cell]]:
        """What can be run next: the cells of each open comparison's next look."""
        if not (self.paper.presets[self.selection.preset].follows_claims or self.selection.claims):
            return []
        looks = (look for judgement in self.judgements for look in judgement.open_looks())
        return [cells for look in looks if (cells := self._admitted(look.wanted))]

    def background(self) -> list[Cell]:
        """The cells that the figures and tables show, whether a claim needs them or not."""
        if self.selection.claims:
            return []
        read, draws = self.paper.background, self.selection.draws
        _, cells = self.results.trace(
            lambda: [read(self.evidence[r], draws) for r in self.readings]
        )
        published = self.selection.is_whole and self.selection.preset == "published"
        return self._admitted([*(self.paper.sentinels if published else ()), *cells])

    def used(self) -> list[Cell]:
        """The stored cells that the verdicts, figures and tables rest on."""
        judged = (cell for one in self.judgements for look in one.looks() for cell in look.used)
        return [c for c in self._admitted([*judged, *self.background()]) if c in self.results]

    def _admitted(self, cells: Iterable[Cell]) -> list[Cell]:
        return [cell for cell in distinct(cells) if self.selection.admits(cell)]
