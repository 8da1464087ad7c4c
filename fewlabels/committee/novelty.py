"""Look for a class that no label names: too many rows that are stranger than the labelled ones."""

import numpy as np
from scipy import sparse
from scipy.special import pdtr
from scipy.stats import rankdata
from sklearn.neighbors import NearestNeighbors

from fewlabels.committee.graph import Graph
from fewlabels.committee.space import View

MOST_WITNESSES = 2_000  # labels whose own strangeness is measured
MOST_STRAYS, STRAY_SHARE = 5, 0.25  # labels that a new class may hold, and of those expected
SIGNIFICANCE = 0.1
YARDSTICK_ROWS = 300


def novel_landmarks(
    view: View, graph: Graph, labelled: np.ndarray, proba: np.ndarray
) -> np.ndarray:
    """Which landmarks lie among rows that hold far fewer labels than chance would have put there.

    `proba` holds the rows' class probabilities, which are 0 or 1 for the `labelled` ones. If a
    class's n labels fell at random, they all miss a share s of its rows with probability (1 - s)^n.
    """
    n_labels = proba[labelled].sum(axis=0)
    witnesses = np.flatnonzero(labelled & (proba @ (n_labels > 1) > 0))  # A lone label has no peer.
    witnesses = witnesses[:: len(witnesses) // MOST_WITNESSES + 1]
    if len(witnesses) < 3 or labelled.all():
        return np.zeros(view.links.shape[1], dtype=bool)
    rows = np.r_[witnesses, np.flatnonzero(~labelled)]
    rows_per_label = labelled * (proba @ (proba.sum(axis=0) / n_labels))
    strangeness = rankdata(_distance_to_labels(view.position, labelled, rows))
    strangeness -= rankdata(_reach_of_labels(view.links, graph, rows_per_label, rows))

    # Group i holds the rows that are stranger than all witnesses but i.
    groups = strangeness > np.sort(strangeness[: len(witnesses)])[::-1][: MOST_STRAYS + 1, None]
    found = groups[:, : len(witnesses)].sum(axis=1)
    shares = groups @ proba[rows] / (proba[rows].sum(axis=0) + 1e-300)
    expected = -np.log1p(-np.minimum(shares, 0.999)) @ proba[witnesses].sum(axis=0)
    chance = np.where(found <= STRAY_SHARE * expected, pdtr(found, expected), 1)
    group, links = groups[chance.argmin()] & (chance.min() < SIGNIFICANCE), view.links[rows]
    return group @ links > links.sum(axis=0) / 2


def _distance_to_labels(position: np.ndarray, labelled: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """From `rows` to the two nearest other labels, against that to as large a share of all rows."""

    def distances(targets: np.ndarray, count: int) -> np.ndarray:
        finder = NearestNeighbors(n_neighbors=min(count, len(targets)), algorithm="brute")
        return finder.fit(targets).kneighbors(position[rows])[0]

    to_labels = distances(position[labelled], 3)
    to_labels = np.where(labelled[rows, None], to_labels[:, 1:], to_labels[:, :2])
    yardstick = position[:: max(len(position) // YARDSTICK_ROWS, 1)]
    to_rows = distances(yardstick, 1 + max(2 * len(yardstick) // int(labelled.sum()), 2))[:, 1:]
    # Rounding keeps equal rows equal.
    return to_labels.mean(axis=1).round(5) / (to_rows.mean(axis=1).round(5) + 1e-9)


def _reach_of_labels(
    links: sparse.csr_array, graph: Graph, weights: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """What spreads to `rows` from the other weighted labels, against that from all other rows."""
    along_modes = links[rows] @ graph.modes
    from_itself = along_modes**2 @ graph.gains
    sources = np.transpose([weights @ links, links.sum(axis=0)])
    from_labels, from_all = (links[rows] @ graph.spread(sources)).T
    reach = (from_labels - weights[rows] * from_itself) / np.maximum(from_all - from_itself, 1e-9)
    return reach.round(6)
