"""A criterion gives the parts of a claim: what was measured, its estimate, and the finding."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from fewlabels.experiments.judging import Finding
from fewlabels.experiments.sampling import Estimate

Evidence = TypeVar("Evidence")
Part = tuple[str, Estimate, Finding]
Parts = Iterator[Part]
Criterion = Callable[[Evidence], Parts]


class Criteria[Evidence]:
    """A paper's claims, in the order in which they were added."""

    def __init__(self) -> None:
        self.entries: list[tuple[str, str, str, Criterion[Evidence]]] = []

    def __iter__(self) -> Iterator[tuple[str, str, str, Criterion[Evidence]]]:
        """Each claim's section, statement, criterion in words, and criterion."""
        return iter(self.entries)

    def add(
        self, section: str, statement: str
    ) -> Callable[[Criterion[Evidence]], Criterion[Evidence]]:
        """List a claim. The function's docstring is its criterion, as the table prints it."""

        def register(criterion: Criterion[Evidence]) -> Criterion[Evidence]:
            rule = " ".join(str(criterion.__doc__).split())
            self.entries.append((section, statement, rule, criterion))
            return criterion

        return register


def part_lines(parts: Iterable[Part]) -> list[str]:
    """One line a part, marked as met, not met or open."""
    marks = {True: "✓", False: "✗", None: "?"}
    return [f"{marks[finding]} {name}: {estimate}" for name, estimate, finding in parts]
