"""The standards to which every method is held: one margin, one rate, and levels that a claim names.

A standard cuts the number line into zones. An interval decides a comparison once all the zones that
it touches mean the same for the claim.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, override

from numpy.typing import ArrayLike

from fewlabels.experiments.intervals import Estimate, mean_interval, rate_interval

MARGIN = 0.01  # in NMI, accuracy, or any other score from 0 to 1
RATE = 0.5  # A paper that shows one draw is right if the usual draw looks like it.

type Finding = Literal["met", "not met", "no effect", "too close"]


@dataclass(frozen=True)
class Standard:
    """`zones` names the stretches between `edges`, from the lowest, and says what each means."""

    edges: tuple[float, ...]
    zones: Mapping[str, Finding]
    interval: Callable[[ArrayLike, float], Estimate] = mean_interval

    def touched(self, estimate: Estimate, last_look: bool = False) -> list[str]:
        """The zones in which the true value may lie."""
        first, last = bisect_left(self.edges, estimate.low), bisect_right(self.edges, estimate.high)
        return list(self.zones)[first : last + 1]

    def finding(self, estimate: Estimate, last_look: bool) -> Finding | None:
        """What the interval shows, or None if more draws are needed."""
        findings = {self.zones[zone] for zone in self.touched(estimate, last_look)}
        if len(findings) == 1:
            return findings.pop()
        if last_look:
            return "too close" if "met" in findings else "not met"
        return None

    def outcome(self, estimate: Estimate, last_look: bool = False) -> str:
        """The interval's zone in words."""
        zones = self.touched(estimate, last_look)
        findings = {self.zones[zone] for zone in zones}
        return " or ".join(zones) if len(findings) == 1 or "met" not in findings else "open"


class _Exceptionless(Standard):
    @override
    def touched(self, estimate: Estimate, last_look: bool = False) -> list[str]:
        broken, kept = self.zones
        return [broken] if estimate.mean < 1 else [kept] if last_look else [broken, kept]


def _difference(worse: Finding, same: Finding, better: Finding) -> Standard:
    return Standard((-MARGIN, MARGIN), {"worse": worse, "no difference": same, "better": better})


BETTER = _difference("not met", "not met", "met")
NOT_BETTER = _difference("met", "met", "not met")
NO_DIFFERENCE = _difference("not met", "met", "not met")
# For claims that something matters, where no difference is a finding of its own.
HELPS = _difference("not met", "no effect", "met")
HARMS = _difference("met", "no effect", "not met")
# For what is all or nothing in each draw.
USUALLY = Standard((RATE,), {"seldom": "not met", "usually": "met"}, rate_interval)
ALWAYS = _Exceptionless((), {"not always": "not met", "always": "met"}, rate_interval)


def above(level: float) -> Standard:
    return Standard((level,), {"under": "not met", "over": "met"})


def below(level: float) -> Standard:
    return Standard((level,), {"under": "met", "over": "not met"})


def within(distance: float, of: float = 0.0) -> Standard:
    zones: dict[str, Finding] = {"under": "not met", "within": "met", "over": "not met"}
    return Standard((of - distance, of + distance), zones)
