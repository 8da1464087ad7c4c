"""Further groups of rows that the thorough search starts from."""

import numpy as np

from classtering.model import Data
from classtering.starts import Groups, groups_of, halves, k_means_groups, labelled_groups, nearest


def seeded_groups(data: Data, per_class: int, rng: np.random.RandomState) -> Groups:
    """Up to `per_class` groups of each class's labelled rows, joined by the rows nearest them."""
    seeds = [
        rows[group]
        for rows in labelled_groups(data)
        for group in k_means_groups(data.take(rows), per_class, rng)
    ]
    assignment = nearest(data.Y, np.array([data.Y[rows].mean(axis=0) for rows in seeds]))
    for group, rows in enumerate(seeds):
        assignment[rows] = group
    return groups_of(assignment)


def exactly(data: Data, groups: Groups, count: int) -> Groups:
    """Halve the largest group until there are `count`, which is at most the number of rows."""
    while len(groups) < count:
        *groups, largest = sorted(groups, key=len)
        pair = halves(data, largest)
        groups += pair if len(pair) == 2 else np.array_split(largest, 2)
    return groups
