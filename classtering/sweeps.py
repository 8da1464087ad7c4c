"""Coordinate ascent on F for a given number of components."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from classtering.bound import Bound, lower_bound
from classtering.hyperparameters import (
    update_alpha,
    update_ard_prior,
    update_mean_prior,
    update_psi,
)
from classtering.model import Data, Model, Statistics
from classtering.updates import LITERAL, Engine, update_beta, update_nu, update_pi


@dataclass(frozen=True)
class Settings:
    """What a sweep updates. The defaults are the authors' program."""

    noise_floor: np.ndarray | float = 1e-6
    isotropic: bool = False
    learn_noise: bool = True  # Psi
    learn_mean_prior: bool = True  # mu* and nu*
    learn_concentrations: bool = False  # a*, b* and alpha*
    deaths: bool = True  # Whether a component that holds less than a row dies.
    engine: Engine = LITERAL
    before_sweep: Callable[[State, Settings], State] | None = None  # For our shortcuts.
    after_sweep: Callable[[State], None] | None = None  # For a progress bar or an animation.


@dataclass(frozen=True)
class State:
    """A model with the best q(H) for it, and F after each sweep that led here."""

    model: Model
    statistics: Statistics
    earlier: tuple[float, ...] = ()

    @classmethod
    def of(
        cls, data: Data, model: Model, engine: Engine = LITERAL, earlier: tuple[float, ...] = ()
    ) -> State:
        """Fit q(H) to a model."""
        return cls(model, engine.update_hidden(data, model), earlier)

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
    start = settings.before_sweep(state, settings) if settings.before_sweep else state
    statistics, priors = start.statistics, start.model.priors

    loadings = settings.engine.update_loadings(statistics, start.model.nu, priors)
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

    model = Model(loadings, nu, pi, beta, priors)
    return State.of(data, model, settings.engine, state.history)  # q(x), q(I)


def remove_empty(data: Data, state: State, engine: Engine) -> State:
    """Let the components that hold less than a row die, unless they hold a label."""
    alive = (state.statistics.sizes >= 1) | state.statistics.holds_label
    if alive.all() or not alive.any():
        return state
    return State.of(data, state.model.select(alive), engine, state.history)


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
    state = State.of(data, model, settings.engine)
    for done in range(1, max_sweeps + 1):
        if settings.deaths:
            state = remove_empty(data, state, settings.engine)
        state = sweep(data, state, settings)
        if settings.after_sweep:
            settings.after_sweep(state)
        gain = state.F - state.earlier[-1]
        hopeless = rival is not None and state.F + gain * (max_sweeps - done) / 2 < rival
        if gain < tolerance or hopeless:
            break
    return remove_empty(data, state, settings.engine) if settings.deaths else state
