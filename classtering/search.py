"""The authors' search for the number of components: split one, and keep the split if F rises."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from classtering.model import Data, Dirichlet, Model
from classtering.starts import (
    Groups,
    components_from,
    halves,
    labelled_groups,
    replace_components,
    start_from,
)
from classtering.sweeps import Settings, State, converge
from classtering.updates import LITERAL, Engine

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


def authors_search(
    data: Data, k: int, settings: Settings, n_components: int | None = None
) -> Iterator[Stage]:
    """Start with one component a class, and split components until no split raises F.

    With `n_components`, none dies, and the splits go on until there are that many.
    """
    tolerance = TOLERANCE_PER_ROW * len(data)
    groups = labelled_groups(data)
    if n_components:
        settings = replace(settings, deaths=False)
        groups = groups if len(groups) <= n_components else [np.arange(len(data))]

    def fit(model: Model) -> State:
        return converge(data, model, settings, tolerance, MAX_SWEEPS)

    best = fit(start_from(data, groups, k, settings))
    yield Stage("start", best, True)
    for _ in range(n_components - len(groups) if n_components else MAX_BIRTHS):
        runner_up = None
        for trial in map(fit, splits(data, best, settings.engine, forced=bool(n_components))):
            accepted = tolerance < trial.F - best.F
            yield Stage("birth", trial, accepted)
            if accepted:
                best = trial
                break
            if runner_up is None or runner_up.F < trial.F:
                runner_up = trial
        else:
            if not n_components or runner_up is None:
                return
            best = runner_up
            yield Stage("birth", best, True)


def splits(
    data: Data, state: State, engine: Engine = LITERAL, forced: bool = False
) -> Iterator[Model]:
    """The model with each component in turn cut across its principal axis, worst F per row first.

    Equal rows have no axis. They are cut too if a split is `forced`.
    """
    clusters = np.concatenate([q_s.argmax(axis=0) for q_s, _ in engine.infer(data, state.model)])
    for parent in np.argsort(state.bound.by_component / state.statistics.sizes):
        rows = np.flatnonzero(clusters == parent)
        if len(rows) < 2:
            continue
        if len(groups := halves(data, rows)) == 2:
            yield birth(data, state.model, parent, groups)
        elif forced:
            yield birth(data, state.model, parent, np.array_split(rows, 2))


def birth(data: Data, model: Model, parent: int, groups: Groups) -> Model:
    """Replace a component by two children, one for each group, which inherit its q(beta)."""
    children = components_from(data, groups, model.n_factors, model.priors)
    children = replace(children, beta=Dirichlet(model.beta.counts[[parent, parent]]))
    return replace_components(model, [parent], children)
