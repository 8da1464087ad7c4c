"""Which components are neighbours."""

import numpy as np

from classtering.model import Data, Model
from classtering.updates import Engine


def partition(data: Data, model: Model, engine: Engine) -> tuple[np.ndarray, np.ndarray]:
    """Each row's likeliest component, and the rows that each two components share, (S, S)."""
    clusters, overlap = [], np.zeros((model.n_components, model.n_components))
    for q, _ in engine.infer(data, model):
        clusters.append(q.argmax(axis=0))
        overlap += q @ q.T
    np.fill_diagonal(overlap, 0)
    return np.concatenate(clusters), overlap
