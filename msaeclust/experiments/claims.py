"""The paper's checkable statements, each with its criterion."""

from collections.abc import Iterator
from copy import replace
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.stats import rankdata

from fewlabels.experiments.cells import Json
from fewlabels.experiments.claims import Claims, Comparison, Omission, Part, single
from fewlabels.experiments.standards import (
    BETTER,
    HARMS,
    HELPS,
    NO_DIFFERENCE,
    NOT_BETTER,
    USUALLY,
    above,
    within,
)
from msaeclust.experiments.evidence import Evidence, OfDraw
from msaeclust.experiments.protocol import (
    COUNTS,
    DATA,
    LANDSAT,
    LETTER,
    MUSHROOM,
    NARROW,
    OURS,
    PICTURED,
    RIVALS,
    SIX,
    SIZES,
    SPAMBASE,
    USPS,
)

FIVE = tuple(data for data in SIX if data != SPAMBASE)
COMPETITORS = (*RIVALS, "k-means")
CLOSE = 0.02
EQUAL_WIDTHS = {"equal_widths": True}
CLAIMS = Claims[Evidence]()
claim = CLAIMS.add


def _itml_pairs(e: Evidence) -> dict[str, Evidence]:
    if e.reading.itml != "ITML":  # That release's defaults leave nothing to guess.
        return {"": e}
    return {"": e, "ITML with a pair a label": replace(e, itml_guess=", few pairs")}


ITML_PAIRS = Omission("ITML's number of pairs", _itml_pairs)
CONSTRAINT_WEIGHT = Omission[Evidence](
    "the constraints' weight",
    lambda e: {"weight 1": e, "weight 0.001": replace(e, constraint_guess=", light")},
)


def _label_count(*counts: int) -> Omission[Evidence]:
    return Omission(
        "Fig. 4's label count",
        lambda e: {f"{count} labels": replace(e, sensitivity_count=count) for count in counts},
    )


def _step(e: Evidence, data: str, method: str, start: int, end: int) -> OfDraw:
    return lambda draw: e.score(data, method, end, draw) - e.score(data, method, start, draw)


def _lead(e: Evidence, data: str, count: int, other: str, measure: str = "nmi") -> OfDraw:
    """MSAEClust minus another method, at one label count."""
    ours, theirs = (partial(e.score, data, name, count, measure=measure) for name in (OURS, other))
    return lambda draw: ours(draw) - theirs(draw)


@claim("best-on-five", "V-D", "MSAEClust is best on every dataset but Spambase", ITML_PAIRS)
def best_on_five(e: Evidence) -> Iterator[Part]:
    """On each of the five, its NMI is better than every competitor's."""
    for data in FIVE:
        leads = [
            Comparison(rival, e.gap(data, OURS, rival), BETTER, e.most_draws(data))
            for rival in COMPETITORS
        ]
        yield Part(DATA[data].title, leads)


@claim("above-kmeans", "V-D", "MSAEClust is always above k-means")
def above_kmeans(e: Evidence) -> Iterator[Part]:
    """On each dataset, its NMI is better than that of k-means."""
    for data in SIX:
        yield single(DATA[data].title, e.gap(data, OURS, "k-means"), BETTER, e.most_draws(data))


@claim("no-rival-always", "V-D", "No competitor is always above k-means")
def no_rival_always(e: Evidence) -> Iterator[Part]:
    """On some dataset, each is no better than k-means."""
    for rival in RIVALS:
        gains = [Comparison(DATA[d].title, e.gap(d, rival, "k-means"), NOT_BETTER) for d in SIX]
        yield Part(rival, gains, "some")


@claim("itml-spambase-only", "V-D", "ITML beats k-means on Spambase only", ITML_PAIRS)
def itml_spambase_only(e: Evidence) -> Iterator[Part]:
    """It is better than k-means there, and no better on each other dataset."""
    for data in SIX:
        standard = BETTER if data == SPAMBASE else NOT_BETTER
        yield single(DATA[data].title, e.gap(data, "ITML", "k-means"), standard)


