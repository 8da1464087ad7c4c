"""Coordinate ascent on F for a given number of components."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from classtering.bound import Bound, lower_bound
from classtering.hidden import update_hidden
from classtering.hyperparameters import (
    update_alpha,
    update_ard_prior,
    update_mean_prior,
    update_psi,
)
from classtering.model import Data, Model, Statistics
from classtering.shortcuts import hasten_ard, realign_factors, settle_classes
from classtering.updates import update_beta, update_loadings, update_nu, update_pi


@dataclass(frozen=True)
class Settings:
    """What a sweep updates. The defaults are the authors' program."""

    noise_floor: np.ndarray | float = 1e-6
    isotropic: bool = False
    learn_noise: bool = True  # Psi
    learn_mean_prior: bool = True  # mu* and nu*
    learn_concentrations: bool = False  # a*, b* and alpha*
    shortcuts: bool = False
    deaths: bool = True  # Whether a component that holds less than a row dies.
    after_sweep: Callable[[State], None] | None = None  # For a progress bar or an animation.


@dataclass(frozen=True)
class State:
    """A model with the best q(H) for it, and F after each sweep that led here."""

    model: Model
    statistics: Statistics
    earlier: tuple[float, ...] = ()

    @classmethod
    def of(cls, data: Data, model: Model, earlier: tuple[float, ...] = ()) -> State:
        """Fit q(H) to a model."""
        return cls(model, update_hidden(data, model), earlier)

    @cached_property
    def bound(self) -> Bound:
        """The terms of F."""
        return lower_bound(self.model, self.statistics)

    @cached_property
    def F(self) -> float:
        """The lower bound, in the units of the scaled data."""
        return self.bound.total

    @property
    def history(self) -> tuple[float, ...]:
        """F from the start of this ascent."""
        return (*self.earlier, self.F)


def sweep(data: Data, state: State, settings: Settings) -> State:
    """Update each factor of q and each hyperparameter once. F cannot fall."""
    statistics, nu, priors = state.statistics, state.model.nu, state.model.priors
    if settings.shortcuts:
        statistics = settle_classes(realign_factors(statistics, state.model), priors)
        nu, priors = hasten_ard(statistics, nu, priors, settings.learn_concentrations)

    loadings = update_loadings(statistics, nu, priors)
    nu = update_nu(loadings, priors)
    pi = update_pi(statistics, priors)
    beta = update_beta(statistics, priors)

    if settings.learn_noise:
        psi = update_psi(statistics, loadings, settings.noise_floor, settings.isotropic)
        priors = replace(priors, psi=psi)
    if settings.learn_mean_prior:
        mu_star, nu_star = update_mean_prior(loadings, priors.max_nu_star)
        priors = replace(priors, mu_star=mu_star, nu_star=nu_star)
    if settings.learn_concentrations:
        a_star, b_star = update_ard_prior(nu)
        priors = replace(priors, a_star=a_star, b_star=b_star, alpha_star=update_alpha(pi))

    return State.of(data, Model(loadings, nu, pi, beta, priors), state.history)  # q(x), q(I)


def remove_empty(data: Data, state: State) -> State:
    """Let the components that hold less than a row die, unless they hold a label."""
    alive = (state.statistics.sizes >= 1) | (state.statistics.labelled.sum(axis=1) >= 0.5)
    if alive.all() or not alive.any():
        return state
    return State.of(data, state.model.select(alive), state.history)


def converge(
    data: Data,
    model: Model,
    settings: Settings,
    tolerance: float,
    max_sweeps: int,
    rival: float | None = None,
) -> State:
    """Sweep until F gains less than `tolerance` nats.

    With a `rival` value of F, also stop when the sweeps left cannot reach it at the present pace.
    """
    state = State.of(data, model)
    for done in range(1, max_sweeps + 1):
        if settings.deaths:
            state = remove_empty(data, state)
        state = sweep(data, state, settings)
        if settings.after_sweep:
            settings.after_sweep(state)
        gain = state.F - state.earlier[-1]
        hopeless = rival is not None and state.F + gain * (max_sweeps - done) / 2 < rival
        if gain < tolerance or hopeless:
            break
    return remove_empty(data, state) if settings.deaths else state
