"""The cases and cells of `classtering reproduce`."""

from collections.abc import Callable

from classtering.experiments import departures, trials
from classtering.experiments.revisions import REVISIONS
from fewlabels.experiments.cells import Cell, Json

type Case = tuple[str, int]  # a set, and its labels a class
type Trial = Callable[..., dict[str, Json]]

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
VARIANTS: dict[str, tuple[dict[str, Json], tuple[Case, ...], tuple[str, ...]]] = {
    "label spreading": (
        {"spread_labels": True},
        (("Gauss", 2), *MANIFOLDS),
        ("accuracy", "Brier score"),
    ),
    "isotropic noise": ({"noise": "isotropic"}, (("Wine", 5),), ("S", "accuracy")),
    "d factors": ({"n_factors": 13}, (("Wine", 5),), ("S", "accuracy")),
    "low floor": (
        {"noise_floor": 1e-6},
        (("Three digits", 10), ("Gauss with coins", 20)),
        ("S", "accuracy"),
    ),
}
DEPARTURES: dict[str, tuple[Trial, tuple[Case, ...], tuple[str, ...]]] = {
    "no cross-covariance": (
        departures.no_cross_covariance,
        (("Cake", 20), ("Wine", 5)),
        ("F", "rows that change cluster"),
    ),
    "learnt concentrations": (
        departures.learnt_concentrations,
        (PLANTED,),
        ("F", "error in dimension"),
    ),
}

FIRST_DRAW = 100  # The criteria were fixed after draws 0 to 19 had been seen.
SHOWN_DRAWS = {"quick": 2, "published": 10, "paper": 100}  # in the tables, for each preset
SECONDS = 0.6
EXPERIMENTS: dict[str, Trial] = {
    trial.__name__: trial
    for trial in (
        trials.fit,
        trials.new_classes,
        trials.labelled_only,
        trials.plain_clusters,
        trials.tightness,
        trials.picture,
        departures.no_cross_covariance,
        departures.learnt_concentrations,
    )
}


def cell_of(experiment: str, settings: dict[str, Json]) -> Cell:
    """The cell with these settings, its forecast and its method's revision."""
    method = "plain clustering" if experiment == "plain_clusters" else "Classtering"
    return Cell(EXPERIMENTS[experiment], settings, SECONDS, REVISIONS[method])


def case_cell(trial: Trial, case: Case, **settings: Json) -> Cell:
    return cell_of(trial.__name__, {"data": case[0], "per_class": case[1], **settings})


def title(case: Case) -> str:
    return f"{case[0]}, {case[1]} labels"


SENTINELS = [
    *(
        case_cell(trials.fit, case, search=search, draw=0, changes={})
        for search in trials.SEARCHES
        for case in (("Gauss", 20), ("Wine", 5))
    ),
    case_cell(trials.fit, ("Ring", 2), search="thorough", draw=0, changes={"spread_labels": True}),
    case_cell(trials.new_classes, PLANTED, search="authors", draw=0),
    case_cell(trials.labelled_only, ("Cake", 20), search="authors", draw=0),
    case_cell(trials.tightness, TINY, search="authors", draw=0),
    case_cell(trials.picture, ("Gauss", 2), draw=0),
    *(case_cell(trial, cases[-1], draw=0) for trial, cases, _ in DEPARTURES.values()),
    cell_of("plain_clusters", {"data": "Cake", "method": "Gaussian mixture", "draw": 0}),
]


def tolerance(cell: Cell, measure: str) -> float | None:
    """How far rounding may move a measure. It can add a sweep, which moves F by a little."""
    if cell.function is trials.picture and measure != "accuracy":
        return None
    return 0.05 if measure in ("F", "gap", "gap in one mode") else 0.002
