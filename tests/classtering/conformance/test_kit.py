"""Classtering's conformance kit. The port is our own sweep, run from the files and made to err."""

import json
from dataclasses import fields, replace

import numpy as np
import pytest
from click.testing import CliRunner

import classtering.cli
from classtering import bound, sweeps, updates
from classtering import conformance as cases
from classtering.engine import FAST
from classtering.model import Data, Dirichlet, Gamma, Loadings, Model, Priors

TRAPS = {
    "no cross-covariance": "step 1 (start, q(x)), array x_mean",
    "wrong constant": "step 4 (start, F), array neg_kl_loadings",
    "log of the mean": "step 2 (start, q(I)), array q_I",
    "no covariance of x": "step 3 (start, sums), array A",
    "scale for rate": "step 4 (start, F), array neg_kl_nu",
    "labelled rows only": "step 8 (sweep 1, q(beta)), array beta_counts",
    "old mu*": "step 10 (sweep 1, mean prior), array nu_star",
}
each_precision = pytest.mark.parametrize("precision", ["float64", "float32"])


def conformance(*arguments):
    arguments = ["conformance", *map(str, arguments)]
    return CliRunner().invoke(classtering.cli.main, arguments, catch_exceptions=False)


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    assert conformance("write", folder).exit_code == 0
    return folder


def problem_in(inputs, precision):
    given = {name: np.asarray(value, precision) for name, value in inputs.items()}
    cov = given["loadings_cov"]
    model = Model(
        Loadings(given["loadings_mean"], cov, np.linalg.slogdet(cov)[1]),
        Gamma(given["nu_shape"], given["nu_rate"]),
        Dirichlet(given["pi_counts"]),
        Dirichlet(given["beta_counts"]),
        Priors(*(given[field.name] for field in fields(Priors))),
    )
    return Data.of(given["Y"], np.array(inputs["labels"]), model.beta.counts.shape[1]), model


def make_mistake(patch, mistake, model):
    def distort(module, name, change):
        right = getattr(module, name)
        patch.setattr(module, name, lambda *arguments: change(right, *arguments))

    def independent_mean(right, data, model):
        cov = model.loadings.cov.copy()
        cov[..., -1, :-1] = cov[..., :-1, -1] = 0
        return right(data, replace(model, loadings=replace(model.loadings, cov=cov)))

    def point_factors(right, data, x, q):
        spread = q.sum(axis=(0, 2))[:, None, None] * np.pad(x.cov, [(0, 0), (0, 1), (0, 1)])
        return replace(right(data, x, q), xx=right(data, x, q).xx - spread)

    def old_centre(right, loadings, most):
        mu_star, nu_star = right(loadings, most)
        return mu_star, 1 / (1 / nu_star + (mu_star - model.priors.mu_star) ** 2)

    match mistake:
        case "no cross-covariance":
            distort(cases, "update_factors", independent_mean)
        case "wrong constant":
            distort(bound, "kl_loadings", lambda right, q, *rest: right(q, *rest) + q.mean[0].size)
        case "log of the mean":
            patch.setattr(Dirichlet, "mean_log", property(lambda q: np.log(q.mean)))
        case "no covariance of x":
            distort(updates, "summarise", point_factors)
        case "scale for rate":
            distort(bound, "kl_nu", lambda right, q, p: right(q, replace(p, b_star=1 / p.b_star)))
        case "labelled rows only":
            distort(sweeps, "update_beta", lambda right, s, p: right(replace(s, unlabelled=0), p))
        case "old mu*":
            distort(sweeps, "update_mean_prior", old_centre)


def answer(kit, folder, precision, mistake=None, engine=updates.LITERAL):
    for path in kit.glob("*.json"):
        inputs = json.loads(path.read_text())["inputs"]
        data, model = problem_in(inputs, precision)
        chosen = {key: inputs[key] for key in ("noise_floor", "isotropic", "learn_concentrations")}
        with pytest.MonkeyPatch.context() as patch:
            make_mistake(patch, mistake, model)
            steps = list(cases.trace(data, model, sweeps.Settings(**chosen, engine=engine)))
        document = {"steps": [step._asdict() for step in steps]}
        text = json.dumps(document, default=lambda array: np.asarray(array, precision).tolist())
        (folder / path.name).write_text(text)


@each_precision
def test_the_fast_engine_passes_as_a_port(kit, tmp_path, precision):
    answer(kit, tmp_path, precision, engine=FAST)
    result = conformance("compare", kit, tmp_path, "--precision", precision)
    assert result.output.splitlines() == [
        "sweeps-authors: 34 steps agree",
        "sweeps-isotropic: 34 steps agree",
        "sweeps-learnt: 40 steps agree",
    ]
    assert result.exit_code == 0


def test_float32_values_fail_the_float64_tolerance(kit, tmp_path):
    answer(kit, tmp_path, "float32")
    assert conformance("compare", kit, tmp_path).output.count("DIVERGES at step 1 ") == 3


@each_precision
@pytest.mark.parametrize("mistake", TRAPS)
def test_a_mistake_in_the_sweep_shows_where_the_guide_says(kit, tmp_path, mistake, precision):
    answer(kit, tmp_path, precision, mistake)
    result = conformance("compare", kit, tmp_path, "--precision", precision)
    assert result.exit_code == 1
    assert result.output.count(f"DIVERGES at {TRAPS[mistake]}:") == 3


def test_the_learnt_case_meets_the_floor_and_solves_for_its_concentrations(kit):
    case = json.loads((kit / "sweeps-learnt.json").read_text())
    steps = {step["name"]: step["arrays"] for step in case["steps"]}
    psi = np.array(steps["sweep 3, noise"]["psi"])
    assert psi.min() == case["inputs"]["noise_floor"] < psi.max()
    assert 1e-3 < steps["sweep 1, ARD prior"]["a_star"] < 1e3
    assert 4e-3 < steps["sweep 1, pi prior"]["alpha_star"] < 40


@pytest.mark.parametrize(
    ("name", "F"),
    [("authors", -322.5158340958), ("isotropic", -325.2589043755), ("learnt", -316.5412872285)],
)
def test_each_case_ends_where_that_of_release_0_1_0_does(kit, name, F):
    steps = json.loads((kit / f"sweeps-{name}.json").read_text())["steps"]
    assert steps[-1]["arrays"]["F"] == pytest.approx(F, abs=1e-8)
