"""The model of Section 2 and its variational posterior, as immutable arrays.

    row n picks a component and a class      I_n = (s_n, l_n), with probability pi(s) beta_s(l)
    its label, if it has one, is that class  c_n = l_n
    it draws its factors                     x_n ~ N(0, I)
    and is seen through noise (Eq. 1)        y_n ~ N(Lambda_s x_n + mu_s, Psi)

Column j of Lambda_s has the prior N(0, I / nu_sj), and `Priors` has the rest. The parameters are
Theta = {pi, beta, Lambda, mu, nu}, and the hidden variables H = {x, I}.

Sizes: n rows, d columns, k factors, S components, K classes. A tilde appends the mean:
Lambda~ = [Lambda, mu] and x~ = [x, 1], so that y = Lambda~ x~ + noise.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import digamma


@dataclass(frozen=True)
class Data:
    """The rows y_n and their classes c_n, with -1 for an unlabelled row."""

    extended: np.ndarray  # (n, d + 1): [y, 1], so that one product applies an affine map
    codes: np.ndarray  # (n,)
    n_classes: int  # K; 1 when there are no labels

    @classmethod
    def of(cls, Y: np.ndarray, codes: np.ndarray | None = None, n_classes: int = 1) -> Self:
        """Wrap rows that are already scaled."""
        codes = np.full(len(Y), -1) if codes is None else codes
        return cls(np.column_stack([Y, np.ones(len(Y))]), codes, max(n_classes, 1))

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: np.ndarray | slice) -> Self:
        """Some of the rows."""
        return type(self)(self.extended[rows], self.codes[rows], self.n_classes)

    def without_labels(self) -> Self:
        """The same rows, as new rows would be seen."""
        return replace(self, codes=np.full(len(self), -1))

    @property
    def Y(self) -> np.ndarray:
        """The rows, (n, d)."""
        return self.extended[:, :-1]

    @cached_property
    def labelled(self) -> np.ndarray:
        """The positions of the labelled rows."""
        return np.flatnonzero(self.codes >= 0)

    @cached_property
    def one_hot(self) -> np.ndarray:
        """delta(c_n - l) for the labelled rows, (labelled, K)."""
        return (self.codes[self.labelled, None] == np.arange(self.n_classes)).astype(float)


@dataclass(frozen=True)
class Priors:
    """The hyperparameters. The report's m* and q* are uniform."""

    psi: np.ndarray  # (d,): the noise variances, shared by all components
    mu_star: np.ndarray  # (d,): the prior mean of mu
    nu_star: np.ndarray  # (d,): the prior precision of mu
    a_star: float = 1.0  # nu ~ Gamma(shape a*, rate b*)
    b_star: float = 1.0
    alpha_star: float = 1.0  # pi ~ Dirichlet(alpha* / S)
    gamma_star: float = 1.0  # beta_s ~ Dirichlet(gamma* / K)
    max_nu_star: float = 1e6  # With one component, F rises for ever with nu*.


@dataclass(frozen=True)
class Loadings:
    """q(Lambda~): one Gaussian for each row of [Lambda_s, mu_s]."""

    mean: np.ndarray  # (S, d, k + 1)
    cov: np.ndarray  # (S, d, k + 1, k + 1)
    log_det: np.ndarray  # (S, d): ln |cov|

    @cached_property
    def variance(self) -> np.ndarray:
        """The variance of each entry, (S, d, k + 1)."""
        return self.cov.diagonal(axis1=2, axis2=3)

    @cached_property
    def column_norms(self) -> np.ndarray:
        """E |Lambda_s[:, j]|^2, (S, k)."""
        return (self.mean**2 + self.variance).sum(axis=1)[:, :-1]

    def gram(self, weights: np.ndarray) -> np.ndarray:
        """E[Lambda~^T diag(weights) Lambda~], (S, k + 1, k + 1)."""
        S, d, m = self.mean.shape
        spread = (weights @ self.cov.reshape(S, d, m * m)).reshape(S, m, m)
        return (self.mean.mT * weights) @ self.mean + spread


