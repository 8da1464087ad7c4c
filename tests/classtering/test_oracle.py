"""Each update and each term of F against oracle_steps.json.

That file holds outputs of the authors' MATLAB program, run in GNU Octave 7.3, and under `exact`
independently computed values for the two places where that program errs.
"""

import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from classtering.bound import lower_bound
from classtering.engine import FAST
from classtering.hyperparameters import update_mean_prior, update_psi
from classtering.model import Data, Dirichlet, Factors, Gamma, Loadings, Model, Priors
from classtering.updates import (
    LITERAL,
    row_evidence,
    summarise,
    update_beta,
    update_factors,
    update_indicators,
    update_nu,
    update_pi,
)

ORACLE = json.loads(Path(__file__).with_name("oracle_steps.json").read_text())
DATA = Data.of(np.array(ORACLE["Y"]), np.array(ORACLE["labels"]), 2)
SIGN_ERROR = 27  # S d (k + 1), which the authors' F lacks.
each_engine = pytest.mark.parametrize("engine", [LITERAL, FAST], ids=["literal", "fast"])


def close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-8)


@pytest.fixture(params=ORACLE["cases"])
def case(request):
    recorded = ORACLE["cases"][request.param]
    state = {name: np.array(value) for name, value in recorded["state"].items()}
    cov = state["Lambda_tilde_cov"]
    model = Model(
        Loadings(state["Lambda_tilde_mean"], cov, np.linalg.slogdet(cov)[1]),
        Gamma(np.full_like(state["nu_rate"], state["nu_shape"]), state["nu_rate"]),
        Dirichlet(state["pi_dirichlet"]),
        Dirichlet(state["beta_dirichlet"]),
        Priors(state["Psi"], state["mu_star"], state["nu_star"], **ORACLE["hyperparameters"]),
    )
    factors = Factors(state["x_mean"], state["x_cov"])
    statistics = summarise(DATA, factors, state["q_I"])

    def check(step, ours, model=model, statistics=statistics):
        entry = recorded["steps"][step]
        expected = entry["reference"] | {"F": entry["reference"]["F"] + SIGN_ERROR}
        expected |= entry.get("exact", {})
        ours = ours | {"F": lower_bound(model, statistics).total}
        assert ours.keys() == expected.keys()
        for name, value in ours.items():
            close(value, expected[name])

    return SimpleNamespace(
        recorded=recorded,
        model=model,
        factors=factors,
        joint=state["q_I"],
        statistics=statistics,
        check=check,
    )


def test_terms_of_the_bound(case):
    expected = case.recorded["bound"]["reference"] | case.recorded["bound"]["exact"]
    expected["neg_kl_loadings"] = expected["neg_kl_Lambda_tilde"]
    bound = lower_bound(case.model, case.statistics)
    for name, value in bound._asdict().items():
        close(value, expected[name])
    close(bound.total, expected["F"])
    close(0, expected["label"])


def test_q_x(case):
    factors = update_factors(DATA, case.model)
    ours = {"x_mean": factors.mean, "x_cov": factors.cov}
    case.check("q_x", ours, statistics=summarise(DATA, factors, case.joint))


def test_q_indicators_with_the_stored_q_x(case):
    evidence = row_evidence(DATA, case.factors, case.model)
    joint = update_indicators(DATA, evidence, case.model).joint
    case.check("q_I", {"q_I": joint}, statistics=summarise(DATA, case.factors, joint))


@each_engine
def test_q_x_then_q_indicators(case, engine):
    evidence = row_evidence(DATA, update_factors(DATA, case.model), case.model)
    joint = update_indicators(DATA, evidence, case.model).joint
    case.check("q_x_then_q_I", {"q_I": joint}, statistics=engine.update_hidden(DATA, case.model))


@each_engine
def test_q_loadings(case, engine):
    loadings = engine.update_loadings(case.statistics, case.model.nu, case.model.priors)
    ours = {"Lambda_tilde_mean": loadings.mean, "Lambda_tilde_cov": loadings.cov}
    case.check("q_Lambda_tilde", ours, replace(case.model, loadings=loadings))


def test_q_nu(case):
    nu = update_nu(case.model.loadings, case.model.priors)
    case.check("q_nu", {"nu_shape": nu.shape, "nu_rate": nu.rate}, replace(case.model, nu=nu))


def test_q_pi(case):
    pi = update_pi(case.statistics, case.model.priors)
    case.check("q_pi", {"pi_dirichlet": pi.counts}, replace(case.model, pi=pi))


def test_q_beta(case):
    beta = update_beta(case.statistics, case.model.priors)
    case.check("q_beta", {"beta_dirichlet": beta.counts}, replace(case.model, beta=beta))


@pytest.mark.parametrize("step", ["Psi", "Psi_isotropic"])
def test_psi(case, step):
    psi = update_psi(case.statistics, case.model.loadings, isotropic=step != "Psi")
    case.check(step, {"Psi": psi}, replace(case.model, priors=replace(case.model.priors, psi=psi)))


def test_mean_prior(case):
    ours = dict(zip(["mu_star", "nu_star"], update_mean_prior(case.model.loadings), strict=True))
    priors = replace(case.model.priors, **ours)
    case.check("mu_star_nu_star", ours, replace(case.model, priors=priors))


@pytest.mark.parametrize("case", ["zero_cross_covariance"], indirect=True)
@each_engine
def test_row_bound(case, engine):
    (indicators,) = engine.infer(DATA.without_labels(), case.model)
    close(indicators.row_bound, case.recorded["row_bound"]["reference"])
