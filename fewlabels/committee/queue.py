"""The rows most worth labelling next."""

import numpy as np

from fewlabels.committee.flags import FAR, NEW_CLASS
from fewlabels.committee.panel import Evidence, Panel, Verdict
from fewlabels.committee.space import View
from fewlabels.labels import UNLABELLED

LENGTH = 100
CANDIDATES = 1_000
SCOUTS = 3  # rows sent ahead into a possible new class


def queue_places(panel: Panel, evidence: Evidence, verdict: Verdict, seed: int) -> np.ndarray:
    """Each row's place in the queue, from 1, or 0 if it has none."""
    labelled, places = evidence.codes != UNLABELLED, np.zeros(len(evidence.X), dtype=int)
    unexplored, scouts = verdict.flag == NEW_CLASS, SCOUTS
    if panel.n_classes < 2:
        unexplored |= ~np.isin(verdict.cluster, verdict.cluster[labelled])
        scouts = LENGTH
    need = 1 - np.nan_to_num(verdict.margin)
    rows = np.random.default_rng(seed).permutation(
        np.flatnonzero(~labelled & (verdict.flag != FAR))
    )
    neediest = rows[np.argsort(-need[rows], kind="stable")][:CANDIDATES]
    rows = rows[np.isin(rows, [*neediest, *rows[unexplored[rows]][:CANDIDATES]])]
    if len(rows):
        view = panel.space.view(evidence.X[rows])
        first = _typical_rows(view, np.where(unexplored, verdict.cluster, -1)[rows], scouts)
        queue = rows[_spread_out(view, need[rows], first)]
        places[queue] = np.arange(1, len(queue) + 1)
    return places


def _typical_rows(view: View, groups: np.ndarray, most: int) -> list[int]:
    """The row nearest the middle of each of the `most` largest groups. -1 is no group."""
    typical = []
    names, sizes = np.unique(groups[groups >= 0], return_counts=True)
    for name in names[np.argsort(-sizes, kind="stable")][:most]:
        rows = np.flatnonzero(groups == name)
        offsets = view.position[rows] - view.position[rows].mean(axis=0)
        typical.append(int(rows[np.linalg.norm(offsets, axis=1).argmin()]))
    return typical


def _spread_out(view: View, need: np.ndarray, first: list[int]) -> list[int]:
    """After `first`, the rows in most need. Each lessens the need of those that share its links."""
    queue, need, roots = list(first), need + 1e-9, view.links.sqrt()
    for place in range(min(LENGTH, len(need))):
        if place == len(queue):
            queue.append(int(need.argmax()))
        need *= 1 - np.minimum(roots @ roots[[queue[place]]].toarray()[0], 0.99)
        need[queue] = -np.inf
    return queue
