"""ITML as metric-learn 0.3.0 computed it, faults included. It is evidence, and of no other use.

That was the newest release from July 2016 to September 2018. `msaeclust.competitors.ITML` is right.
"""

import numpy as np
from scipy.spatial.distance import pdist

from msaeclust.competitors.bregman import learn_metric

PAIRS_PER_SQUARED_CLASS = 20  # of each kind
GAMMA, MAX_PASSES, TOLERANCE = 1.0, 1000, 1e-3


def inverted_transform(X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The matrix by which that release multiplied each row, given the labelled rows."""
    first, second = np.triu_indices(len(X), 1)
    distances, alike = pdist(X), y[first] == y[second]
    count = PAIRS_PER_SQUARED_CLASS * len(np.unique(y)) ** 2
    kinds = (np.flatnonzero(kind & (distances > 0)) for kind in (alike, ~alike))
    pairs = np.concatenate([rng.permutation(kind)[:count] for kind in kinds])

    # One fault: the bounds are plain distances, and the projections compare them with squared ones.
    near, far = np.percentile(distances[distances > 0], (5, 95))
    signs, bounds = np.where(alike[pairs], 1.0, -1.0), np.where(alike[pairs], near, far)
    differences = X[first[pairs]] - X[second[pairs]]
    metric, _, _ = learn_metric(differences, signs, bounds, GAMMA, MAX_PASSES, TOLERANCE, rng)

    # The other: A = L L^T calls for L^T. The inverse of L stretches what should shrink.
    return np.linalg.inv(np.linalg.cholesky(metric))
