"""Rows and models at random, far from any optimum."""

import numpy as np
import pytest
from hypothesis import strategies as st

from classtering.model import Data, Dirichlet, Gamma, Loadings, Model, Priors


def build_problem(seed, n=12, d=3, k=2, S=3, K=2):
    rng = np.random.default_rng(seed)

    def positive(*shape):
        return rng.uniform(0.5, 3, shape)

    root = 0.2 * rng.normal(size=(S, d, k + 1, k + 3))
    cov = root @ root.mT
    model = Model(
        Loadings(rng.normal(size=(S, d, k + 1)), cov, np.linalg.slogdet(cov)[1]),
        Gamma(2 * positive(S, k), positive(S, k)),
        Dirichlet(3 * positive(S)),
        Dirichlet(2 * positive(S, K)),
        Priors(positive(d), rng.normal(size=d), positive(d), *positive(4)),
    )
    return Data.of(2 * rng.normal(size=(n, d)), rng.integers(-1, K, n), K), model


@pytest.fixture(scope="session")
def random_problem():
    return build_problem


@pytest.fixture(scope="session")
def problems():
    """A strategy, for a test to draw from."""
    return st.builds(
        build_problem,
        seed=st.integers(0, 10**6),
        n=st.integers(1, 40),
        d=st.integers(1, 6),
        k=st.integers(1, 4),
        S=st.integers(1, 4),
        K=st.integers(1, 4),
    )
