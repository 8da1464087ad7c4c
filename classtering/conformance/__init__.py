"""`classtering conformance`: every update and every term of F, for a few sweeps."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from classtering.model import Data, Dirichlet, Gamma, Loadings, Model, Priors
from classtering.sweeps import Settings, State, sweep
from classtering.updates import row_evidence, update_factors, update_indicators
from fewlabels.conformance import Case, Step, conformance_command
from fewlabels.experiments import draw_labels

type Steps = dict[str, dict[str, np.ndarray | float]]  # Each step's arrays, by name.

N_ROWS, D, N_FACTORS, S, K = 30, 6, 2, 4, 5  # all different, so that a swapped axis shows
N_SWEEPS = 3
CASES = {
    "sweeps-authors": Settings(),
    "sweeps-learnt": Settings(noise_floor=0.6, learn_concentrations=True),
    "sweeps-isotropic": Settings(isotropic=True),
}


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(S, D))
    Y = (centres[np.arange(N_ROWS) % S] + rng.normal(0, 0.8, (N_ROWS, D))).round(3)
    data = Data.of(Y, draw_labels(np.arange(N_ROWS) % K, 2, 0), K)
    model = _rough_model(centres, rng)
    for name, settings in CASES.items():
        inputs = {"Y": Y, "labels": data.codes, "sweeps": N_SWEEPS} | asdict(model.priors)
        for arrays in _parameters(model).values():
            inputs |= arrays
        for key in ("noise_floor", "isotropic", "learn_concentrations"):
            inputs[key] = getattr(settings, key)
        yield Case(name, inputs, list(trace(data, model, settings)), float32_tolerance=2e-4)


def _rough_model(centres: np.ndarray, rng: np.random.Generator) -> Model:
    """A start in which no covariance is 0 and no hyperparameter is 1, to hide no mistake."""
    mean = rng.normal(0, 0.5, (S, D, N_FACTORS + 1))
    mean[:, :, -1] += centres
    root = rng.normal(0, 0.1, (S, D, N_FACTORS + 1, N_FACTORS + 3))
    cov = root @ root.mT
    return Model(
        Loadings(mean, cov, np.linalg.slogdet(cov)[1]),
        Gamma(*rng.uniform(1, 4, (2, S, N_FACTORS))),
        Dirichlet(rng.uniform(5, 10, S)),
        Dirichlet(rng.uniform(1, 4, (S, K))),
        Priors(
            rng.uniform(0.5, 1.5, D), rng.normal(size=D), rng.uniform(0.5, 2, D), 1.5, 0.7, 2, 3
        ),
    )


def trace(data: Data, model: Model, settings: Settings) -> Iterator[Step]:
    """A sweep sets each value once, so its result holds the outcome of each of its updates."""
    state = State.of(data, model, settings.engine)
    yield from (Step(f"start, {name}", arrays) for name, arrays in _hidden(data, state).items())
    for number in range(1, N_SWEEPS + 1):
        state = sweep(data, state, settings)
        steps = _parameters(state.model) | _hyperparameters(state.model.priors, settings)
        for name, arrays in (steps | _hidden(data, state)).items():
            yield Step(f"sweep {number}, {name}", arrays)


def _parameters(model: Model) -> Steps:
    return {
        "q(Lambda)": {"loadings_cov": model.loadings.cov, "loadings_mean": model.loadings.mean},
        "q(nu)": {"nu_shape": model.nu.shape, "nu_rate": model.nu.rate},
        "q(pi)": {"pi_counts": model.pi.counts},
        "q(beta)": {"beta_counts": model.beta.counts},
    }


def _hyperparameters(priors: Priors, settings: Settings) -> Steps:
    steps = {"noise": ["psi"], "mean prior": ["mu_star", "nu_star"]}
    if settings.learn_concentrations:
        steps |= {"ARD prior": ["a_star", "b_star"], "pi prior": ["alpha_star"]}
    return {name: {key: getattr(priors, key) for key in keys} for name, keys in steps.items()}


def _hidden(data: Data, state: State) -> Steps:
    factors = update_factors(data, state.model)
    evidence = row_evidence(data, factors, state.model)
    indicators, sums = update_indicators(data, evidence, state.model), state.statistics
    return {
        "q(x)": {"x_cov": factors.cov, "x_mean": factors.mean, "evidence": evidence},
        "q(I)": {"q_I": indicators.joint, "row_bound": indicators.row_bound},
        "sums": {"N": sums.labelled + sums.unlabelled, "A": sums.xx, "b": sums.yx, "u": sums.yy},
        "F": state.bound._asdict() | {"F": state.F},
    }


command = conformance_command(cases)
