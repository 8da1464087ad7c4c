"""The tables of the docs, and the cells that they and the figures show."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from fewlabels.experiments.intervals import Estimate, mean_interval
from fewlabels.experiments.markdown import markdown_table
from msaeclust.experiments.claims import COMPETITORS
from msaeclust.experiments.ensembles import PAPER_SIZE
from msaeclust.experiments.evidence import Evidence, OfDraw
from msaeclust.experiments.protocol import (
    CHEAP,
    DATA,
    DEVIATIONS,
    INTEGER,
    OURS,
    PICTURED,
    SIZES,
    TODAY,
    cell_of,
)

METHODS = (OURS, *COMPETITORS, *TODAY)
KMEANS_DRAWS = 10


def tables(evidence: Mapping[str, Evidence]) -> dict[str, str]:
    """Each table under the name of its block in the docs."""
    effects = ([name, data, f"{found:+.3f}"] for name, data, found in _effects(evidence["printed"]))
    return {f"nmi-{name}": _nmi(e) for name, e in evidence.items()} | {
        "deviations": markdown_table(["Change", "Data", "Effect on NMI"], effects)
    }


def background(e: Evidence, most_draws: int | None) -> None:
    """Read every score that a figure or a table shows."""
    e = e.up_to(most_draws) if most_draws else e
    for draw in range(e.protocol.shown_draws):
        for data in e.protocol.datasets:
            for count in e.counts(data):
                for method in METHODS:
                    e.score(data, method, count, draw)
            for size in SIZES if e.protocol.members == PAPER_SIZE else ():
                e.of_size(data, size, draw)
    for data in PICTURED if e.protocol.members == PAPER_SIZE else ():
        for method in (OURS, "ITML"):
            e.measured(data, method, 10, 0, "points")
    if not e.reading.changes:
        list(_effects(e))


def _nmi(e: Evidence) -> str:
    """All methods of a row have the same draws: those on which MSAEClust has run, if any."""
    rows = []
    for data in e.protocol.datasets:
        for count in (10, 50):
            draws = range(e.level(data, OURS, count).n or e.protocol.shown_draws)
            means = [np.mean([e.score(data, m, count, draw) for draw in draws]) for m in METHODS]
            best = np.nan_to_num(means).max()
            texts = [
                "" if np.isnan(m) else f"**{m:.3f}**" if m == best else f"{m:.3f}" for m in means
            ]
            rows.append([DATA[data].title, count, len(draws), *texts])
    return markdown_table(["Data", "Labels a class", "Draws", *METHODS], rows)


def _effects(e: Evidence) -> Iterator[tuple[str, str, Estimate]]:
    def over(of_draw: OfDraw, draws: int = e.protocol.deviation_draws) -> Estimate:
        return mean_interval([of_draw(draw) for draw in range(draws)])

    def integer_codes(data: str, method: str, draw: int) -> float:
        integer, one_hot = (
            np.mean([e.score(name, method, count, draw) for count in e.counts(data)])
            for name in (INTEGER[data], data)
        )
        return float(integer - one_hot)

    def new_default(data: str, name: str, draw: int) -> float:
        value = e.results.value(cell_of("changed_defaults", {"data": data, "draw": draw}))
        return value[name] if value else np.nan

    if not e.protocol.deviation_draws:
        return
    for name, (changes, datasets) in DEVIATIONS.items():
        for data in datasets:
            yield name, DATA[data].title, over(partial(e.effect, data, changes))
    for data in INTEGER:
        for method in (OURS, "k-means"):
            effect = over(partial(integer_codes, data, method))
            yield "integer codes", f"{DATA[data].title}, {method}", effect
    for name in ("one start", "arithmetic NMI"):
        for data in CHEAP:
            effect = over(partial(new_default, data, name), KMEANS_DRAWS)
            yield name, f"{DATA[data].title}, k-means", effect