@dataclass(frozen=True)
class Gamma:
    """q(nu): the ARD precision of each column of each Lambda_s."""

    shape: np.ndarray  # (S, k)
    rate: np.ndarray  # (S, k)

    @cached_property
    def mean(self) -> np.ndarray:
        """E[nu]."""
        return self.shape / self.rate

    @cached_property
    def mean_log(self) -> np.ndarray:
        """E[ln nu]."""
        return digamma(self.shape) - np.log(self.rate)


@dataclass(frozen=True)
class Dirichlet:
    """q(pi), of shape (S,), or every q(beta_s), of shape (S, K)."""

    counts: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        """E[p]."""
        return self.counts / self.counts.sum(axis=-1, keepdims=True)

    @cached_property
    def mean_log(self) -> np.ndarray:
        """E[ln p]."""
        return digamma(self.counts) - digamma(self.counts.sum(axis=-1, keepdims=True))


@dataclass(frozen=True)
class Model:
    """q(Theta), the posterior over the parameters, with the hyperparameters."""

    loadings: Loadings
    nu: Gamma
    pi: Dirichlet
    beta: Dirichlet
    priors: Priors

    @property
    def n_components(self) -> int:
        """S."""
        return self.loadings.mean.shape[0]

    @property
    def n_factors(self) -> int:
        """k."""
        return self.loadings.mean.shape[2] - 1

    @property
    def means(self) -> np.ndarray:
        """E[mu_s], (S, d)."""
        return self.loadings.mean[:, :, -1]

    @property
    def effective_dimensions(self) -> np.ndarray:
        """How many factors ARD has left on: those whose loadings exceed their own uncertainty."""
        signal = (self.loadings.mean**2 / self.loadings.variance).mean(axis=1)
        return (signal[:, :-1] > 1).sum(axis=1)

    def select(self, components: np.ndarray | list[int]) -> Self:
        """The model with these components alone."""
        return self._combine([self], lambda arrays: arrays[0][components])

    def join(self, *others: Self) -> Self:
        """The model with the components of `others` after its own."""
        return self._combine([self, *others], np.concatenate)

    def _combine(self, models: list[Self], how: Callable[[list[np.ndarray]], np.ndarray]) -> Self:
        """Each array of q(Theta) has one entry a component, so all are treated alike."""
        parts = {}
        for name in ("loadings", "nu", "pi", "beta"):
            pieces = [getattr(model, name) for model in models]
            arrays = (how([getattr(piece, f.name) for piece in pieces]) for f in fields(pieces[0]))
            parts[name] = type(pieces[0])(*arrays)
        return replace(self, **parts)


class Factors(NamedTuple):
    """q(x_n | s). The covariance is the same for every row."""

    mean: np.ndarray  # (n, S, k)
    cov: np.ndarray  # (S, k, k)


class Indicators(NamedTuple):
    """q(I_n)."""

    joint: np.ndarray  # (n, S, K): q(s_n, l_n)
    row_bound: np.ndarray  # (n,): each row's share of F, a bound on its log predictive density


class Membership(NamedTuple):
    """q(I_n) without the class."""

    responsibility: np.ndarray  # (S, n): q(s_n)
    row_bound: np.ndarray  # (n,)


@dataclass(frozen=True)
class Statistics:
    """The sums over rows, weighted by q(s_n), through which q(H) enters F and q(Theta)."""

    xx: np.ndarray  # (S, k + 1, k + 1): A = sum E[x~ x~^T]
    yx: np.ndarray  # (S, d, k + 1): b = sum y E[x~]^T
    yy: np.ndarray  # (S, d): u = sum y^2
    x_log_det: np.ndarray  # (S,): sum ln |cov x|
    labelled: np.ndarray  # (S, K): sum q(s_n, l_n) over the labelled rows
    unlabelled: np.ndarray  # (S, K): the same over the others
    entropy: np.ndarray  # (S,): -sum q(s_n, l_n) ln q(s_n, l_n)

    @property
    def sizes(self) -> np.ndarray:
        """The number of rows in each component, (S,)."""
        return self.xx[:, -1, -1]

    @property
    def holds_label(self) -> np.ndarray:
        """Whether each component has a labelled row, to the nearest row."""
        return self.labelled.sum(axis=1) >= 0.5
