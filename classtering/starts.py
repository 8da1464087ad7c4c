"""New components from groups of rows, and the groups that a search starts from."""

from dataclasses import replace

import numpy as np
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd

from classtering.hyperparameters import update_mean_prior
from classtering.model import Data, Dirichlet, Gamma, Loadings, Model, Priors
from classtering.sweeps import Settings

type Groups = list[np.ndarray]  # The positions of each group's rows.

EXACT_SVD_SIZE = 64
K_MEANS_STEPS = 9  # A start need not have settled.


def principal_axes(centred: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The variances (k,) and directions (d, k) of the k longest axes; zero past the rank."""
    if centred.shape[1] <= EXACT_SVD_SIZE:
        squares, directions = np.linalg.eigh(centred.T @ centred)
        squares, directions = squares[::-1][:k], directions[:, ::-1][:, :k]
    else:
        _, lengths, rows = randomized_svd(centred, k, n_iter=2, random_state=0)
        squares, directions = lengths**2, rows.T
    variances, axes = np.zeros(k), np.zeros((centred.shape[1], k))
    variances[: len(squares)], axes[:, : len(squares)] = squares / len(centred), directions
    return variances, axes


def components_from(data: Data, groups: Groups, k: int, priors: Priors) -> Model:
    """One component for each group, with its mean, its principal axes and its labels."""
    S, d, noise_sd = len(groups), len(priors.psi), np.sqrt(priors.psi)
    mean = np.empty((S, d, k + 1))
    for component, rows in zip(mean, groups, strict=True):
        Y = data.Y[rows]
        component[:, k] = Y.mean(axis=0)
        variances, axes = principal_axes((Y - component[:, k]) / noise_sd, k)
        # Noise alone reaches this variance (Marchenko and Pastur). A factor at 0 would stay there.
        chance = (1 + np.sqrt(d / len(rows))) ** 2
        component[:, :k] = noise_sd[:, None] * axes * np.sqrt(np.maximum(variances - chance, 0.1))
    sizes = np.array([len(rows) for rows in groups], dtype=float)
    variance = priors.psi / (sizes[:, None] + d)
    cov = variance[:, :, None, None] * np.eye(k + 1)
    loadings = Loadings(mean, cov, (k + 1) * np.log(variance))
    shape = np.full((S, k), priors.a_star + d / 2)
    nu = Gamma(shape, shape * loadings.column_norms / d)  # Whatever the prior has come to expect.
    shares = _class_shares(data, groups, mean[:, :, k])
    beta = Dirichlet(priors.gamma_star / data.n_classes + sizes[:, None] * shares)
    return Model(loadings, nu, Dirichlet(sizes), beta, priors)


def _class_shares(data: Data, groups: Groups, means: np.ndarray) -> np.ndarray:
    """The classes of each group's labelled rows, or else of the labelled row nearest to it."""
    if not len(data.labelled):
        return np.full((len(groups), data.n_classes), 1 / data.n_classes)
    counts = np.array(
        [np.bincount(data.codes[rows] + 1, minlength=data.n_classes + 1)[1:] for rows in groups]
    )
    nearest_class = data.codes[data.labelled[nearest(means, data.Y[data.labelled])]]
    counts = counts + 1e-6 * (nearest_class[:, None] == np.arange(data.n_classes))
    return counts / counts.sum(axis=1, keepdims=True)


def replace_components(model: Model, old: list[int], *new: Model) -> Model:
    """The model with new components in place of the old, and a prior on mu that admits them."""
    model = model.select(np.delete(np.arange(model.n_components), old)).join(*new)
    mu_star, nu_star = update_mean_prior(model.loadings, model.priors.max_nu_star)
    return replace(model, priors=replace(model.priors, mu_star=mu_star, nu_star=nu_star))


def start_from(
    data: Data, groups: Groups, k: int, settings: Settings, noise_share: float = 0.1
) -> Model:
    """A first model, which takes `noise_share` of the variance within the groups for noise.

    Sweeps are slow to move variance between Psi and the factors, so the share picks the optimum.
    """
    squares = np.sum([len(rows) * data.Y[rows].var(axis=0) for rows in groups], axis=0)
    freedom = sum(len(rows) - 1 for rows in groups)
    psi = (squares + 0.1) / (freedom + 1) * noise_share
    floor = settings.noise_floor
    if settings.isotropic:
        psi, floor = np.full_like(psi, psi.mean()), float(np.mean(floor))
    priors = Priors(np.maximum(psi, floor), mu_star=np.zeros_like(psi), nu_star=np.ones_like(psi))
    if settings.learn_concentrations:
        # The prior on mu stays two standard errors wide, so a lone component pays for its mean.
        priors = replace(priors, b_star=float(psi.mean()), max_nu_star=max(len(data) / 4, 1))
    return components_from(data, groups, k, priors)


def nearest(Y: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The position of the centre nearest to each row."""
    half_norms, step = np.vecdot(centres, centres) / 2, max(2**18 // len(centres), 1)
    parts = (Y[start : start + step] for start in range(0, len(Y), step))
    return np.concatenate([(half_norms - part @ centres.T).argmin(axis=1) for part in parts])


def groups_of(assignment: np.ndarray) -> Groups:
    """The rows that share each value, in the order of the values."""
    order = np.argsort(assignment, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(assignment[order])) + 1)


def labelled_groups(data: Data) -> Groups:
    """The authors' start: the labelled rows of each class. Without labels, all rows."""
    if not len(data.labelled):
        return [np.arange(len(data))]
    return [data.labelled[rows] for rows in groups_of(data.codes[data.labelled])]


def k_means_groups(data: Data, count: int, rng: np.random.RandomState) -> Groups:
    """At most `count` compact groups, found without the labels."""
    if count == 1 or count >= len(data):
        return np.array_split(np.arange(len(data)), min(count, len(data)))
    count = min(count, len({row.tobytes() for row in data.Y}))
    k_means = KMeans(count, n_init=1, max_iter=K_MEANS_STEPS, tol=0, random_state=rng)
    return groups_of(k_means.fit(data.Y).labels_)


def halves(data: Data, rows: np.ndarray) -> Groups:
    """The rows on either side of their mean, along their principal axis."""
    centred = data.Y[rows] - data.Y[rows].mean(axis=0)
    side = centred @ principal_axes(centred, 1)[1][:, 0] > 0
    return [rows[half] for half in groups_of(side.astype(int))]
