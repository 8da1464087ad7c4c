"""Recompute stored cells, and compare."""

import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from numbers import Real
from typing import NamedTuple

import numpy as np

from fewlabels.experiments.cells import Cell, Json, total_seconds
from fewlabels.experiments.paper import Study

SAMPLE_SECONDS = 100


class Check(NamedTuple):
    """One measure of one cell."""

    measure: str
    stored: float
    ours: float
    tolerance: float

    @property
    def agrees(self) -> bool:
        return abs(self.ours - self.stored) <= self.tolerance


def cells_to_verify[Evidence](study: Study[Evidence]) -> list[Cell]:
    """All stored cells of a selection; else the sentinels and a sample, about two minutes' worth.

    The sample takes each experiment and method in turn.
    """
    if not study.selection.is_whole:
        return study.used()
    chosen = list(study.paper.sentinels)
    others = [cell for cell in study.used() if cell not in chosen]
    kinds = defaultdict(list)
    for cell in random.Random(0).sample(others, len(others)):
        if cell.seconds <= SAMPLE_SECONDS / 5:
            kinds[cell.experiment, cell.settings.get("method")].append(cell)
    spent = total_seconds(chosen)
    for cell in (cell for turn in zip_longest(*kinds.values()) for cell in turn if cell):
        if spent + cell.seconds <= SAMPLE_SECONDS:
            chosen.append(cell)
            spent += cell.seconds
    return chosen


def verify[Evidence](study: Study[Evidence], cell: Cell) -> list[Check]:
    """Run the cell again, and set each of its measures beside the stored one."""
    stored, ours = (dict(_measures(v)) for v in (study.results.value(cell), cell.compute().value))
    return [
        Check(name, stored.get(name, np.nan), ours.get(name, np.nan), tolerance)
        for name in stored | ours
        if (tolerance := study.paper.tolerance(cell, name.rpartition("/")[2])) is not None
    ]


def _measures(value: Json, path: str = "") -> Iterator[tuple[str, float]]:
    """Each number in a cell's value under its path. A list of numbers counts as their mean."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = value[0] if len(value) == 1 else dict(enumerate(value))
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _measures(inner, f"{path}/{name}")
    elif isinstance(value, Real | list):
        yield path.removeprefix("/"), float(np.mean(np.asarray(value, dtype=float)))
