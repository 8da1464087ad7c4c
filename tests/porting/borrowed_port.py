"""Classtering's starter port, filled in with the package's own steps under the kit's names."""

from dataclasses import fields, replace

import numpy as np
from port import refresh

from classtering import Classtering, classes, hyperparameters, starts, sweeps, updates
from classtering.conformance import answers
from classtering.conformance.answers import arrays_of, data_in, model_in, settings_in
from classtering.model import Dirichlet, Gamma, Priors
from classtering.scaling import Scaling
from classtering.search import authors_search


def _state(v):
    return sweeps.State.of(data_in(v), model_in(v))


def _hidden(name):
    return lambda v: answers.hidden_steps(data_in(v), _state(v))[name]


q_x, q_I, sums, bound = map(_hidden, ["q(x)", "q(I)", "sums", "F"])


def _statistics(v):
    """The sums as `v` has them, which are older than its model during a sweep."""
    return updates.summarise(data_in(v), updates.Factors(v["x_mean"], v["x_cov"]), v["q_I"])


def _priors(v):
    return Priors(*(v[field.name] for field in fields(Priors)))


def q_loadings(v):
    q = updates.update_loadings(_statistics(v), model_in(v).nu, _priors(v))
    return {"loadings_cov": q.cov, "loadings_mean": q.mean}


def q_nu(v):
    q = updates.update_nu(model_in(v).loadings, _priors(v))
    return {"nu_shape": q.shape, "nu_rate": q.rate}


def q_pi(v):
    return {"pi_counts": updates.update_pi(_statistics(v), _priors(v)).counts}


def q_beta(v):
    return {"beta_counts": updates.update_beta(_statistics(v), _priors(v)).counts}


def noise(v):
    given = _statistics(v), model_in(v).loadings, v["noise_floor"], v["isotropic"]
    return {"psi": hyperparameters.update_psi(*given)}


def mean_prior(v):
    mu_star, nu_star = hyperparameters.update_mean_prior(model_in(v).loadings, v["max_nu_star"])
    return {"mu_star": mu_star, "nu_star": nu_star}


def ard_prior(v):
    a_star, b_star = hyperparameters.update_ard_prior(Gamma(v["nu_shape"], v["nu_rate"]))
    return {"a_star": a_star, "b_star": b_star}


def pi_prior(v):
    return {"alpha_star": hyperparameters.update_alpha(Dirichlet(v["pi_counts"]))}


def measure_columns(X):
    whole = Scaling.of(X)
    kept = {name: getattr(whole, name)[whole.kept] for name in ("centre", "scale")}
    return vars(whole) | kept | {"whole": whole}


def scale_rows(X, scaling):
    return scaling["whole"].apply(X)


def start(v):
    groups = starts.labelled_groups(data := data_in(v))
    model = starts.start_from(data, groups, v["n_factors"], settings_in(v))
    return arrays_of(answers.with_kit_signs(model))


def splits(v, forced):
    return map(arrays_of, answers.kit_splits(data_in(v), _state(v), forced))


def death(v):
    return refresh(v | arrays_of(sweeps.remove_empty(data_in(v), _state(v), updates.LITERAL).model))


def converge(v):
    swept = []
    settings = replace(settings_in(v), after_sweep=swept.append)
    end = sweeps.converge(data_in(v), model_in(v), settings, v["least_gain"], v["max_sweeps"])
    records = [
        {"components": state.model.n_components, "F": state.F, "F_before": state.earlier[-1]}
        for state in swept
    ]
    return refresh(v | arrays_of(end.model)), records


def search(v):
    swept = []
    settings = replace(settings_in(v), after_sweep=swept.append)
    for stage in authors_search(data_in(v), v["n_factors"], settings, v["n_components"]):
        yield refresh(v | arrays_of(stage.state.model)), len(swept), stage.accepted
        swept.clear()


def component_classes(v):
    shares, unreached = classes.component_classes(_state(v))
    return {"class_shares": shares, "unreached": unreached}


def classify(v):
    model = model_in(v)
    ((clusters, p, log_density),) = classes.classify(data_in(v), model, model.beta.mean)
    arrays = {"log_density": log_density, "clusters": clusters, "probabilities": p}
    return arrays | {"classes": np.where(v["labels"] < 0, p.argmax(axis=1), v["labels"])}


def fit(given, rng):
    model = Classtering(given["n_factors"], search="authors", spread_labels=False)
    model.fit(given["X"], given["labels"])
    return {"clusters": model.labels_, "classes": model.transduction_}
