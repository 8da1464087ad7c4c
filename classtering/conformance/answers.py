"""Our own answer to each kind of case: the literal engine's steps, from the case's inputs alone."""

from collections.abc import Iterator
from dataclasses import asdict, fields, replace

import numpy as np

from classtering.classes import classify, component_classes
from classtering.hyperparameters import update_alpha, update_ard_prior
from classtering.model import Data, Dirichlet, Gamma, Loadings, Model, Priors
from classtering.scaling import Scaling
from classtering.search import authors_search, splits
from classtering.starts import labelled_groups, start_from
from classtering.sweeps import Settings, State, converge, remove_empty, sweep
from classtering.updates import LITERAL, infer, row_evidence, update_factors, update_indicators
from fewlabels.conformance import Inputs, Step

type Arrays = dict[str, np.ndarray | float]

SETTINGS = ("noise_floor", "isotropic", "learn_concentrations", "deaths")
UPDATES = {
    "q(Lambda)": ("loadings_cov", "loadings_mean"),
    "q(nu)": ("nu_shape", "nu_rate"),
    "q(pi)": ("pi_counts",),
    "q(beta)": ("beta_counts",),
    "noise": ("psi",),
    "mean prior": ("mu_star", "nu_star"),
}
CONCENTRATIONS = {"ARD prior": ("a_star", "b_star"), "pi prior": ("alpha_star",)}
POSTERIOR = ("loadings_mean", "loadings_cov", "nu_shape", "nu_rate", "pi_counts", "beta_counts")


def answer(name: str, inputs: Inputs) -> Iterator[Step]:
    """The steps of the case with this name, whose first word is its kind."""
    return KINDS[name.partition("-")[0]](inputs)


def data_in(inputs: Inputs) -> Data:
    n_classes = inputs["n_classes"] if "n_classes" in inputs else len(inputs["beta_counts"][0])
    return Data.of(np.asarray(inputs["Y"]), np.asarray(inputs["labels"]), n_classes)


def settings_in(inputs: Inputs) -> Settings:
    return Settings(**{key: inputs[key] for key in SETTINGS if key in inputs})


def model_in(inputs: Inputs) -> Model:
    mean, cov, shape, rate, pi, beta = (inputs[key] for key in POSTERIOR)
    priors = Priors(*(inputs[field.name] for field in fields(Priors)))
    loadings = Loadings(mean, cov, np.linalg.slogdet(cov).logabsdet)
    return Model(loadings, Gamma(shape, rate), Dirichlet(pi), Dirichlet(beta), priors)


def arrays_of(model: Model) -> Arrays:
    """A model under the kit's names: the inverse of `model_in`."""
    q, nu = model.loadings, model.nu
    posterior = (q.mean, q.cov, nu.shape, nu.rate, model.pi.counts, model.beta.counts)
    return dict(zip(POSTERIOR, posterior, strict=True)) | asdict(model.priors)


def hidden_steps(data: Data, state: State) -> dict[str, Arrays]:
    """The four steps that follow from a model."""
    factors = update_factors(data, state.model)
    evidence = row_evidence(data, factors, state.model)
    indicators, sums = update_indicators(data, evidence, state.model), state.statistics
    return {
        "q(x)": {"x_cov": factors.cov, "x_mean": factors.mean, "evidence": evidence},
        "q(I)": {"q_I": indicators.joint, "row_bound": indicators.row_bound},
        "sums": {"N": sums.labelled + sums.unlabelled, "A": sums.xx, "b": sums.yx, "u": sums.yy},
        "F": state.bound._asdict() | {"F": state.F},
    }


def _sweeps(inputs: Inputs) -> Iterator[Step]:
    """A sweep sets each value once, so its result holds the outcome of each of its updates."""
    data, settings = data_in(inputs), settings_in(inputs)
    state = State.of(data, model_in(inputs), settings.engine)
    for name, arrays in hidden_steps(data, state).items():
        yield Step(f"start, {name}", arrays)
    updates = UPDATES | CONCENTRATIONS if settings.learn_concentrations else UPDATES
    for number in range(1, inputs["sweeps"] + 1):
        state = sweep(data, state, settings)
        steps = {name: _pick(state.model, *keys) for name, keys in updates.items()}
        for name, arrays in (steps | hidden_steps(data, state)).items():
            yield Step(f"sweep {number}, {name}", arrays)


def _limits(inputs: Inputs) -> Iterator[Step]:
    for number, given in enumerate(inputs["posteriors"], 1):
        nu = Gamma(np.asarray(given["nu_shape"]), np.asarray(given["nu_rate"]))
        a_star, b_star = update_ard_prior(nu)
        yield Step(f"posterior {number}, ARD prior", {"a_star": a_star, "b_star": b_star})
        alpha_star = update_alpha(Dirichlet(np.asarray(given["pi_counts"])))
        yield Step(f"posterior {number}, pi prior", {"alpha_star": alpha_star})


