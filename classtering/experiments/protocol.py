"""Which cells each preset of `classtering reproduce` runs."""

from collections.abc import Callable, Iterator
from typing import Any

from classtering.experiments import departures, trials
from classtering.experiments.trials import SEARCHES
from fewlabels.experiments import Cell

type Case = tuple[str, int]  # a set, and its labels a class

FIGURE_CASES: dict[int, Case] = {
    2: ("Cake", 2),
    3: ("Cake", 20),
    4: ("Cake", 200),
    5: ("Gauss", 2),
    6: ("Gauss", 20),
    7: ("Gauss", 200),
    8: ("Chain", 2),
    9: ("Ring", 2),
}
PLANTED, WIDE, TINY = ("Planted", 5), ("Wide Chain", 2), ("Tiny", 1)
NEW_CLASSES = (PLANTED, ("Iris", 5))
MANIFOLDS = (("Chain", 2), ("Ring", 2))
SAMPLER = (("Cake", 20), *MANIFOLDS)

# Changes to the estimator under our search, each compared with the same draw without it.
VARIANTS: dict[str, tuple[dict[str, Any], tuple[Case, ...]]] = {
    "label spreading": ({"spread_labels": True}, MANIFOLDS),
    "isotropic noise": ({"noise": "isotropic"}, (("Wine", 5),)),
    "d factors": ({"n_factors": 13}, (("Wine", 5),)),
    "low floor": ({"noise_floor": 1e-6}, (("Three digits", 10), ("Gauss with coins", 20))),
}
DEPARTURES: dict[str, tuple[Callable[..., dict[str, float]], tuple[Case, ...]]] = {
    "no cross-covariance": (departures.no_cross_covariance, (("Cake", 20), ("Wine", 5))),
    "learnt concentrations": (departures.learnt_concentrations, (PLANTED,)),
}

# The draws of the figures' cases, and of everything else. The paper shows one draw of each figure.
DRAWS = {"quick": (2, 2), "published": (20, 10), "paper": (100, 100)}
SECONDS = 0.65


def cells_of(preset: str) -> list[Cell]:
    """The preset's cells, a draw at a time. Each preset contains the smaller ones."""
    cells = [_cell(trials.picture, case, draw=0) for case in FIGURE_CASES.values()]
    main_draws, other_draws = DRAWS[preset]
    for draw in range(main_draws):
        cells += _fits(list(FIGURE_CASES.values()), draw)
        if draw < other_draws:
            cells += [*_other_claims(draw), *_deviations(draw)]
    return list({cell.key: cell for cell in cells}.values())


def _fits(cases: list[Case], draw: int) -> Iterator[Cell]:
    for case in cases:
        for search in SEARCHES:
            yield _cell(trials.fit, case, search=search, draw=draw, changes={})


def _other_claims(draw: int) -> Iterator[Cell]:
    yield from _fits([PLANTED, WIDE], draw)
    yield Cell(trials.plain_mixture, {"data": "Cake", "draw": draw}, SECONDS)
    for search in SEARCHES:
        yield _cell(trials.tightness, TINY, search=search, draw=draw)
        yield _cell(trials.labelled_only, ("Cake", 20), search=search, draw=draw)
        for case in NEW_CLASSES:
            yield _cell(trials.new_classes, case, search=search, draw=draw)


def _deviations(draw: int) -> Iterator[Cell]:
    for changes, cases in VARIANTS.values():
        for case in cases:
            for setting in ({}, changes):
                yield _cell(trials.fit, case, search="thorough", draw=draw, changes=setting)
    for function, cases in DEPARTURES.values():
        yield from (_cell(function, case, draw=draw) for case in cases)


def _cell(function: Callable[..., Any], case: Case, **settings: Any) -> Cell:
    return Cell(function, {"data": case[0], "per_class": case[1], **settings}, SECONDS)
