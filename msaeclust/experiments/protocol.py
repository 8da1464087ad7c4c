"""Which cells each preset of `msaeclust reproduce` runs (Sections V-C to V-F)."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from fewlabels.experiments import Cell
from msaeclust.engine.stacks import core_seconds, count_steps, plan_stacks
from msaeclust.engine.workers import count_workers
from msaeclust.experiments.trials import PAPER_SIZE, changed_defaults, competitor, ensemble
from msaeclust.member import Settings, Shape
from msaeclust.multiresolution import draw_widths


class Data(NamedTuple):
    title: str
    n_rows: int
    n_features: int
    n_classes: int


DATA = {
    "landsat": Data("Landsat", 4435, 36, 6),
    "spambase": Data("Spambase", 4601, 57, 2),
    "splice-integer": Data("Splice, integer", 3190, 60, 3),
    "mushroom-integer": Data("Mushroom, integer", 8124, 22, 2),
    "letter": Data("Letter", 20000, 16, 26),
    "mushroom-one-hot": Data("Mushroom, one-hot", 8124, 117, 2),
    "splice-one-hot": Data("Splice, one-hot", 3190, 287, 3),
    "usps": Data("USPS", 9298, 256, 10),
    "iris": Data("Iris", 150, 4, 3),
}
NARROW = ("landsat", "spambase", "splice-integer", "mushroom-integer", "letter")
WIDE = ("mushroom-one-hot", "splice-one-hot", "usps")
TABLE_I = (*NARROW, "usps")  # the six, with the numbers of columns that the paper prints
PICTURED = ("splice-integer", "splice-one-hot", "landsat")  # Fig. 5
COUNTS = (10, 20, 30, 40, 50)
SIZES = (10, 20, 30, 40, 50)  # Fig. 4
RIVALS = ("ITML", "PCKmeans", "MPCKmeans", "SeededKmeans")
TODAY = ("Label spreading", "Random forest")  # not in the paper
VARIANT_SIZE = 10
PAIRED_DRAWS = 3

# Each is compared with the first ten members of the same draw, at ten labels a class.
VARIANTS: dict[str, tuple[dict[str, Any], tuple[str, ...]]] = {
    "no labels": ({"classification_weight": 0.0}, NARROW),
    "equal widths": ({"equal_widths": True}, NARROW),
    "no decay": ({"decay": 0.0}, TABLE_I),
    "mean loss": ({"reconstruction": "mean"}, NARROW),
    "epsilon in root": ({"epsilon_in_root": True}, NARROW),
    "one order": ({"one_order": True}, NARROW),
    "full first layer": ({"full_first_layer": True}, ("landsat",)),
    "no floor": ({"bottleneck_floor": False}, ("iris",)),
}


def cells_of(preset: str) -> list[Cell]:
    """The preset's cells, in an order that lets a run cut short judge the most claims."""
    return list({"quick": _quick, "published": _published, "paper": _paper}[preset]())


def _quick() -> Iterator[Cell]:
    for data, per_class, draw in product(NARROW[:3], (10, 50), range(2)):
        yield from _competitors(data, per_class, draw, 2)
        yield _ensemble(data, per_class, [draw], [VARIANT_SIZE], 2)


def _published() -> Iterator[Cell]:
    def comparison(names: tuple[str, ...], counts: tuple[int, ...], draws: range) -> Iterator[Cell]:
        for draw, per_class, data in product(draws, counts, names):
            first = per_class == 10 and draw < PAIRED_DRAWS
            pictured = first and data in PICTURED
            sizes = SIZES if first and data in TABLE_I else (PAPER_SIZE,)
            yield from _competitors(data, per_class, draw, 5, pictured)
            yield _ensemble(data, per_class, [draw], list(sizes), 5, pictured=pictured)

    variants = sorted(_variants(PAIRED_DRAWS, 5), key=lambda cell: cell.settings["data"] == "usps")
    yield from comparison(NARROW, (10,), range(3))
    yield from comparison(NARROW, (50, 30), range(3))
    yield from variants[:-PAIRED_DRAWS]
    yield from comparison(NARROW, (20, 40), range(3))
    yield from comparison(WIDE, (10,), range(3))
    yield from variants[-PAIRED_DRAWS:]
    yield from comparison(NARROW, COUNTS, range(3, 5))
    yield from comparison(WIDE, (50, 30), range(3))


def _paper() -> Iterator[Cell]:
    """A cell holds five draws, which a GPU trains as one stack."""
    for first, per_class, data in product(range(0, 30, 5), COUNTS, NARROW + WIDE):
        draws = list(range(first, first + 5))
        pictured = per_class == 10 and first == 0 and data in PICTURED
        for draw in draws:
            yield from _competitors(data, per_class, draw, 30, pictured)
        yield _ensemble(data, per_class, draws, [PAPER_SIZE], 30, pictured=pictured)
    # Section V-E: ten ensembles of each size. Those of 30 members are among the cells above.
    for first, size, data in product((0, 5), SIZES, TABLE_I):
        if size != PAPER_SIZE:
            yield _ensemble(data, 10, list(range(first, first + 5)), [size], 30)
    yield from _variants(10, 30)


def _variants(n_draws: int, clusterings: int) -> Iterator[Cell]:
    for data, draw in product(NARROW, range(10)):
        yield Cell(changed_defaults, {"data": data, "draw": draw})
    for per_class, draw in product(COUNTS[1:], range(n_draws)):  # its effect grows with the labels
        mean_loss = VARIANTS["mean loss"][0]
        yield _ensemble("spambase", per_class, [draw], [VARIANT_SIZE], clusterings, mean_loss)
    for changes, names in [({}, ("iris",)), *VARIANTS.values()]:
        for data, draw in product(names, range(n_draws)):
            yield _ensemble(data, 10, [draw], [VARIANT_SIZE], clusterings, changes)


def _ensemble(
    data: str,
    per_class: int,
    draws: list[int],
    sizes: list[int],
    clusterings: int,
    changes: dict[str, Any] | None = None,
    pictured: bool = False,
) -> Cell:
    settings = {"data": data, "per_class": per_class, "draws": draws, "sizes": sizes}
    settings |= {"clusterings": clusterings, "changes": changes or {}, "pictured": pictured}
    kmeans = clusterings * _kmeans_seconds(data, sum(sizes) * 3 * DATA[data].n_features / 8)
    seconds = len(draws) * (_training_seconds(data, per_class, max(sizes)) + kmeans)
    return Cell(ensemble, settings, seconds / count_workers(None))


def _competitors(
    data: str, per_class: int, draw: int, clusterings: int, pictured: bool = False
) -> Iterator[Cell]:
    """k-means ignores the labels, so it runs at one label count only."""
    for method in ("k-means",) * (per_class == 10) + RIVALS + TODAY:
        settings = {"data": data, "method": method, "per_class": per_class, "draw": draw}
        settings |= {"clusterings": clusterings, "pictured": pictured and method == "ITML"}
        yield Cell(competitor, settings, clusterings * _kmeans_seconds(data, DATA[data].n_features))


@cache
def _training_seconds(data: str, per_class: int, size: int) -> float:
    _, n_rows, d, n_classes = DATA[data]
    rng = np.random.default_rng(0)
    shapes = [Shape(d, *draw_widths(d, rng), n_classes) for _ in range(size)]
    n_steps = count_steps(n_rows, per_class * n_classes, Settings())
    return core_seconds(plan_stacks(shapes, n_steps), n_steps)


def _kmeans_seconds(data: str, n_columns: float) -> float:
    return 0.1 + 4e-8 * DATA[data].n_rows * n_columns * (5 + DATA[data].n_classes)
