"""The authors' search for the number of components: split one, and keep the split if F rises."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from classtering.hidden import partition
from classtering.model import Data, Dirichlet, Model
from classtering.starts import (
    components_from,
    halves,
    labelled_groups,
    replace_components,
    start_from,
)
from classtering.sweeps import Settings, State, converge

MAX_SWEEPS = 300
MAX_BIRTHS = 100
TOLERANCE_PER_ROW = 2e-5

type MoveName = Literal["start", "birth", "death", "refit"]


class Stage(NamedTuple):
    """One model that a search has fitted.

    `accepted` says that the search went on from it. The last accepted stage is the result.
    """

    move: MoveName
    state: State
    accepted: bool
    start: int = 0  # Which start it descends from.


def split(data: Data, model: Model, parent: int, rows: np.ndarray) -> Model | None:
    """Replace a component by the halves of its rows, which inherit its q(beta)."""
    groups = halves(data, rows) if len(rows) > 1 else []
    if len(groups) < 2:
        return None
    children = components_from(data, groups, model.n_factors, model.priors)
    children = replace(children, beta=Dirichlet(model.beta.counts[[parent, parent]]))
    return replace_components(model, [parent], children)


def worst_first(state: State) -> np.ndarray:
    """The components in order of F per row."""
    return np.argsort(state.bound.by_component / state.statistics.sizes)


def authors_search(data: Data, k: int, settings: Settings) -> Iterator[Stage]:
    """Start with one component a class, and split components until no split raises F."""

    def fit(model: Model) -> State:
        return converge(data, model, settings, TOLERANCE_PER_ROW * len(data), MAX_SWEEPS)

    best = fit(start_from(data, labelled_groups(data), k, settings))
    yield Stage("start", best, True)
    for _ in range(MAX_BIRTHS):
        clusters, _ = partition(data, best.model)
        for parent in worst_first(best):
            proposal = split(data, best.model, parent, np.flatnonzero(clusters == parent))
            if proposal is None:
                continue
            trial = fit(proposal)
            accepted = TOLERANCE_PER_ROW * len(data) < trial.F - best.F
            yield Stage("birth", trial, accepted)
            if accepted:
                best = trial
                break
        else:
            return
