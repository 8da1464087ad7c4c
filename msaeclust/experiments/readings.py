"""The two readings of the paper, each a whole set of answers to what it leaves open."""

from typing import NamedTuple

from fewlabels.experiments.cells import Json


class Reading(NamedTuple):
    title: str
    changes: dict[str, Json]  # to MSAEClust as printed
    itml: str
    first_draw: int


READINGS = {
    # Is the paper right, as written?
    "printed": Reading("As printed", {}, "ITML", first_draw=0),
    # Can its results be had at all? These settings were found by looking at results, so they are
    # judged on draws that were not looked at.
    "program": Reading(
        "As the authors' program",
        {"reconstruction": "mean", "decay": 0.0, "bottleneck_floor": False},
        "ITML 0.3.0",
        first_draw=100,
    ),
}
