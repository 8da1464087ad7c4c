"""A port of Classtering in plain NumPy, with its steps left for you to fill in.

    python port.py KIT ANSWERS [CASE ...]        says which function to write next
    classtering conformance compare KIT ANSWERS  says where an answer first goes wrong
    classtering conformance judge KIT ANSWERS    scores the whole runs of `fit`

The page "Porting Classtering" specifies every function. Begin with the cases `sweeps`.

`v` holds the newest value of everything under the kit's names: the rows, the settings, the model,
and what earlier steps have returned. A function returns its new values, and leaves `v` as it is.
"""

import math
from collections.abc import Iterator

import numpy as np
from kit_files import Steps, Values, main, only

POSTERIOR = "loadings_mean loadings_cov nu_shape nu_rate pi_counts beta_counts"

gammaln = np.vectorize(math.lgamma, otypes=[float])


def digamma(x: np.ndarray | float) -> np.ndarray:
    """NumPy has none. Ten steps of its recurrence reach where its asymptotic series is exact."""
    steps = np.asarray(x, dtype=float)[..., None] + np.arange(10)
    far = steps[..., -1] + 1
    series = [-691 / 32760, 1 / 132, -1 / 240, 1 / 252, -1 / 120, 1 / 12, 0]
    return np.log(far) - 0.5 / far - np.polyval(series, far**-2) - (1 / steps).sum(axis=-1)


# The rows' hidden variables, and the bound


def q_x(v: Values) -> Values:
    """x_cov, x_mean and evidence."""
    raise NotImplementedError


def q_I(v: Values) -> Values:
    """q_I and row_bound."""
    raise NotImplementedError


def sums(v: Values) -> Values:
    """N, A, b and u."""
    raise NotImplementedError


def bound(v: Values) -> Values:
    """The seven terms of F, and F."""
    raise NotImplementedError


# The parameters and hyperparameters


def q_loadings(v: Values) -> Values:
    """loadings_cov and loadings_mean."""
    raise NotImplementedError


def q_nu(v: Values) -> Values:
    """nu_shape and nu_rate."""
    raise NotImplementedError


def q_pi(v: Values) -> Values:
    """pi_counts."""
    raise NotImplementedError


def q_beta(v: Values) -> Values:
    """beta_counts."""
    raise NotImplementedError


def noise(v: Values) -> Values:
    """psi."""
    raise NotImplementedError


def mean_prior(v: Values) -> Values:
    """mu_star and nu_star."""
    raise NotImplementedError


def ard_prior(v: Values) -> Values:
    """a_star and b_star, from nu_shape and nu_rate alone."""
    raise NotImplementedError


def pi_prior(v: Values) -> Values:
    """alpha_star, from pi_counts alone."""
    raise NotImplementedError


# From a table to its classes. `refresh` and `sweep`, below, run the steps above for you.


def measure_columns(X: np.ndarray) -> Values:
    """kept, centre, scale, noise_floor and farthest."""
    raise NotImplementedError


def scale_rows(X: np.ndarray, scaling: Values) -> np.ndarray:
    """Rows in the model's units, given what `measure_columns` returned."""
    raise NotImplementedError


def start(v: Values) -> Values:
    """A first model: all six arrays of the posterior, and all eight hyperparameters."""
    raise NotImplementedError


def splits(v: Values, forced: bool) -> Iterator[Values]:
    """Each split of a refreshed `v` in turn: the arrays of its posterior, mu_star and nu_star."""
    raise NotImplementedError


def death(v: Values) -> Values:
    """All of a refreshed `v` without the components that die, and refreshed again."""
    raise NotImplementedError


def converge(v: Values) -> tuple[Values, list[Values]]:
    """All of `v` at the end, and a record of each sweep: its components, F and F_before."""
    raise NotImplementedError


def search(v: Values) -> Iterator[tuple[Values, int, bool]]:
    """For each stage: all of `v`, the sweeps that it took, and whether it is accepted."""
    raise NotImplementedError


def component_classes(v: Values) -> Values:
    """class_shares and unreached, from a refreshed `v`."""
    raise NotImplementedError


def classify(v: Values) -> Values:
    """log_density, clusters, probabilities and classes of the rows Y, given their labels."""
    raise NotImplementedError


def fit(given: Values, rng: np.random.Generator) -> Values:
    """One whole run on the raw rows X: `clusters` and `classes`."""
    raise NotImplementedError


