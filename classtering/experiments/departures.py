"""Cells for the deviations that no parameter selects. Each gives the change that it makes."""

from dataclasses import replace

import numpy as np

from classtering.engine import FAST
from classtering.experiments.datasets import DATA
from classtering.experiments.trials import as_printed, dimension_error, rounded
from classtering.extensions.overlap import partition
from classtering.model import Data, Model
from classtering.scaling import Scaling
from classtering.search import authors_search
from classtering.starts import groups_of, start_from
from classtering.sweeps import Settings, State, sweep
from classtering.updates import row_evidence, summarise, update_factors, update_indicators

N_SWEEPS = 30
AUTHORS = Settings(engine=FAST)


def no_cross_covariance(data: str, per_class: int, draw: int) -> dict[str, float]:
    """The program's second error, over 30 sweeps that start afresh from a fit's clusters."""
    sample = DATA[data](draw)
    y = sample.labels(per_class, draw)
    fitted = as_printed("authors", draw).fit(sample.X, y)
    rows = Data.of(fitted.scaling_.apply(sample.X), y, len(fitted.classes_))
    start = start_from(rows, groups_of(fitted.labels_), fitted.n_factors_, AUTHORS)
    exact = faulty = State.of(rows, start)
    for _ in range(N_SWEEPS):
        exact = sweep(rows, exact, AUTHORS)
        faulty = faulty_state(rows, sweep(rows, faulty, AUTHORS).model)
    moved = partition(rows, faulty.model, FAST)[0] != partition(rows, exact.model, FAST)[0]
    return rounded({"F": faulty.F - exact.F, "rows that change cluster": moved.sum()})


def faulty_state(rows: Data, model: Model) -> State:
    """q(H) when the mean of q(x) takes Lambda and mu for independent."""
    cov = model.loadings.cov.copy()
    cov[..., -1, :-1] = cov[..., :-1, -1] = 0
    factors = update_factors(rows, replace(model, loadings=replace(model.loadings, cov=cov)))
    indicators = update_indicators(rows, row_evidence(rows, factors, model), model)
    return State(model, summarise(rows, factors, indicators.joint))


def learnt_concentrations(data: str, per_class: int, draw: int) -> dict[str, float]:
    """The authors' search on the planted set, when it also learns a*, b* and alpha*."""
    sample = DATA[data](draw)
    Y = Scaling.of(sample.X).apply(sample.X)
    rows = Data.of(Y, sample.labels(per_class, draw), len(set(sample.classes)))

    def measure(settings: Settings) -> np.ndarray:
        stages = authors_search(rows, Y.shape[1], settings)
        state = [stage.state for stage in stages if stage.accepted][-1]
        clusters, _ = partition(rows, state.model, FAST)
        return np.array([state.F, dimension_error(state.model, clusters, sample)])

    change = measure(replace(AUTHORS, learn_concentrations=True)) - measure(AUTHORS)
    return rounded(dict(zip(("F", "error in dimension"), change, strict=True)))
