"""The report's checkable statements, each with its criterion.

The report gives pictures and no numbers, so the levels are ours.
"""

from collections.abc import Iterator
from copy import replace
from itertools import pairwise

import numpy as np

from classtering.experiments.evidence import Evidence, OfDraw, minus
from classtering.experiments.protocol import (
    MANIFOLDS,
    NEW_CLASSES,
    PLANTED,
    TINY,
    WIDE,
    Case,
    title,
)
from classtering.experiments.trials import PLAIN_METHODS, labelled_only, new_classes, tightness
from fewlabels.experiments.claims import Claims, Omission, Part, single
from fewlabels.experiments.standards import ALWAYS, HELPS, USUALLY, Standard, above, below

RIGHT = 0.95
CLAIMS = Claims[Evidence]()
claim = CLAIMS.add

CAKES = {"4 slices": "Cake", "6 slices": "Cake of 6", "8 slices": "Cake of 8"}
SLICES = Omission[Evidence](
    "how Cake is cut", lambda e: {guess: replace(e, cake=name) for guess, name in CAKES.items()}
)
TECHNIQUE = Omission[Evidence](
    "which techniques it means",
    lambda e: {method: replace(e, plain_method=method) for method in PLAIN_METHODS},
)


def _over(name: str, measure: OfDraw, level: float, standard: Standard = USUALLY) -> Part:
    """Count the draws in which the measure is over the level. NaN stays NaN."""
    return single(name, lambda draw: float(np.heaviside(measure(draw) - level, 0)), standard)


def _under(name: str, measure: OfDraw, level: float) -> Part:
    return _over(name, lambda draw: -measure(draw), -level)


def _right(e: Evidence, case: Case, measure: str = "accuracy") -> Part:
    return _over(title(case), e.fitted(case, measure), RIGHT)


@claim("cake-improves", "3, Fig. 2-4", "Cake improves with more labels", SLICES)
def cake_improves(e: Evidence) -> Iterator[Part]:
    """Each step in the labels a class makes accuracy better."""
    for few, many in pairwise((2, 20, 200)):
        step = minus(e.fitted((e.cake, many), "accuracy"), e.fitted((e.cake, few), "accuracy"))
        yield single(f"{few} to {many}", step, HELPS)


@claim("unlabelled-help", "3", "On Cake it gains from the unlabelled rows", SLICES)
def unlabelled_help(e: Evidence) -> Iterator[Part]:
    """Its accuracy is better than that of a fit to the labelled rows alone."""
    case = (e.cake, 20)
    gain = minus(e.fitted(case, "accuracy"), e.tried(labelled_only, case, "accuracy"))
    yield single("20 labels", gain, HELPS)


@claim("one-cluster", "3", "Traditional clustering finds a single cluster in Cake", TECHNIQUE)
def one_cluster(e: Evidence) -> Iterator[Part]:
    """A method that chooses its own number of clusters usually finds one."""
    yield _under("Cake", e.plain_clusters, 1.5)


@claim("gauss", "3, Fig. 5", "Gauss is right with two labels a class, except at the boundary")
def gauss(e: Evidence) -> Iterator[Part]:
    """Accuracy is usually above 0.95 on the four Gaussians that the boundary doesn't cut."""
    yield _right(e, ("Gauss", 2), "accuracy off the boundary")


@claim("exposed", "3, Fig. 5", "Clusters that hold no label are exposed")
def exposed(e: Evidence) -> Iterator[Part]:
    """On Gauss with 2 labels, components without a label usually hold over 0.95 of the rows of
    Gaussians that have none, and under 0.05 of the other rows."""
    yield _over("Without a label", e.fitted(("Gauss", 2), "exposed"), RIGHT)
    yield _under("The others", e.fitted(("Gauss", 2), "false alarm"), 1 - RIGHT)


@claim("clusters", "1; 3, Fig. 5-6", "It clusters as it classifies, with several clusters a class")
def clusters(e: Evidence) -> Iterator[Part]:
    """The adjusted Rand index of its clusters against the five Gaussians is usually above 0.95."""
    for count in (2, 20):
        yield _right(e, ("Gauss", count), "Rand index")


@claim("chain", "3, Fig. 8", "Chain is right with two labels a class")
def chain(e: Evidence) -> Iterator[Part]:
    """Accuracy is usually above 0.95."""
    yield _right(e, ("Chain", 2))


@claim("ring", "3, Fig. 9", "Ring is right with two labels a class")
def ring(e: Evidence) -> Iterator[Part]:
    """Accuracy is usually above 0.95."""
    yield _right(e, ("Ring", 2))


@claim("manifold", "3, untested there", "It can follow a manifold in a space of many dimensions")
def manifold(e: Evidence) -> Iterator[Part]:
    """Accuracy is usually above 0.95 on Chain turned into 20 noisy columns."""
    yield _right(e, WIDE)


@claim("chooses-s", "2, untested there", "F chooses the number of components")
def chooses_s(e: Evidence) -> Iterator[Part]:
    """Where the true number is known, S is usually that number."""
    for case in (("Gauss", 2), PLANTED):
        yield _under(title(case), e.fitted(case, "error in S"), 0.5)


@claim("ard", "2, untested there", "ARD finds each component's dimension")
def ard(e: Evidence) -> Iterator[Part]:
    """With ranks 1 to 3 planted, the number of factors left on is usually off by under 0.5 on
    average. A factor is on if its loadings exceed their own uncertainty."""
    yield _under(title(PLANTED), e.fitted(PLANTED, "error in dimension"), 0.5)


@claim("bound", "2, Eq. 2-3", "F is a lower bound on the log evidence")
def bound(e: Evidence) -> Iterator[Part]:
    """On 8 rows, the true log evidence is above F in every draw."""
    yield _over("Tiny", e.tried(tightness, TINY, "gap"), 0, ALWAYS)


@claim("tight", "2, untested there", "Once maximised, the bound is tight")
def tight(e: Evidence) -> Iterator[Part]:
    """On 8 rows, the gap is under 1 nat, after F is credited with all the mirror images of q: any
    order of the components, and either sign of each factor that is on."""
    yield single("Gap in nats", e.tried(tightness, TINY, "gap in one mode"), below(1))


@claim("one-class", "2, untested there", "Each component gets one class")
def one_class(e: Evidence) -> Iterator[Part]:
    """In a fit's least sure component, the largest entry of E[β] is above 0.9."""
    for case in (("Cake", 20), ("Gauss", 20), *MANIFOLDS):
        yield single(title(case), e.fitted(case, "least sure component"), above(0.9))


@claim("new-classes", "1, untested there", "It can annotate with an unknown number of classes")
def unknown_classes(e: Evidence) -> Iterator[Part]:
    """K is fixed, so a new class can only be set aside. With labels for two classes, components
    without a label usually hold over 0.9 of the other classes' rows, and under 0.1 of those
    two's."""
    for case in NEW_CLASSES:
        yield _over(f"{case[0]}, new", e.tried(new_classes, case, "exposed"), 0.9)
        yield _under(f"{case[0]}, known", e.tried(new_classes, case, "false alarm"), 0.1)
