"""The datasets, methods and cells of Sections V-A to V-F."""

from typing import NamedTuple

from fewlabels.experiments.cells import Cell, Json
from msaeclust.experiments.ensembles import PAPER_SIZE, VARIANT_SIZE, ensemble, similarity
from msaeclust.experiments.readings import READINGS
from msaeclust.experiments.revisions import REVISIONS
from msaeclust.experiments.rivals import changed_defaults, competitor


class Data(NamedTuple):
    """A dataset, and about how many seconds two cores take for 30 members and for one k-means."""

    title: str
    training_seconds: float
    kmeans_seconds: float


DATA = {
    "splice-one-hot": Data("Splice", 130, 0.2),
    "landsat": Data("Landsat", 20, 0.1),
    "mushroom-one-hot": Data("Mushroom", 70, 0.1),
    "spambase": Data("Spambase", 24, 0.05),
    "letter": Data("Letter", 27, 0.6),
    "usps": Data("USPS", 300, 1.0),
    "splice-integer": Data("Splice, integer", 20, 0.1),
    "mushroom-integer": Data("Mushroom, integer", 15, 0.05),
    "iris": Data("Iris", 15, 0.02),
    "wine": Data("Wine", 15, 0.02),
    "digits": Data("Digits", 20, 0.1),
}
SIX = SPLICE, LANDSAT, MUSHROOM, SPAMBASE, LETTER, USPS = tuple(DATA)[:6]  # Table I
WIDE = (SPLICE, MUSHROOM, USPS)
NARROW = (LANDSAT, SPAMBASE, LETTER)
INTEGER = {SPLICE: "splice-integer", MUSHROOM: "mushroom-integer"}
PICTURED = (SPLICE, LANDSAT)  # Fig. 5
COUNTS = (10, 20, 30, 40, 50)  # labels a class
SIZES = (10, 20, 30, 40, 50)  # Fig. 4
OURS = "MSAEClust"
RIVALS = ("ITML", "PCKmeans", "MPCKmeans", "SeededKmeans")
TODAY = ("Label spreading", "Random forest")  # not in the paper
PICTURE_SECONDS = 12


class Protocol(NamedTuple):
    """The grid of a preset. The defaults are what the docs show."""

    datasets: tuple[str, ...] = SIX
    counts: tuple[int, ...] = COUNTS
    wide_counts: tuple[int, ...] = (10, 30, 50)
    wide_draws: int = 10  # the most draws of MSAEClust on a wide set
    members: int = PAPER_SIZE
    clusterings: int = 5
    shown_draws: int = 5  # in figures and tables
    deviation_draws: int = 3


PROTOCOLS = {
    "quick": Protocol(
        (LANDSAT, SPAMBASE),
        (10, 50),
        members=VARIANT_SIZE,
        clusterings=2,
        shown_draws=2,
        deviation_draws=0,
    ),
    "published": Protocol(),
    "paper": Protocol(
        wide_counts=COUNTS, wide_draws=30, clusterings=30, shown_draws=30, deviation_draws=10
    ),
}

# Each is compared with the first ten members of the same draw, at ten labels a class.
CHEAP = (*NARROW, *INTEGER.values())
DEVIATIONS: dict[str, tuple[dict[str, Json], tuple[str, ...]]] = {
    "mean loss": ({"reconstruction": "mean"}, CHEAP),
    "no decay": ({"decay": 0.0}, (*CHEAP, USPS)),
    "no floor": ({"bottleneck_floor": False}, ("iris",)),
    "full first layer": ({"full_first_layer": True}, (LANDSAT,)),
    "epsilon in root": ({"epsilon_in_root": True}, CHEAP),
    "one order": ({"one_order": True}, CHEAP),
}
EXPERIMENTS = {f.__name__: f for f in (ensemble, similarity, competitor, changed_defaults)}


def cell_of(experiment: str, settings: dict[str, Json]) -> Cell:
    """The cell with these settings, its forecast and its method's revision."""
    data = DATA[settings["data"]]
    seconds = data.kmeans_seconds * settings.get("clusterings", 1)
    method = settings.get("method", "k-means").partition(", ")[0]
    if experiment in ("ensemble", "similarity"):
        method, sizes = OURS, settings.get("sizes", [VARIANT_SIZE])
        seconds = seconds * len(sizes) + data.training_seconds * max(sizes) / PAPER_SIZE
        seconds *= len(settings.get("draws", [0]))
    seconds += PICTURE_SECONDS * settings.get("pictured", False)
    return Cell(EXPERIMENTS[experiment], settings, seconds, REVISIONS[method])


def ensemble_cell(
    data: str,
    per_class: int,
    draw: int,
    sizes: tuple[int, ...],
    clusterings: int,
    changes: dict[str, Json],
    pictured: bool = False,
) -> Cell:
    settings = {"data": data, "per_class": per_class, "draws": [draw], "sizes": sizes}
    settings |= {"clusterings": clusterings, "changes": changes, "pictured": pictured}
    return cell_of("ensemble", settings)


def competitor_cell(
    data: str, method: str, per_class: int, draw: int, clusterings: int, pictured: bool = False
) -> Cell:
    settings = {"data": data, "method": method, "per_class": per_class, "draw": draw}
    return cell_of("competitor", settings | {"clusterings": clusterings, "pictured": pictured})


SENTINELS = [
    *(competitor_cell("digits", method, 5, 0, 1) for method in REVISIONS if method != OURS),
    cell_of("changed_defaults", {"data": "digits", "draw": 0}),
    ensemble_cell("wine", 10, 0, (VARIANT_SIZE,), 1, {}),
    *(
        cell_of("similarity", {"data": "wine", "draw": 0, "changes": reading.changes})
        for reading in READINGS.values()
    ),
]


def tolerance(cell: Cell, measure: str) -> float | None:
    """How far rounding may move a measure. It grows in training, and differs between backends."""
    if measure == "purity":
        return 0.02
    if measure not in ("nmi", "cka", "loss", "gamma", "one start", "arithmetic NMI"):
        return None  # One row's cluster moves the NMI of 20 labelled rows, and t-SNE is chaotic.
    long_training = cell.function in (ensemble, similarity) and cell not in SENTINELS
    return 0.01 if long_training else 0.002