def _scaling(inputs: Inputs) -> Iterator[Step]:
    X = np.asarray(inputs["X"])
    scaling = Scaling.of(X)
    kept = scaling.kept
    yield Step(
        "columns", {"kept": kept, "centre": scaling.centre[kept], "scale": scaling.scale[kept]}
    )
    yield Step("floor", {"noise_floor": scaling.noise_floor})
    Y, Y_new = scaling.apply(X), scaling.apply(np.asarray(inputs["X_new"]))
    yield Step("rows", {"Y": Y, "Y_new": Y_new})


def _start(inputs: Inputs) -> Iterator[Step]:
    data = data_in(inputs)
    model = start_from(data, labelled_groups(data), inputs["n_factors"], settings_in(inputs))
    yield Step("priors", asdict(model.priors))
    yield Step("components", _pick(with_kit_signs(model), *POSTERIOR))


def _split(inputs: Inputs) -> Iterator[Step]:
    data = data_in(inputs)
    state = State.of(data, model_in(inputs))
    (rows,) = infer(data, state.model)
    shares = {"sizes": state.statistics.sizes, "F_shares": state.bound.by_component}
    yield Step("before", shares | {"clusters": rows.responsibility.argmax(axis=0)})
    for number, model in enumerate(kit_splits(data, state, forced=False), 1):
        yield Step(f"split {number}", _pick(model, *POSTERIOR, "mu_star", "nu_star"))
    forced = kit_splits(data, state, forced=True)
    yield Step("forced", {"pi_counts": [model.pi.counts for model in forced]})


def _death(inputs: Inputs) -> Iterator[Step]:
    data = data_in(inputs)
    state = State.of(data, model_in(inputs))
    sums = state.statistics
    yield Step("before", {"sizes": sums.sizes, "labelled_sizes": sums.labelled.sum(axis=1)})
    state = remove_empty(data, state, LITERAL)
    yield Step("after", _pick(state.model, *POSTERIOR, "mu_star", "nu_star") | {"F": state.F})


def _converge(inputs: Inputs) -> Iterator[Step]:
    swept: list[State] = []
    settings = replace(settings_in(inputs), after_sweep=swept.append)
    limits = inputs["least_gain"], inputs["max_sweeps"]
    end = converge(data_in(inputs), model_in(inputs), settings, *limits)
    for number, state in enumerate(swept, 1):
        yield Step(f"sweep {number}", _summary(state) | {"F_before": state.earlier[-1]})
    yield Step("end", _summary(end))


def _search(inputs: Inputs) -> Iterator[Step]:
    data, swept = data_in(inputs), list[State]()
    settings = replace(settings_in(inputs), after_sweep=swept.append)
    stages = authors_search(data, inputs["n_factors"], settings, inputs["n_components"] or None)
    for number, stage in enumerate(stages, 1):
        counts = {"sweeps": len(swept), "accepted": int(stage.accepted)}
        yield Step(f"stage {number}", _summary(stage.state) | counts)
        swept.clear()
        if stage.accepted:
            best = stage.state
    (rows,) = classify(data, best.model, component_classes(best).probabilities)
    sizes = np.sort(best.statistics.sizes)
    yield Step("result", {"sizes": sizes, "probabilities": rows.probabilities})


def _predict(inputs: Inputs) -> Iterator[Step]:
    data, model = data_in(inputs), model_in(inputs)
    shares, unreached = component_classes(State.of(data, model))
    yield Step("components", {"class_shares": shares, "unreached": unreached.astype(int)})
    new = Data.of(np.asarray(inputs["Y_new"]), None, data.n_classes)
    for name, rows in (("training rows", data), ("new rows", new)):
        ((clusters, probabilities, log_density),) = classify(rows, model, shares)
        classes = np.where(rows.codes >= 0, rows.codes, probabilities.argmax(axis=1))
        arrays = {"log_density": log_density, "clusters": clusters}
        yield Step(name, arrays | {"probabilities": probabilities, "classes": classes})


def _pick(model: Model, *names: str) -> Arrays:
    arrays = arrays_of(model)
    return {name: arrays[name] for name in names}


def _summary(state: State) -> Arrays:
    return {"components": state.model.n_components, "F": state.F}


# An eigenvector's sign is up to the library. It changes no F, so the kit just fixes its traces.


def with_kit_signs(model: Model, new: slice = slice(None)) -> Model:
    """Each factor of the `new` components turned so that its entry farthest from 0 is positive."""
    mean = model.loadings.mean.copy()
    factors = mean[new, :, :-1]
    factors *= np.sign(np.take_along_axis(factors, abs(factors).argmax(axis=1, keepdims=True), 1))
    return replace(model, loadings=replace(model.loadings, mean=mean))


def kit_splits(data: Data, state: State, forced: bool) -> Iterator[Model]:
    """The splits, with the two children in the order of their means in column 0."""
    older = state.model.n_components - 1
    for model in splits(data, state, forced=forced):
        order = [*range(older), *older + model.means[older:, 0].argsort(stable=True)]
        yield with_kit_signs(model.select(order), slice(older, None))


KINDS = {
    "sweeps": _sweeps,
    "limits": _limits,
    "scaling": _scaling,
    "start": _start,
    "split": _split,
    "death": _death,
    "converge": _converge,
    "search": _search,
    "predict": _predict,
}
