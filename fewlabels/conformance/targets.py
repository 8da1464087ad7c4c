"""An end-to-end target: a table, and the scores that a whole port should reach on it."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fewlabels.conformance.cases import FORMAT, Inputs, read_json, write_json
from fewlabels.errors import InputError
from fewlabels.experiments.sampling import nmi
from fewlabels.labels import UNLABELLED

FOLDER = "targets"


class Run(NamedTuple):
    """Each row's cluster and class after one fit."""

    clusters: np.ndarray
    classes: np.ndarray


class Verdict(NamedTuple):
    """A score's mean over the runs, and the range that it should lie in."""

    score: str
    mean: float
    low: float
    high: float

    @property
    def reached(self) -> bool:
        return self.low <= self.mean <= self.high

    def __str__(self) -> str:
        place = "within" if self.reached else "OUTSIDE"
        return f"mean {self.score} {self.mean:.3f} is {place} {self.low:g} to {self.high:g}"


class Target(NamedTuple):
    """`inputs["labels"]` has a draw of labels for each run. `ranges` bound the mean scores."""

    name: str
    inputs: Inputs
    truth: np.ndarray
    ranges: Mapping[str, tuple[float, float]]

    def judge(self, runs: list[Run]) -> list[Verdict]:
        draws = np.asarray(self.inputs["labels"])
        scores = [self._scores(run, labels) for run, labels in zip(runs, draws, strict=True)]
        return [
            Verdict(name, float(np.mean([score[name] for score in scores])), low, high)
            for name, (low, high) in self.ranges.items()
        ]

    def _scores(self, run: Run, labels: np.ndarray) -> dict[str, float]:
        return {
            "nmi": nmi(self.truth, run.clusters),
            "accuracy": float(np.mean((run.classes == self.truth)[labels == UNLABELLED])),
            "clusters": len(np.unique(run.clusters)),
        }


def write_target(target: Target, kit: Path) -> Path:
    path = kit / FOLDER / f"{target.name}.json"
    path.parent.mkdir(exist_ok=True)
    parts = {"inputs": target.inputs, "truth": target.truth, "ranges": target.ranges}
    write_json({"format": FORMAT} | parts, path)
    return path


def read_target(path: Path) -> Target:
    match read_json(path):
        case {"format": version, "inputs": inputs, "truth": truth, "ranges": ranges}:
            if version == FORMAT:
                return Target(path.stem, inputs, np.array(truth), ranges)
    raise InputError(f"{path} is not a target of kit format {FORMAT}: name the kit's folder first")


def read_runs(path: Path, target: Target) -> list[Run]:
    """A port's answer to a target."""
    try:
        listed = [[run[key] for key in Run._fields] for run in read_json(path)["runs"]]
    except KeyError, TypeError:
        layout = '{"runs": [{"clusters": [...], "classes": [...]}, ...]}'
        raise InputError(f"{path} must have the layout {layout}") from None
    n_runs, n_rows = np.shape(target.inputs["labels"])
    if len(listed) != n_runs:
        raise InputError(f"{path} has {len(listed)} runs, and the target has {n_runs}")
    for number, run in enumerate(listed, 1):
        for key, values in zip(Run._fields, run, strict=True):
            if not (isinstance(values, list) and len(values) == n_rows and all(map(_code, values))):
                raise InputError(
                    f"{path}: {key} of run {number} must be a list of {n_rows} whole numbers, "
                    "one for each row and none negative"
                )
    return [Run(*np.array(run, dtype=int)) for run in listed]


def _code(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value < 2**31 and value == int(value)
