"""How a paper's claims are written down: each has parts, and each part rests on comparisons."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fewlabels.experiments.standards import Standard


class Comparison(NamedTuple):
    """A number for each draw, counted from 0, and the standard that their mean must meet.

    A draw whose cells have not run gives NaN. So may one on which the number is not defined.
    """

    name: str
    of_draw: Callable[[int], float]
    standard: Standard
    most_draws: int | None = None  # for dear cells, unless more are asked for


class Part(NamedTuple):
    """It is met if `every` comparison is, or if `some` comparison is."""

    name: str
    comparisons: Sequence[Comparison]
    needs: Literal["every", "some"] = "every"


def single(
    name: str, of_draw: Callable[[int], float], standard: Standard, most_draws: int | None = None
) -> Part:
    """A part that is one comparison."""
    return Part(name, [Comparison("", of_draw, standard, most_draws)])


class Omission[Evidence](NamedTuple):
    """Something that the paper doesn't say, and the evidence under each plausible guess at it."""

    what: str
    guesses: Callable[[Evidence], Mapping[str, Evidence]]


type Criterion[Evidence] = Callable[[Evidence], Iterable[Part]]


@dataclass(frozen=True)
class Claim[Evidence]:
    """A statement of a paper, and the criterion that was fixed for it."""

    id: str
    section: str
    statement: str
    criterion: Criterion[Evidence]
    omission: Omission[Evidence] | None = None

    @property
    def rule(self) -> str:
        """The criterion in words, which is its docstring."""
        return " ".join(str(self.criterion.__doc__).split())

    def parts(self, evidence: Evidence) -> dict[str, list[Part]]:
        """The parts under each guess."""
        guesses = self.omission.guesses(evidence) if self.omission else {"": evidence}
        return {name: list(self.criterion(guess)) for name, guess in guesses.items()}


class Claims[Evidence]:
    """A paper's claims, in the order in which they were added."""

    def __init__(self) -> None:
        self.by_id: dict[str, Claim[Evidence]] = {}

    def __iter__(self) -> Iterator[Claim[Evidence]]:
        return iter(self.by_id.values())

    def add(
        self, id: str, section: str, statement: str, omission: Omission[Evidence] | None = None
    ) -> Callable[[Criterion[Evidence]], Criterion[Evidence]]:
        """List the decorated function as a claim's criterion."""

        def register(criterion: Criterion[Evidence]) -> Criterion[Evidence]:
            self.by_id[id] = Claim(id, section, statement, criterion, omission)
            return criterion

        return register
