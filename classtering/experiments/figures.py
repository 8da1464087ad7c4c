"""Figures 2 to 9 of the report, from stored results."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from classtering.drawing import draw_ellipse
from classtering.experiments.evidence import Evidence
from classtering.experiments.protocol import FIGURE_CASES
from classtering.experiments.trials import SEARCHES
from fewlabels.experiments.cells import Json

COLOURS = np.array(["tab:blue", "tab:orange"])


def figure(number: int, searches: Mapping[str, Evidence]) -> Figure:
    """The labels that were given, and what each search makes of them."""
    data, per_class = FIGURE_CASES[number]
    page = Figure(figsize=(10.5, 4.2), layout="constrained")
    page.suptitle(f"Fig. {number}: {data}, {per_class} labels a class")
    if stored := searches["authors"].picture((data, per_class)):
        _draw(page, stored)
    else:
        page.text(0.5, 0.5, "no stored result", ha="center", color="grey")
    return page


def _draw(page: Figure, stored: dict[str, Json]) -> None:
    points, labelled = np.array(stored["points"]), stored["labelled"]
    width, height = np.ptp(points, axis=1)
    page.set_figheight(1 + 3.2 * height / width)
    given, *panels = page.subplots(1, 3, sharex=True, sharey=True)
    given.scatter(*points, c="black", s=3, linewidths=0)
    given.set(xticks=[], yticks=[])
    given.set_title("Given", fontsize="medium")
    for axes, (search, name) in zip(panels, SEARCHES.items(), strict=True):
        fit = stored["fits"][search]
        colours = COLOURS[list(map(int, fit["classes"]))]
        axes.scatter(*points, c=colours, s=7, linewidths=0)
        for mean, cov, bare in zip(fit["means"], fit["covariances"], fit["unreached"], strict=True):
            draw_ellipse(axes, mean, np.array(cov), linestyle="--" if bare else "-")
        summary = f"S = {len(fit['means'])}, {fit['accuracy']:.1%} right"
        axes.set_title(f"{name}: {summary}", fontsize="medium")
    few = len(labelled) < 100
    stars: dict[str, Any] = {"marker": "*", "s": 150 if few else 45, "edgecolors": "black"}
    for axes in (given, *panels) if few else (given,):  # A labelled row keeps its class in a fit.
        axes.scatter(*points[:, labelled], c=colours[labelled], linewidths=0.5, zorder=3, **stars)
    for axes in page.axes:
        axes.set_aspect("equal")
    page.supxlabel(
        "Colour: class.   Star: labelled row.   Ellipse: component, dashed if it holds no label.",
        fontsize="medium",
    )


FIGURES = {f"figure{number}": partial(figure, number) for number in FIGURE_CASES}
