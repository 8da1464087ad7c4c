"""Algorithm 1 of Davis, Kulis, Jain, Sra and Dhillon (ICML 2007): Bregman projections.

It finds the A nearest to the identity in LogDet divergence under which each pair's squared
distance is at most its slack xi (delta = 1) or at least that (delta = -1). A slack pays gamma
times the same divergence for leaving its bound.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from msaeclust.competitors.loops import compile_loop

BLOCK = 32  # projections whose updates of A are added at once
BATCH = 64 * BLOCK  # pairs whose differences are in memory at once


@dataclass(frozen=True)
class Differences:
    """Each pair's x_i - x_j, made when it is asked for. 1,000 classes have 20 million pairs."""

    points: np.ndarray
    pairs: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.pairs), self.points.shape[1]

    def __getitem__(self, chosen: np.ndarray) -> np.ndarray:
        first, second = self.pairs[chosen].T
        return self.points.take(first, axis=0) - self.points.take(second, axis=0)


class Projections(NamedTuple):
    """The algorithm's state: the matrix A, and lambda and xi for each pair."""

    matrix: np.ndarray
    duals: np.ndarray
    slacks: np.ndarray


def project_pairs(
    state: Projections,
    differences: np.ndarray | Differences,
    signs: np.ndarray,
    gamma: float,
    order: np.ndarray,
) -> Projections:
    """The state after projecting onto the constraint of each pair in `order`.

    `differences` holds each pair's x_i - x_j, none of them zero, and `signs` its delta.
    """
    state = Projections(*(array.copy() for array in state))
    for start in range(0, len(order), BATCH):
        batch = order[start : start + BATCH]
        _project(*state, differences[batch], signs, float(gamma), batch)
    return state


@ThreadpoolController().wrap(limits=1, user_api="blas")  # a block is too small to share out
def learn_metric(
    differences: np.ndarray | Differences,
    signs: np.ndarray,
    bounds: np.ndarray,
    gamma: float,
    max_iter: int,
    tol: float,
    rng: np.random.Generator,
) -> tuple[np.ndarray, int, bool]:
    """A, the passes made, and whether the last changed the duals by at most `tol` of their size."""
    state = Projections(np.eye(differences.shape[1]), np.zeros(len(signs)), bounds)
    for n_iter in range(1, max_iter + 1):
        # The optimum is unique. A new order in each pass reaches it far sooner than a fixed one.
        before, order = state.duals, rng.permutation(len(signs))
        state = project_pairs(state, differences, signs, gamma, order)
        size = np.linalg.norm(before) + np.linalg.norm(state.duals)
        if np.abs(state.duals - before).sum() <= tol * size:
            return state.matrix, n_iter, True
    return state.matrix, max_iter, False


@compile_loop("reassoc", "contract")
def _project(
    matrix: np.ndarray,
    duals: np.ndarray,
    slacks: np.ndarray,
    differences: np.ndarray,
    signs: np.ndarray,
    gamma: float,
    order: np.ndarray,
) -> None:
    # `differences` has a row for each entry of `order`.
    # Each projection adds beta (Av)(Av)^T to A. A block's terms are held back and added as one
    # matrix product, and until then each Av is corrected by the terms held so far.
    held, betas = np.empty((BLOCK, len(matrix))), np.empty((BLOCK, 1))
    for start in range(0, len(order), BLOCK):
        block = order[start : start + BLOCK]
        images, n_held = differences[start : start + BLOCK] @ matrix, 0
        for position, c in enumerate(block):
            v, image, delta = differences[start + position], images[position], signs[c]
            for k in range(n_held):
                term = held[k]
                share = betas[k, 0] * _dot(term, v)
                for j in range(len(image)):
                    image[j] += share * term[j]
            p = _dot(image, v)
            # The exact projection. The listing has (1/p - gamma/xi) / 2, the same at gamma = 1.
            alpha = min(duals[c], delta * gamma / (gamma + 1) * (1 / p - 1 / slacks[c]))
            if alpha != 0:
                betas[n_held, 0] = delta * alpha / (1 - delta * alpha * p)
                slacks[c] = gamma * slacks[c] / (gamma + delta * alpha * slacks[c])
                duals[c] -= alpha
                for j in range(len(image)):
                    held[n_held, j] = image[j]
                n_held += 1
        if n_held:
            matrix += held[:n_held].T @ (betas[:n_held] * held[:n_held])


@compile_loop("reassoc", "contract")
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total
