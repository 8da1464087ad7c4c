"""The graph of landmarks, which rows link (Liu, He and Chang's anchor graph, 2010)."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

ALPHA = 0.95  # the chance that a label spreads one step further


class Graph(NamedTuple):
    """The eigenvectors of the normalised graph, each with its gain under label spreading."""

    modes: np.ndarray  # (landmarks, landmarks), the smoothest last
    gains: np.ndarray

    @classmethod
    def of(cls, links: sparse.csr_array) -> Self:
        shared = (links.T @ links).toarray()
        norm = 1 / np.sqrt(shared.sum(axis=1) + 1e-9)
        values, vectors = np.linalg.eigh(norm[:, None] * shared * norm)
        return cls(norm[:, None] * vectors, 1 / (1 - ALPHA * values))

    def spread(self, sources: np.ndarray) -> np.ndarray:
        """Where each column of `sources` ends up: Zhou and others' (I - alpha S)^-1, 2004."""
        return np.maximum(self.modes @ (self.gains[:, None] * (self.modes.T @ sources)), 1e-12)
