"""The paper's checkable statements, each with its criterion."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from fewlabels.experiments import Claim, Estimate
from fewlabels.experiments.criteria import Criteria, Parts, part_lines
from fewlabels.experiments.judging import Finding, above, below, every, some, verdict_of, within
from msaeclust.experiments.evidence import OURS, Evidence, over_draws, sized
from msaeclust.experiments.protocol import COUNTS, DATA, RIVALS, SIZES

SIX = ("splice", "landsat", "mushroom", "spambase", "letter", "usps")
FIVE = tuple(data for data in SIX if data != "spambase")
COMPETITORS = (*RIVALS, "k-means")
NO_GAIN = 0.01
SAME = 0.02
CLAIMS = Criteria[Evidence]()
claim = CLAIMS.add


def title(data: str) -> str:
    return DATA[data].title if data in DATA else data.title()


def _deciding(
    subject: str,
    estimates: dict[str, Estimate],
    test: Callable[[Estimate], Finding],
    combine: Callable[[Iterable[Finding]], Finding],
) -> tuple[str, Estimate, Finding]:
    """One part that rests on several comparisons, shown by the lowest of those that decide it."""
    finding = combine(map(test, estimates.values()))
    deciding = {name: found for name, found in estimates.items() if test(found) == finding}
    name = min(deciding, key=lambda name: np.nan_to_num(deciding[name].mean, nan=np.inf))
    return f"{subject}, {name}" if deciding[name].n else subject, deciding[name], finding


@claim("V-D", "MSAEClust is best on every dataset but Spambase")
def best_on_five(e: Evidence) -> Parts:
    """On each of the five, its NMI minus each competitor's is above 0."""
    for data in FIVE:
        gaps = {rival: e.gap(data, OURS, rival) for rival in COMPETITORS}
        yield _deciding(title(data), gaps, above, every)


@claim("V-D", "MPCKmeans leads on Spambase")
def mpck_leads(e: Evidence) -> Parts:
    """Its NMI minus each other method's is above 0."""
    for other in (OURS, *COMPETITORS):
        if other != "MPCKmeans":
            gap = e.gap("spambase", "MPCKmeans", other)
            yield other, gap, above(gap)


@claim("V-D", "On Spambase MSAEClust beats all but MPCKmeans")
def second_on_spambase(e: Evidence) -> Parts:
    """Its NMI minus each of the others' is above 0."""
    for other in COMPETITORS:
        if other != "MPCKmeans":
            gap = e.gap("spambase", OURS, other)
            yield other, gap, above(gap)


@claim("V-D", "On Spambase at 30 labels it is very close to MPCKmeans")
def close_at_thirty(e: Evidence) -> Parts:
    """The difference in NMI is within 0.02."""
    ours, theirs = (e.values("spambase", method, counts=[30]) for method in (OURS, "MPCKmeans"))
    gap = over_draws(ours - theirs)
    yield "MSAEClust minus MPCKmeans", gap, within(gap, SAME)


@claim("V-D", "On Spambase it drops at 40 and 50 labels")
def spambase_drop(e: Evidence) -> Parts:
    """The change in NMI from 30 labels is below 0."""
    for count in (40, 50):
        step = e.step("spambase", OURS, 30, count)
        yield f"To {count}", step, below(step)


@claim("V-D", "More labels can lower NMI, as for MPCKmeans on Landsat and PCKmeans on Mushroom")
def fluctuation(e: Evidence) -> Parts:
    """Some step of ten labels changes NMI by less than 0."""
    for data, method in (("landsat", "MPCKmeans"), ("mushroom", "PCKmeans")):
        steps = {f"{a} to {b}": e.step(data, method, a, b) for a, b in pairwise(COUNTS)}
        yield _deciding(method, steps, below, some)


@claim("V-D", "MSAEClust is always above k-means")
def above_kmeans(e: Evidence) -> Parts:
    """On each dataset, its NMI minus that of k-means is above 0."""
    for data in SIX:
        gap = e.gap(data, OURS, "k-means")
        yield title(data), gap, above(gap)


@claim("V-D", "No competitor is always above k-means")
def only_one_above_kmeans(e: Evidence) -> Parts:
    """Each gains under 0.01 on some dataset."""
    for rival in RIVALS:
        gains = {title(data): e.gap(data, rival, "k-means") for data in SIX}
        yield _deciding(rival, gains, partial(below, level=NO_GAIN), some)


@claim("V-D", "ITML beats k-means on Spambase only")
def itml_failure(e: Evidence) -> Parts:
    """Its gain is above 0.01 there, and under 0.01 on each other dataset."""
    for data in SIX:
        gain = e.gap(data, "ITML", "k-means")
        yield title(data), gain, (above if data == "spambase" else below)(gain, NO_GAIN)


@claim("V-D", "PCKmeans doesn't beat k-means on Mushroom")
def pck_failure(e: Evidence) -> Parts:
    """Its gain is under 0.01."""
    gain = e.gap("mushroom", "PCKmeans", "k-means")
    yield "Gain", gain, below(gain, NO_GAIN)


@claim("V-D", "MPCKmeans doesn't beat k-means on USPS")
def mpck_failure(e: Evidence) -> Parts:
    """Its gain is under 0.01."""
    gain = e.gap("usps", "MPCKmeans", "k-means")
    yield "Gain", gain, below(gain, NO_GAIN)