@claim("pck-mushroom", "V-D", "PCKmeans doesn't beat k-means on Mushroom")
def pck_mushroom(e: Evidence) -> Iterator[Part]:
    """It is no better than k-means."""
    yield single("Mushroom", e.gap(MUSHROOM, "PCKmeans", "k-means"), NOT_BETTER)


@claim("mpck-usps", "V-D", "MPCKmeans doesn't beat k-means on USPS")
def mpck_usps(e: Evidence) -> Iterator[Part]:
    """It is no better than k-means."""
    yield single("USPS", e.gap(USPS, "MPCKmeans", "k-means"), NOT_BETTER)


@claim("seeded-same", "V-D", "SeededKmeans equals k-means on Landsat, Mushroom and Letter")
def seeded_same(e: Evidence) -> Iterator[Part]:
    """There is no difference between them."""
    for data in (LANDSAT, MUSHROOM, LETTER):
        yield single(DATA[data].title, e.gap(data, "SeededKmeans", "k-means"), NO_DIFFERENCE)


@claim("mpck-leads", "V-D", "MPCKmeans leads on Spambase")
def mpck_leads(e: Evidence) -> Iterator[Part]:
    """Its NMI is better than each other method's."""
    for other in (OURS, *COMPETITORS):
        if other != "MPCKmeans":
            yield single(other, e.gap(SPAMBASE, "MPCKmeans", other), BETTER)


@claim("second-on-spambase", "V-D", "On Spambase MSAEClust beats all but MPCKmeans")
def second_on_spambase(e: Evidence) -> Iterator[Part]:
    """Its NMI is better than each of the others'."""
    for other in COMPETITORS:
        if other != "MPCKmeans":
            yield single(other, e.gap(SPAMBASE, OURS, other), BETTER)


@claim("close-at-thirty", "V-D", "On Spambase at 30 labels it is very close to MPCKmeans")
def close_at_thirty(e: Evidence) -> Iterator[Part]:
    """Its NMI minus that of MPCKmeans is within 0.02."""
    yield single("30 labels", _lead(e, SPAMBASE, 30, "MPCKmeans"), within(CLOSE))


@claim("spambase-drop", "V-D", "On Spambase it drops at 40 and 50 labels")
def spambase_drop(e: Evidence) -> Iterator[Part]:
    """Its NMI is worse there than at 30 labels."""
    for count in (40, 50):
        yield single(f"{count} labels", _step(e, SPAMBASE, OURS, 30, count), HARMS)


@claim("fluctuation", "V-D", "More labels can lower a competitor's NMI", CONSTRAINT_WEIGHT)
def fluctuation(e: Evidence) -> Iterator[Part]:
    """In both of the paper's examples, some step of ten labels makes NMI worse."""
    for data, method in ((LANDSAT, "MPCKmeans"), (MUSHROOM, "PCKmeans")):
        steps = [
            Comparison(f"{few} to {more}", _step(e, data, method, few, more), HARMS)
            for few, more in pairwise(COUNTS)
        ]
        yield Part(f"{method} on {DATA[data].title}", steps, "some")


@claim("fit-predicts", "V-D, Fig. 3", "A method that fits the labelled rows better does better")
def fit_predicts(e: Evidence) -> Iterator[Part]:
    """Except on Spambase, the rank correlation over the five methods, between NMI on the labelled
    rows and on all rows, is above 0."""

    def correlation(data: str, draw: int) -> float:
        found = []
        for count in e.counts(data):
            overall, labelled = (
                rankdata([e.score(data, method, count, draw, name) for method in (OURS, *RIVALS)])
                for name in ("nmi", "nmi_labelled")
            )
            if np.ptp(overall) > 0 and np.ptp(labelled) > 0:
                found.append(np.corrcoef(overall, labelled)[0, 1])
        return float(np.mean(found)) if found else np.nan

    for data in FIVE:
        yield single(DATA[data].title, partial(correlation, data), above(0), e.most_draws(data))


@claim("best-fit", "V-D, Fig. 3", "On Spambase it fits the labelled rows best", CONSTRAINT_WEIGHT)
def best_fit(e: Evidence) -> Iterator[Part]:
    """Its NMI on those rows is better than each competitor's."""
    for rival in RIVALS:
        yield single(rival, e.gap(SPAMBASE, OURS, rival, "nmi_labelled"), BETTER)


