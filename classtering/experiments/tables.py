"""The tables of the docs, and the cells that they and the figures show."""

from collections.abc import Iterator, Mapping
from copy import replace

from classtering.experiments.evidence import Evidence, OfDraw, minus
from classtering.experiments.protocol import (
    DEPARTURES,
    FIGURE_CASES,
    SAMPLER,
    VARIANTS,
    Case,
    title,
)
from classtering.experiments.trials import SEARCHES
from fewlabels.experiments.markdown import markdown_table


def tables(evidence: Mapping[str, Evidence]) -> dict[str, str]:
    """Each table under the name of its block in the docs."""
    columns = (column for name in SEARCHES.values() for column in (name, "Mean S"))
    accuracies = (
        [number, title(case), *(text for e in evidence.values() for text in _accuracy(e, case))]
        for number, case in FIGURE_CASES.items()
    )
    effects = (
        [name, title(case), measure, f"{e.shown(effect):+.3f}"]
        for e in evidence.values()
        for name, case, measure, effect in _effects(e)
    )
    return {
        "accuracy": markdown_table(["Fig.", "Data", *columns], accuracies),
        "deviations": markdown_table(["Change", "Data", "Measure", "Effect"], effects),
    }


def background(e: Evidence, most_draws: int | None) -> None:
    """Read every measure that a figure or a table shows."""
    e = replace(e, shown_draws=min(e.shown_draws, most_draws or e.shown_draws))
    for case in FIGURE_CASES.values():
        e.picture(case)
        _accuracy(e, case)
    for *_, effect in _effects(e):
        e.shown(effect)


def _accuracy(e: Evidence, case: Case) -> tuple[str, str]:
    return str(e.shown(e.fitted(case, "accuracy"))), f"{e.shown(e.fitted(case, 'S')).mean:.1f}"


def _effects(e: Evidence) -> Iterator[tuple[str, Case, str, OfDraw]]:
    """The changes that are made under this search."""
    if e.search == "authors":
        for case in SAMPLER:
            for measure in ("error in F", "births refused"):
                yield "wrong constant", case, measure, e.fitted(case, measure)
        for name, (trial, cases, measures) in DEPARTURES.items():
            yield from ((name, c, m, e.measured(trial, c, m)) for c in cases for m in measures)
        return
    theirs = replace(e, search="authors")
    for case in SAMPLER:
        for m in ("F", "accuracy"):
            yield "our search", case, m, minus(e.fitted(case, m), theirs.fitted(case, m))
    for name, (changes, cases, measures) in VARIANTS.items():
        for case in cases:
            for m in measures:
                yield name, case, m, minus(e.fitted(case, m, changes), e.fitted(case, m))
