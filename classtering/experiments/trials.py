"""The cells of `classtering reproduce`. `draw` seeds the rows, the labels and the search."""

import math

import numpy as np
from sklearn.cluster import DBSCAN, MeanShift
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from classtering.estimator import Classtering
from classtering.experiments.datasets import DATA, RANKS, Sample
from classtering.experiments.exact import log_evidence
from classtering.model import Data, Model
from fewlabels.experiments.cells import Json

SEARCHES = {"authors": "The authors' search", "thorough": "Our search"}
PLAIN_METHODS = ("DBSCAN", "Mean shift", "Gaussian mixture")
CHAIN_VIEW = np.array([[0.25, 0.8], [1.0, 0.0], [-0.25, 0.6]])  # shows both links
PIXELS = 999


def as_printed(search: str, seed: int, **changes: Json) -> Classtering:
    """The estimator without label spreading, which is not in the paper."""
    model = Classtering(search=search, spread_labels=False, progress=False, random_state=seed)
    return model.set_params(**changes)


def fit(
    data: str, per_class: int, search: str, draw: int, changes: dict[str, Json]
) -> dict[str, float]:
    """One fit, with `changes` to the estimator's parameters, and all that is measured on it."""
    sample = DATA[data](draw)
    y = sample.labels(per_class, draw)
    model = as_printed(search, draw, **changes).fit(sample.X, y)
    right = model.transduction_ == sample.classes
    cut = np.intersect1d(sample.groups[sample.classes == 0], sample.groups[sample.classes != 0])
    measures = {
        "accuracy": right[y < 0].mean(),
        "accuracy off the boundary": right[(y < 0) & ~np.isin(sample.groups, cut)].mean(),
        "F": model.lower_bound_,
        "S": model.n_components_,
        "error in S": abs(model.n_components_ - len(set(sample.groups))),
        "Rand index": adjusted_rand_score(sample.groups, model.labels_),
        "least sure component": model.model_.beta.mean.max(axis=1).min(),
        "Brier score": _brier(model.predict_proba(sample.X[y < 0]), sample.classes[y < 0]),
        **_exposure(model, sample, y),
    }
    if data == "Planted":
        measures["error in dimension"] = dimension_error(model.model_, model.labels_, sample)
    if search == "authors":
        measures |= _wrong_constant(model)
    return rounded(measures)


def new_classes(data: str, per_class: int, search: str, draw: int) -> dict[str, float]:
    """A fit in which only the first two classes have labels."""
    sample = DATA[data](draw)
    y = sample.labels(per_class, draw, known_classes=2)
    return rounded(_exposure(as_printed(search, draw).fit(sample.X, y), sample, y))


def labelled_only(data: str, per_class: int, search: str, draw: int) -> dict[str, float]:
    """A fit that never sees the unlabelled rows, and is scored on them."""
    sample = DATA[data](draw)
    y = sample.labels(per_class, draw)
    model = as_printed(search, draw).fit(sample.X[y >= 0], y[y >= 0])
    return rounded({"accuracy": np.mean(model.predict(sample.X[y < 0]) == sample.classes[y < 0])})


def plain_clusters(data: str, method: str, draw: int) -> dict[str, float]:
    """How many clusters a method finds in the standardised rows, with its defaults and no label."""
    X = scale(DATA[data](draw).X)
    if method == "Gaussian mixture":  # of up to six components, by BIC
        scores = [GaussianMixture(S, random_state=draw).fit(X).bic(X) for S in range(1, 7)]
        return {"S": int(np.argmin(scores)) + 1}
    clusterer = {"DBSCAN": DBSCAN(), "Mean shift": MeanShift(bin_seeding=True)}[method]
    return {"S": clusterer.fit_predict(X).max() + 1}


def tightness(data: str, per_class: int, search: str, draw: int) -> dict[str, float]:
    """How far F lies under the true log evidence, at the fit's own S and hyperparameters."""
    sample = DATA[data](draw)
    y = sample.labels(per_class, draw)
    model = as_printed(search, draw, n_factors=1).fit(sample.X, y)
    rows, S = Data.of(model.scaling_.apply(sample.X), y, len(model.classes_)), model.n_components_
    truth = log_evidence(rows, S, model.model_.priors) + len(rows) * model.scaling_.log_jacobian
    gap = truth - model.lower_bound_
    # q sits in one of the posterior's mirror images: any order, and either sign of a live factor.
    live = int(model.effective_dimensions_.sum())
    credit = math.log(math.factorial(S) * 2**live)
    return rounded({"gap": gap, "gap in one mode": gap - credit, "S": S, "factors on": live})


def picture(data: str, per_class: int, draw: int) -> dict[str, Json]:
    """What a figure shows, on a page of whole numbers: the rows, the labels, and both fits."""
    sample = DATA[data](draw)
    y = sample.labels(per_class, draw)
    view = CHAIN_VIEW if data == "Chain" else np.eye(2)
    view = view * PIXELS / np.ptp(sample.X @ view, axis=0).max()
    corner = (sample.X @ view).min(axis=0)
    fits = {}
    for search in SEARCHES:
        model = as_printed(search, draw).fit(sample.X, y)
        fits[search] = {
            "classes": "".join(map(str, model.transduction_)),
            "accuracy": round(np.mean((model.transduction_ == sample.classes)[y < 0]), 4),
            "means": (model.means_ @ view - corner).round(1),
            "covariances": (view.T @ model.covariances_ @ view).round(1),
            "unreached": model.unreached_,
        }
    points = np.rint(sample.X @ view - corner).astype(int)
    return {"points": points.T, "labelled": np.flatnonzero(y >= 0), "fits": fits}


def dimension_error(model: Model, clusters: np.ndarray, sample: Sample) -> float:
    """Over the planted rows, the mean gap between their component's factors and their rank."""
    return np.abs(model.effective_dimensions[clusters] - RANKS[sample.groups]).mean()


def rounded(measures: dict[str, Json]) -> dict[str, float]:
    return {name: round(float(value), 5) for name, value in measures.items()}


def _exposure(model: Classtering, sample: Sample, y: np.ndarray) -> dict[str, float]:
    """The share of rows in components that hold no label, for groups without and with one."""
    flagged = model.unreached_[model.labels_]
    seen = np.isin(sample.groups, sample.groups[y >= 0])
    sides = {"exposed": ~seen, "false alarm": seen}
    return {name: flagged[rows].mean() for name, rows in sides.items() if rows.any()}


def _wrong_constant(model: Classtering) -> dict[str, float]:
    """The program's first error takes d (k + 1) nats from F for each component."""
    toll = model.n_features_in_ * (model.n_factors_ + 1)
    path = model.history_[model.history_["accepted"]]
    refused = np.diff(path["F"]) < toll * np.diff(path["n_components"])
    return {"error in F": -toll * model.n_components_, "births refused": refused.sum()}


def _brier(probabilities: np.ndarray, classes: np.ndarray) -> float:
    return ((probabilities - np.eye(probabilities.shape[1])[classes]) ** 2).sum(axis=1).mean()
