"""From comparisons to verdicts.

While comparisons are open, each level keeps the set of ends that it may yet come to. A verdict is
given once only one is left, so more draws can't overturn it, and none is run that can't change it.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from fewlabels.experiments.cells import total_seconds
from fewlabels.experiments.claims import Claim, Part
from fewlabels.experiments.looks import Look, Schedule, look_at
from fewlabels.experiments.standards import Finding
from fewlabels.experiments.store import Results

type Verdict = Literal[
    "holds", "partly", "no effect", "fails", "too close to call", "not checkable", "undecided"
]
MILDEST_FIRST: tuple[Verdict, ...] = ("partly", "no effect", "fails")
DECIDING_FIRST: dict[str, tuple[Finding, ...]] = {
    "every": ("not met", "no effect", "too close", "met"),
    "some": ("met", "too close", "not met", "no effect"),
}


def verdict_of(findings: tuple[Finding, ...]) -> Verdict:
    """A claim holds if all its parts are met. If some aren't, it fails unless as many are."""
    met, contrary, void = map(findings.count, ("met", "not met", "no effect"))
    if not contrary and not (met and void):
        return "too close to call" if "too close" in findings else "no effect" if void else "holds"
    return "partly" if met >= contrary + void else "fails"


def across_guesses(verdicts: tuple[Verdict, ...]) -> Verdict:
    """A guess of ours can't refute the paper: only all plausible guesses together can."""
    against = [verdict for verdict in MILDEST_FIRST if verdict in verdicts]
    if against and "holds" in verdicts:
        return "not checkable"
    return "too close to call" if "too close to call" in verdicts else [*against, "holds"][0]


def possible_ends[T: str, End](
    choices: Iterable[set[T]], combine: Callable[[tuple[T, ...]], End]
) -> set[End]:
    """`combine` of every way to take one of each set. It must not depend on their order."""
    taken: set[tuple[T, ...]] = {()}
    for choice in choices:
        taken = {tuple(sorted((*earlier, one))) for earlier in taken for one in choice}
    return set(map(combine, taken))


@dataclass(frozen=True)
class JudgedPart:
    part: Part
    looks: list[Look]

    @cached_property
    def possible(self) -> set[Finding]:
        order = DECIDING_FIRST[self.part.needs]
        return possible_ends(
            (look.possible for look in self.looks), lambda found: min(found, key=order.index)
        )

    @property
    def finding(self) -> Finding | None:
        return next(iter(self.possible)) if len(self.possible) == 1 else None

    @property
    def shown(self) -> Look:
        """Of the comparisons with draws, the lowest, preferring one that ends as the part does."""
        drawn = [look for look in self.looks if look.draws] or self.looks
        deciding = [look for look in drawn if look.finding == self.finding] or drawn
        return min(deciding, key=lambda look: np.nan_to_num(look.estimate.mean, nan=np.inf))


@dataclass(frozen=True)
class Judgement[Evidence]:
    """A claim under one reading, with its parts under each guess."""

    claim: Claim[Evidence]
    reading: str
    guesses: dict[str, list[JudgedPart]]

    @cached_property
    def possible_by_guess(self) -> dict[str, set[Verdict]]:
        return {
            guess: possible_ends((part.possible for part in parts), verdict_of)
            for guess, parts in self.guesses.items()
        }

    @cached_property
    def possible(self) -> set[Verdict]:
        return possible_ends(self.possible_by_guess.values(), across_guesses)

    @property
    def verdict(self) -> Verdict:
        return next(iter(self.possible)) if len(self.possible) == 1 else "undecided"

    def looks(self) -> Iterator[Look]:
        return (look for parts in self.guesses.values() for part in parts for look in part.looks)

    def open_looks(self) -> Iterator[Look]:
        """The comparisons on which the verdict still waits."""
        for guess, parts in self.guesses.items():
            if self.verdict == "undecided" and len(self.possible_by_guess[guess]) > 1:
                for part in parts:
                    yield from (one for one in part.looks if not (one.finding or part.finding))

    @property
    def seconds(self) -> float:
        """The forecast for all the cells that it has used, and for those of its next looks."""
        used = (cell for look in self.looks() for cell in look.used)
        return total_seconds([*used, *(cell for look in self.open_looks() for cell in look.wanted)])

    @property
    def draws(self) -> int:
        """The most draws that any comparison has used."""
        return max(look.draws for look in self.looks())

    @property
    def draws_needed(self) -> int:
        """How many draws should decide it."""
        return max((look.draws_needed for look in self.open_looks()), default=self.draws)


def judge[Evidence](
    claim: Claim[Evidence], reading: str, evidence: Evidence, results: Results, schedule: Schedule
) -> Judgement[Evidence]:
    def judged(part: Part) -> JudgedPart:
        return JudgedPart(part, [look_at(one, results, schedule) for one in part.comparisons])

    guesses = {guess: list(map(judged, parts)) for guess, parts in claim.parts(evidence).items()}
    return Judgement(claim, reading, guesses)