@claim("V-D", "SeededKmeans equals k-means on Landsat, Mushroom and Letter")
def seeded_failure(e: Evidence) -> Parts:
    """Its gain is within 0.02."""
    for data in ("landsat", "mushroom", "letter"):
        gain = e.gap(data, "SeededKmeans", "k-means")
        yield title(data), gain, within(gain, SAME)


@claim("V-D, Fig. 3", "A method that fits the labelled rows better does better on all rows")
def fit_predicts_quality(e: Evidence) -> Parts:
    """Except on Spambase, the rank correlation of the two NMIs over the five methods is above 0."""
    for data in FIVE:
        overall, labelled = (
            pd.DataFrame({m: e.values(data, m, measure) for m in (OURS, *RIVALS)})
            .dropna()
            .rank(axis=1)
            for measure in ("nmi", "nmi_labelled")
        )
        varied = (overall.nunique(axis=1) > 1) & (labelled.nunique(axis=1) > 1)
        correlation = over_draws(overall[varied].corrwith(labelled[varied], axis=1))
        yield title(data), correlation, above(correlation)


@claim("V-D, Fig. 3", "On Spambase MSAEClust fits the labelled rows best")
def best_fit_on_spambase(e: Evidence) -> Parts:
    """Its NMI on those rows minus each competitor's is above 0."""
    for rival in RIVALS:
        gap = e.gap("spambase", OURS, rival, "nmi_labelled")
        yield rival, gap, above(gap)


@claim("V-E, Fig. 4", "Ensemble size matters little, and 30 members are enough")
def size_matters_little(e: Evidence) -> Parts:
    """Except on Spambase, each size is within 0.02 of 30 members."""
    for data in FIVE:
        gaps = {sized(size): e.gap(data, sized(size), sized(30)) for size in SIZES if size != 30}
        yield _deciding(title(data), gaps, partial(within, margin=SAME), every)


@claim("V-E, Fig. 4", "Spambase gives 0.32 with 10 members, and 0.36 with 30 or 40")
def spambase_sizes(e: Evidence) -> Parts:
    """NMI at 10 labels a class is within 0.03 of these. The paper doesn't state its label count."""
    for size, printed in ((10, 0.32), (30, 0.36), (40, 0.36)):
        level = e.level("spambase", sized(size), counts=[10])
        yield sized(size), level, within(level, 0.03, of=printed)


@claim("V-F, Fig. 5", "Its embedding separates the classes better than ITML's")
def better_separation(e: Evidence) -> Parts:
    """In the projection, its share of same-class points among 10 neighbours is the higher."""
    for data in ("splice", "landsat"):
        gap = e.gap(data, OURS, "ITML", "purity")
        yield title(data), gap, above(gap)


@claim("V-F", "Better separation in the projection goes with higher NMI")
def separation_follows_nmi(e: Evidence) -> Parts:
    """At 10 labels, MSAEClust minus ITML has the same sign in NMI (shown) as in that share."""
    for data in ("splice", "landsat"):
        gap = over_draws(e.values(data, OURS, counts=[10]) - e.values(data, "ITML"))
        signs = above(gap), above(e.gap(data, OURS, "ITML", "purity"))
        yield title(data), gap, None if None in signs else signs[0] == signs[1]


def _ablation(e: Evidence, variant: str) -> Parts:
    for data in ("splice-integer", "landsat", "mushroom-integer", "spambase", "letter"):
        effect = e.effect(data, variant)
        yield title(data), effect, below(effect)


@claim("IV, untested there", "Varied widths beat equal widths")
def varied_widths_help(e: Evidence) -> Parts:
    """Giving all 10 members the middle widths changes NMI by less than 0."""
    return _ablation(e, "equal widths")


@claim("III-C, untested there", "The labels are what helps")
def labels_help(e: Evidence) -> Parts:
    """Setting lambda to 0 changes NMI by less than 0."""
    return _ablation(e, "no labels")


def judge(evidence: Evidence, command: str) -> list[Claim]:
    """Each claim with integer codes and the paper's settings, and under the other readings."""
    readings = {
        "One-hot": evidence.one_hot(),
        "No decay on USPS": evidence.with_variant("usps", "no decay"),
        "Mean loss on Spambase": evidence.with_variant("spambase", "mean loss"),
    }
    together = evidence.one_hot().with_variant("usps", "no decay")
    claims = []
    for section, statement, rule, criterion in CLAIMS:
        parts = list(criterion(evidence))
        verdict, lines = verdict_of(part[2] for part in parts), part_lines(parts)
        seen = {verdict}
        for name, reading in readings.items():
            others = list(criterion(reading))
            if changed := [line for line in part_lines(others) if line not in part_lines(parts)]:
                other = verdict_of(part[2] for part in others)
                seen.add(other)
                outcome = "same verdict" if other == verdict else f"**{other}** instead"
                if all(line.endswith("not measured") for line in changed):
                    lines.append(f"*{name}*: not measured")
                else:
                    lines += [f"*{name}*, {outcome}:", *changed]
        # The two readings can flip a verdict together where neither does alone.
        if (joint := verdict_of(part[2] for part in criterion(together))) not in seen:
            lines.append(f"*One-hot, and no decay on USPS*: **{joint}** instead")
        claims.append(Claim(statement, section, rule, "\n".join(lines), verdict, command))
    return claims
