"""From intervals to verdicts. A finding is True, False, or None where the data can't tell."""

from collections.abc import Iterable

from fewlabels.experiments.claims import Verdict
from fewlabels.experiments.sampling import Estimate

type Finding = bool | None


def above(estimate: Estimate, level: float = 0.0) -> Finding:
    """Whether the whole interval lies above the level, or the whole of it doesn't."""
    return True if estimate.low > level else False if estimate.high <= level else None


def below(estimate: Estimate, level: float = 0.0) -> Finding:
    """Whether the whole interval lies below the level, or the whole of it doesn't."""
    return True if estimate.high < level else False if estimate.low >= level else None


def within(estimate: Estimate, margin: float, of: float = 0.0) -> Finding:
    """Whether the whole interval lies within the margin, or the whole of it outside."""
    return every([above(estimate, of - margin), below(estimate, of + margin)])


def every(findings: Iterable[Finding]) -> Finding:
    found = set(findings)
    return False if False in found else True if found == {True} else None


def some(findings: Iterable[Finding]) -> Finding:
    found = set(findings)
    return True if True in found else False if found == {False} else None


def verdict_of(findings: Iterable[Finding]) -> Verdict:
    """A claim holds if all its parts do. If some don't, it fails unless as many others do."""
    found = list(findings)
    if False in found:
        return "partly" if found.count(True) >= found.count(False) else "fails"
    return "holds" if every(found) else "undecided"