@claim("ensemble-size", "V-E, Fig. 4", "Ensemble size matters little", _label_count(10, 50))
def ensemble_size(e: Evidence) -> Iterator[Part]:
    """Except on Spambase, each size is within 0.02 of 30 members. The three wide sets are tried at
    10 labels only."""

    def gap(data: str, size: int, draw: int) -> float:
        return e.of_size(data, size, draw) - e.of_size(data, 30, draw)

    for data in FIVE:
        gaps = [
            Comparison(f"{n} members", partial(gap, data, n), within(CLOSE), e.most_draws(data))
            for n in SIZES
            if n != 30
        ]
        yield Part(DATA[data].title, gaps)


@claim(
    "spambase-sizes",
    "V-E, Fig. 4",
    "Spambase gives 0.32 with 10 members, and 0.36 with 30 or 40",
    _label_count(*COUNTS),
)
def spambase_sizes(e: Evidence) -> Iterator[Part]:
    """NMI is within 0.03 of all three."""
    levels = [
        Comparison(f"{size} members", partial(e.of_size, SPAMBASE, size), within(0.03, of=printed))
        for size, printed in ((10, 0.32), (30, 0.36), (40, 0.36))
    ]
    yield Part("Spambase", levels)


@claim("separation", "V-F, Fig. 5", "Its embedding separates the classes better than ITML's")
def separation(e: Evidence) -> Iterator[Part]:
    """In the projection, its share of same-class points among 10 neighbours is better."""
    for data in PICTURED:
        lead = _lead(e, data, 10, "ITML", "purity")
        yield single(DATA[data].title, lead, BETTER, e.most_draws(data))


@claim("separation-and-nmi", "V-F", "Better separation in the projection goes with higher NMI")
def separation_and_nmi(e: Evidence) -> Iterator[Part]:
    """Usually, whichever of MSAEClust and ITML has the higher share also has the higher NMI."""

    def agree(data: str, draw: int) -> float:
        in_nmi, in_share = (_lead(e, data, 10, "ITML", name)(draw) for name in ("nmi", "purity"))
        return in_nmi * in_share > 0

    for data in PICTURED:
        yield single(DATA[data].title, partial(agree, data), USUALLY, e.most_draws(data))


@claim("equal-are-alike", "IV, untested there", "Members of equal widths embed very similarly")
def equal_are_alike(e: Evidence) -> Iterator[Part]:
    """The mean linear CKA between ten members of the middle widths is above 0.9."""
    for data in NARROW:
        yield single(DATA[data].title, partial(e.cka, data, EQUAL_WIDTHS), above(0.9))


@claim("varied-are-diverse", "IV, untested there", "Varied widths make the embeddings more diverse")
def varied_are_diverse(e: Evidence) -> Iterator[Part]:
    """Diversity, which is 1 - CKA, is better with random widths than with the middle ones."""

    def gain(data: str, draw: int) -> float:
        return e.cka(data, EQUAL_WIDTHS, draw) - e.cka(data, {}, draw)

    for data in NARROW:
        yield single(DATA[data].title, partial(gain, data), HELPS)


def _loss_without(e: Evidence, changes: dict[str, Json]) -> Iterator[Part]:
    def loss(data: str, draw: int) -> float:
        return -e.effect(data, changes, draw)

    return (single(DATA[data].title, partial(loss, data), HELPS) for data in NARROW)


@claim("varied-widths", "IV, untested there", "Varied widths beat equal widths")
def varied_widths(e: Evidence) -> Iterator[Part]:
    """The NMI of ten members is better with random widths than with the middle ones."""
    return _loss_without(e, EQUAL_WIDTHS)


@claim("labels-help", "III-C, untested there", "The labels are what helps")
def labels_help(e: Evidence) -> Iterator[Part]:
    """The NMI of ten members is better with λ = 1 than with λ = 0."""
    return _loss_without(e, {"classification_weight": 0.0})
