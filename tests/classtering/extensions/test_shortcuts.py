"""No shortcut lowers F."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from classtering.engine import FAST
from classtering.extensions.shortcuts import (
    hasten_ard,
    realign_factors,
    settle_classes,
    take_shortcuts,
)
from classtering.sweeps import Settings, State, sweep
from classtering.updates import update_beta, update_loadings


def followed(model, statistics):
    loadings = update_loadings(statistics, model.nu, model.priors)
    beta = update_beta(statistics, model.priors)
    return State(replace(model, loadings=loadings, beta=beta), statistics)


@given(st.data(), st.sampled_from(["realign", "settle", "hasten", "hasten with b*"]))
def test_no_shortcut_lowers_the_bound(problems, source, name):
    data, model = source.draw(problems)
    before = followed(model, State.of(data, model).statistics)
    model, statistics = before.model, before.statistics
    if name == "realign":
        statistics = realign_factors(statistics, model)
    elif name == "settle":
        statistics = settle_classes(statistics, model.priors)
    else:
        nu, priors = hasten_ard(statistics, model.nu, model.priors, name != "hasten")
        model = replace(model, nu=nu, priors=priors)
    assert followed(model, statistics).F >= before.F - 1e-8


@given(st.data())
def test_sweeps_with_shortcuts_never_lower_the_bound(problems, source):
    data, model = source.draw(problems)
    settings = Settings(learn_concentrations=True, engine=FAST, before_sweep=take_shortcuts)
    state = State.of(data, model)
    for _ in range(25):
        state = sweep(data, state, settings)
    assert np.diff(state.history).min() > -1e-6
