"""Must-links and cannot-links, kept as groups of rows so that pairs are never listed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fewlabels.errors import InputError
from fewlabels.labels import UNLABELLED

type Pairs = Iterable[Sequence[int]] | np.ndarray | None  # of row positions


class Violations(NamedTuple):
    """Numbers of pairs, whether given, drawn from labels or implied by others."""

    must_link: int
    cannot_link: int


@dataclass(frozen=True)
class Constraints:
    """The transitive closure of the constraints. A group is the papers' "neighbourhood".

    Any two rows of a group must link. Any two rows of groups that are `apart` cannot link.
    """

    rows: np.ndarray  # (m,) the constrained rows of X
    groups: np.ndarray  # (m,) the group of each; groups with a class come first, in its order
    apart: sparse.csr_array  # (g, g) symmetric, of zeros and ones

    @property
    def sizes(self) -> np.ndarray:
        """The number of rows in each group."""
        return np.bincount(self.groups)

    def violations(self, labels: np.ndarray) -> Violations:
        """The constraints that a clustering of all rows breaks."""
        counts = np.zeros((self.apart.shape[0], labels.max() + 1), dtype=np.int64)
        np.add.at(counts, (self.groups, labels[self.rows]), 1)
        split = (self.sizes**2).sum() - (counts**2).sum()
        joined = (counts * (self.apart @ counts)).sum()
        return Violations(int(split) // 2, int(joined) // 2)


def check_pairs(pairs: Pairs, n_rows: int, name: str) -> np.ndarray:
    """Pairs of row positions as an array of shape (n, 2)."""
    message = f"{name} must be pairs of whole row positions, such as [(0, 5), (2, 3)]"
    try:
        array = np.asarray(list(pairs) if isinstance(pairs, set | frozenset | zip) else pairs)
    except ValueError:
        raise InputError(message) from None
    if pairs is None or array.size == 0:
        return np.empty((0, 2), dtype=np.intp)
    if array.ndim != 2 or array.shape[1] != 2 or array.dtype.kind not in "iu":
        raise InputError(message)
    if (outside := array[(array < 0) | (array >= n_rows)]).size:
        raise InputError(f"{name} names row {outside[0]}, but X has rows 0 to {n_rows - 1}")
    return array.astype(np.intp)


def close_constraints(
    codes: np.ndarray, must_link: Pairs = None, cannot_link: Pairs = None
) -> Constraints:
    """All that class codes (-1 for none) and pairs imply. A contradiction raises InputError."""
    n_rows = len(codes)
    must = check_pairs(must_link, n_rows, "must_link")
    cannot = check_pairs(cannot_link, n_rows, "cannot_link")

    # One row stands for each class: its classmates link to it, and other such rows cannot.
    labelled = np.flatnonzero(codes != UNLABELLED)
    _, first, classes = np.unique(codes[labelled], return_index=True, return_inverse=True)
    leaders = labelled[first]
    must = np.vstack([must, np.column_stack([labelled, leaders[classes]])])
    cannot = np.vstack([cannot, leaders[np.column_stack(np.triu_indices(len(leaders), 1))]])

    _, component = connected_components(_graph(must, n_rows), directed=False)
    if (clashes := cannot[component[cannot[:, 0]] == component[cannot[:, 1]]]).size:
        raise InputError(
            f"the constraints contradict each other: rows {clashes[0, 0]} and {clashes[0, 1]} "
            "cannot link, yet must-links or labels join them"
        )
    component[:] = _classes_first(component, leaders)
    rows = np.union1d(must, cannot)
    names, groups = np.unique(component[rows], return_inverse=True)
    return Constraints(rows, groups, _graph(np.searchsorted(names, component[cannot]), len(names)))


def _classes_first(component: np.ndarray, leaders: np.ndarray) -> np.ndarray:
    rank = np.arange(len(component)) + len(leaders)
    rank[component[leaders]] = np.arange(len(leaders))
    return rank[component]


def _graph(pairs: np.ndarray, size: int) -> sparse.csr_array:
    both_ways = tuple(np.vstack([pairs, pairs[:, ::-1]]).T)
    edges = sparse.csr_array((np.ones(2 * len(pairs), dtype=bool), both_ways), shape=(size, size))
    return edges.astype(np.int64)