# The rest calls your functions, and names their results as the kit does.

HIDDEN = {"q(x)": q_x, "q(I)": q_I, "sums": sums, "F": bound}
UPDATES = {
    "q(Lambda)": q_loadings,
    "q(nu)": q_nu,
    "q(pi)": q_pi,
    "q(beta)": q_beta,
    "noise": noise,
    "mean prior": mean_prior,
}
CONCENTRATIONS = {"ARD prior": ard_prior, "pi prior": pi_prior}


def refresh(v: Values) -> Values:
    """All of `v`, with the q(x), q(I), sums and F of its model."""
    for step in HIDDEN.values():
        v = v | step(v)
    return v


def sweep(v: Values) -> Values:
    """All of a refreshed `v` after one sweep with the authors' settings."""
    for step in UPDATES.values():
        v = v | step(v)
    return refresh(v)


def sweeps_case(v: Values) -> Steps:
    whole = UPDATES | (CONCENTRATIONS if v["learn_concentrations"] else {}) | HIDDEN
    for number in range(v["sweeps"] + 1):
        for name, step in (whole if number else HIDDEN).items():
            v = v | (new := step(v))
            yield f"sweep {number}, {name}" if number else f"start, {name}", new


def limits_case(v: Values) -> Steps:
    for number, posterior in enumerate(v["posteriors"], 1):
        for name, step in CONCENTRATIONS.items():
            yield f"posterior {number}, {name}", step(posterior)


def scaling_case(v: Values) -> Steps:
    scaling = measure_columns(v["X"])
    yield "columns", only(scaling, "kept centre scale")
    yield "floor", only(scaling, "noise_floor")
    yield "rows", {"Y": scale_rows(v["X"], scaling), "Y_new": scale_rows(v["X_new"], scaling)}


def start_case(v: Values) -> Steps:
    model = start(v)
    yield (
        "priors",
        only(model, "psi mu_star nu_star a_star b_star alpha_star gamma_star max_nu_star"),
    )
    yield "components", only(model, POSTERIOR)


def split_case(v: Values) -> Steps:
    v = refresh(v)
    terms = only(v, "neg_kl_beta neg_kl_nu neg_kl_loadings indicator neg_kl_x log_likelihood")
    arrays = {"sizes": v["N"].sum(axis=1), "F_shares": sum(terms.values())}
    yield "before", arrays | {"clusters": v["q_I"].sum(axis=2).argmax(axis=1)}
    for number, model in enumerate(splits(v, forced=False), 1):
        yield f"split {number}", only(model, f"{POSTERIOR} mu_star nu_star")
    yield "forced", {"pi_counts": [model["pi_counts"] for model in splits(v, forced=True)]}


def death_case(v: Values) -> Steps:
    v = refresh(v)
    labelled = v["q_I"][v["labels"] >= 0]
    yield "before", {"sizes": v["N"].sum(axis=1), "labelled_sizes": labelled.sum(axis=(0, 2))}
    yield "after", only(death(v), f"{POSTERIOR} mu_star nu_star F")


def summary(v: Values) -> Values:
    return {"components": len(v["pi_counts"]), "F": v["F"]}


def converge_case(v: Values) -> Steps:
    v, records = converge(v)
    for number, record in enumerate(records, 1):
        yield f"sweep {number}", record
    yield "end", summary(v)


def search_case(v: Values) -> Steps:
    for number, (stage, n_sweeps, accepted) in enumerate(search(v), 1):
        yield f"stage {number}", summary(stage) | {"sweeps": n_sweeps, "accepted": int(accepted)}
        if accepted:
            best = stage
    yield "result", {"sizes": np.sort(best["N"].sum(axis=1))} | classify(best)


def predict_case(v: Values) -> Steps:
    yield "components", component_classes(refresh(v))
    yield "training rows", classify(v)
    yield "new rows", classify(v | {"Y": v["Y_new"], "labels": np.full(len(v["Y_new"]), -1)})


KINDS = {
    "sweeps": sweeps_case,
    "limits": limits_case,
    "scaling": scaling_case,
    "start": start_case,
    "split": split_case,
    "death": death_case,
    "converge": converge_case,
    "search": search_case,
    "predict": predict_case,
}

if __name__ == "__main__":
    main(KINDS, fit)
