"""What the report says about the clusters."""

from typing import NamedTuple

import numpy as np

from fewlabels.tables.encode.recipe import Recipe

TRAITS_SHOWN = 3
SMALLEST_EFFECT = 0.3


class Trait(NamedTuple):
    """A column in which a cluster stands out: its mean or share there, and in the other rows."""

    column: str
    verdict: str
    inside: str
    outside: str


def traits(X: np.ndarray, clusters: np.ndarray, recipe: Recipe) -> dict[int, list[Trait]]:
    """The columns whose mean in each cluster is most standard deviations from the rest's."""
    features, total = recipe.features(), X.sum(axis=0)
    numeric = np.array([value is None for _, value in features])
    spread = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)
    found: dict[int, list[Trait]] = {}
    for cluster in np.unique(clusters).tolist():
        members = clusters == cluster
        found[cluster] = []
        if members.all():
            continue
        inside = X[members].mean(axis=0)
        outside = (total - inside * members.sum()) / (~members).sum()
        effect = (inside - outside) / spread
        # A category is better described by the value that it has than by one that it lacks.
        strength = np.where(numeric, np.abs(effect), effect)
        for index in np.argsort(-strength):
            if len(found[cluster]) == TRAITS_SHOWN or strength[index] < SMALLEST_EFFECT:
                break
            column, value = features[index]
            if all(trait.column != column for trait in found[cluster]):
                found[cluster].append(_trait(column, value, inside[index], outside[index]))
    return found


def _trait(column: str, value: str | None, inside: float, outside: float) -> Trait:
    if value is not None:
        return Trait(column, f"is {value or 'empty'}", f"{inside:.0%}", f"{abs(outside):.0%}")
    means = (f"{mean:,.0f}" if abs(mean) >= 1000 else f"{mean:.3g}" for mean in (inside, outside))
    return Trait(column, "is high" if inside > outside else "is low", *means)
