"""The inputs of each case. tests/porting checks that they make every branch matter."""

from dataclasses import replace

import numpy as np

from classtering.conformance.answers import arrays_of
from classtering.model import Dirichlet, Gamma, Loadings, Model, Priors
from fewlabels.conformance import Inputs
from fewlabels.experiments import draw_labels
from fewlabels.labels import UNLABELLED

N_ROWS, D, N_FACTORS, S, K = 30, 6, 2, 4, 5  # all different, so that a swapped axis shows
AUTHORS = {"noise_floor": 1e-6, "isotropic": False}


def all_inputs() -> dict[str, Inputs]:
    return {
        **_sweeps(),
        "limits": _limits(),
        **_scalings(),
        **_starts(),
        "split": _split(),
        **_deaths(),
        **_convergences(),
        **_searches(),
        "predict": _predict(),
    }


def _rough_model(centres: np.ndarray, rng: np.random.Generator) -> Model:
    """A start in which no covariance is 0 and no hyperparameter is 1, to hide no mistake."""
    S, d = len(centres), len(centres.T)
    mean = rng.normal(0, 0.5, (S, d, N_FACTORS + 1))
    mean[:, :, -1] += centres
    root = rng.normal(0, 0.1, (S, d, N_FACTORS + 1, N_FACTORS + 3))
    cov = root @ root.mT
    return Model(
        Loadings(mean, cov, np.linalg.slogdet(cov)[1]),
        Gamma(*rng.uniform(1, 4, (2, S, N_FACTORS))),
        Dirichlet(rng.uniform(5, 10, S)),
        Dirichlet(rng.uniform(1, 4, (S, K))),
        Priors(
            rng.uniform(0.5, 1.5, d), rng.normal(size=d), rng.uniform(0.5, 2, d), 1.5, 0.7, 2, 3
        ),
    )


def _overlapping() -> tuple[dict[str, object], Model]:
    """Rows that every component has a share of, and a model of them."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(S, D))
    Y = (centres[np.arange(N_ROWS) % S] + rng.normal(0, 0.8, (N_ROWS, D))).round(3)
    return {"Y": Y, "labels": draw_labels(np.arange(N_ROWS) % K, 2, 0)}, _rough_model(centres, rng)


def _sweeps() -> dict[str, Inputs]:
    rows, model = _overlapping()
    plain = {**rows, **arrays_of(model), **AUTHORS, "sweeps": 3, "learn_concentrations": False}
    lone = replace(model.select([0]), beta=Dirichlet(np.array([[2.5]])))
    no_labels = {"labels": np.full(N_ROWS, UNLABELLED), "learn_concentrations": True}
    return {
        "sweeps-authors": plain,
        "sweeps-learnt": plain | {"noise_floor": 0.6, "learn_concentrations": True},
        "sweeps-isotropic": plain | {"isotropic": True},
        # The floor lies among the columns' variances in sweep 1, and above their mean by sweep 3.
        "sweeps-floored": plain | {"isotropic": True, "noise_floor": 0.85},
        "sweeps-capped": plain | {"max_nu_star": 4.0},
        "sweeps-single": plain | arrays_of(lone) | no_labels,
    }


def _limits() -> Inputs:
    """Posteriors whose best a* and alpha* lie above their limits, below them, and within."""
    rates = np.array([[2.0, 2.01], [1.99, 2.0], [2.02, 1.98]])
    shapes_and_counts = [(4000.0, [300, 301, 299]), (2e-4, [1e-4, 12, 18]), (3.0, [2, 9, 19])]
    return {
        "posteriors": [
            {"nu_shape": np.full_like(rates, shape), "nu_rate": rates, "pi_counts": counts}
            for shape, counts in shapes_and_counts
        ]
    }


def _scalings() -> dict[str, Inputs]:
    rng, n = np.random.default_rng(7), 60
    smooth, other = rng.normal(3, 2, (2, n)).round(6)
    category = np.arange(n) % 3
    columns = {
        "continuous": smooth,
        "all 0": np.zeros(n),
        "constant but for rounding": np.where(category, 0.3, 0.1 + 0.2),
        "a copy in other units": 1.8 * smooth + 32,
        "a copy with the other sign": 5 - 2 * smooth,
        "nearly always 0": np.r_[1.5, 1.6, np.zeros(n - 2)],
        "coarse": rng.integers(1, 6, n),
        "one-hot, first": category == 0,
        "constant": np.full(n, 7.0),
        "one-hot, second": category == 1,
        "one-hot, third": category == 2,
        "yes or no, on its own": np.arange(n) % 2,
        "two wild values": np.r_[60, -400, other[2:]],
        "too many to be wild": np.r_[other[:-4], 90, 91, 92, 93],
    }
    X = np.column_stack(list(columns.values()))
    short = rng.normal(size=(12, 3)).round(3)
    short[4, 0], short[7, 1] = 99999, -99999
    return {
        "scaling-mixed": {"X": X, "X_new": np.vstack([X[2:5] + 0.5, X[5] + 3000])},
        "scaling-wild": {"X": short, "X_new": np.array([[0.5, -1, 2], [1, 0.5, 99999]])},
        "scaling-extreme": {"X": short[:4] * [1e200, 1e-200, 1], "X_new": np.zeros((1, 3))},
        "scaling-equal": {"X": np.full((4, 2), [2.5, 1]), "X_new": [[1e200, 0], [-1e200, 0]]},
    }


def _blobs(sizes: list[int], spread: float, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Slanted clouds of these sizes in three columns: the rows, their clouds, and the centres."""
    rng, cloud = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    centres, slants = rng.normal(0, spread, (len(sizes), 3)), rng.normal(0, 1, (len(sizes), 3))
    along = rng.normal(size=(len(cloud), 1)) * slants[cloud]
    return (centres[cloud] + along + rng.normal(0, 0.3, along.shape)).round(3), cloud, centres


def _starts() -> dict[str, Inputs]:
    Y, cloud, _ = _blobs([9, 11, 10], 2, seed=1)
    # Class 1 has no labelled row, and so no component. Class 3's rows surround class 0's mean.
    labels = np.where(np.arange(len(Y)) % 2, np.array([3, 0, 3])[cloud], UNLABELLED)
    labels[[0, 2, 20, 22]] = 2
    given = {"Y": Y, "labels": labels, "n_classes": 4, "n_factors": 2}
    no_labels = {"labels": np.full(len(Y), UNLABELLED), "n_classes": 1}
    return {
        "start-labelled": given | {"noise_floor": np.array([1e-6, 0.9, 0.01]), "isotropic": False},
        "start-isotropic": given | {"noise_floor": np.array([0.1, 0.01, 0.02]), "isotropic": True},
        "start-unlabelled": given
        | no_labels
        | {"noise_floor": np.array([0.6, 0.01, 0.02]), "isotropic": True},
    }


def _split() -> Inputs:
    """Three components can be cut. One has equal rows, one has a single row, and one has none."""
    Y, cloud, centres = _blobs([30, 19, 12, 5, 1], 6, seed=2)
    Y[cloud == 3] = centres[3].round()
    model = _rough_model(np.vstack([centres, centres[0] + 3]), np.random.default_rng(2))
    labels = np.where(np.arange(len(Y)) % 4 == 0, cloud, UNLABELLED)
    return {"Y": Y, "labels": labels, **arrays_of(model)}


def _deaths() -> dict[str, Inputs]:
    """Two components have most of one row each, of which one is labelled. One has a sliver."""
    Y, cloud, centres = _blobs([8, 7, 1, 1], 6, seed=3)
    model = _rough_model(centres, np.random.default_rng(3)).select([2, 0, 3, 1, 2, 3])
    model = replace(model, pi=Dirichlet(np.array([6.0, 8, 7, 9, 2, 3])))
    labels = np.where((cloud == 2) | (np.arange(len(Y)) < 3), cloud, UNLABELLED)
    one_row = {"Y": Y[-1:], "labels": labels[-1:]}
    return {
        "death-some": {"Y": Y, "labels": labels, **arrays_of(model)},
        "death-none": {**one_row, **arrays_of(model)},
    }


def _convergences() -> dict[str, Inputs]:
    rows, model = _overlapping()
    spare = _rough_model(model.means[:2], np.random.default_rng(4))
    given = {**rows, **arrays_of(model.join(spare)), **AUTHORS}
    given |= {"deaths": True, "least_gain": 0.3, "max_sweeps": 50}
    return {
        "converge-settled": given,
        "converge-cut": given | {"max_sweeps": 4},
        "converge-deathless": given | {"deaths": False},
    }


def _searches() -> dict[str, Inputs]:
    Y, cloud, _ = _blobs([18, 22, 16, 14], 4, seed=5)
    labels = np.where(np.arange(len(Y)) % 4 == 0, np.array([0, 1, 0, 2])[cloud], UNLABELLED)
    given = {"Y": Y, "labels": labels, "n_classes": 3, "n_factors": 2, **AUTHORS}
    return {
        "search-free": given | {"n_components": 0},
        "search-more": given | {"n_components": 5},
        "search-fewer": given | {"n_components": 2},
    }


def _predict() -> Inputs:
    rows, model = _overlapping()
    rng = np.random.default_rng(6)
    far = _rough_model(np.full((1, D), 4.0), rng)  # No labelled row reaches it.
    Y_new = np.vstack([rng.normal(size=(10, D)), far.means, -10 * far.means]).round(3)
    return {**rows, "Y_new": Y_new, **arrays_of(model.join(far))}
