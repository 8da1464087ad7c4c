"""Figures 2 to 5 of the paper, with a row for each reading. Bars are 95% intervals over draws."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fewlabels.experiments.intervals import Estimate
from msaeclust.drawing import draw_classes
from msaeclust.experiments.evidence import Evidence
from msaeclust.experiments.protocol import COUNTS, DATA, OURS, PICTURED, RIVALS, SIX, SIZES, TODAY

type Readings = Mapping[str, Evidence]

STYLES: dict[str, dict[str, Any]] = {
    OURS: {"color": "C3", "marker": "o", "linewidth": 2.2, "zorder": 3},
    "ITML": {"color": "C0", "marker": "s"},
    "PCKmeans": {"color": "C1", "marker": "^"},
    "MPCKmeans": {"color": "C2", "marker": "v"},
    "SeededKmeans": {"color": "C4", "marker": "D"},
    "k-means": {"color": "black", "linestyle": "--"},
    "Label spreading": {"color": "C7", "marker": "x", "linestyle": ":"},
    "Random forest": {"color": "C5", "marker": "+", "linestyle": ":"},
}


def figure_2(readings: Readings) -> Figure:
    """NMI over all rows, against the number of labels."""
    return _comparison(readings, "nmi", "NMI over all rows", (OURS, *RIVALS, "k-means", *TODAY))


def figure_3(readings: Readings) -> Figure:
    """NMI over the labelled rows alone."""
    return _comparison(readings, "nmi_labelled", "NMI over the labelled rows", (OURS, *RIVALS))


def figure_4(readings: Readings) -> Figure:
    """NMI against the ensemble's size."""
    figure = Figure(figsize=(10, 4.5), layout="constrained")
    for axes, e in zip(
        figure.subplots(1, len(readings), sharey=True), readings.values(), strict=True
    ):
        for index, data in enumerate(SIX):
            draws = e.shown(partial(e.of_size, data, max(SIZES))).n  # the same at each size
            levels = [e.up_to(draws).shown(partial(e.of_size, data, size)) for size in SIZES]
            shifted = np.add(SIZES, (index - 2.5) / 3)
            _curve(axes, shifted, levels, DATA[data].title, marker="o", color=f"C{index}")
        axes.set(title=e.reading.title, xlabel="Members", xticks=SIZES)
    figure.supylabel("NMI at 10 labels a class")
    _legend(figure, "outside right center", 1)
    return figure


def figure_5(readings: Readings) -> Figure:
    """The embeddings of ITML and MSAEClust at 10 labels a class, by PCA and t-SNE."""
    figure = Figure(figsize=(14, 8), layout="constrained")
    panels = [(data, method) for data in PICTURED for method in ("ITML", OURS)]
    for e, row in _rows(figure, readings, len(panels)):
        for axes, (data, method) in zip(row, panels, strict=True):
            title = f"{DATA[data].title}: {method}"
            if (points := e.measured(data, method, 10, 0, "points")) is None:
                _say_missing(axes, title)
                continue
            draw_classes(axes, points, title)
            share = e.score(data, method, 10, 0, "purity")
            axes.set_xlabel(f"{share:.0%} of neighbours share a class")
            axes.legend(markerscale=3, loc="upper right", fontsize="small")
    return figure


def _comparison(readings: Readings, measure: str, label: str, methods: tuple[str, ...]) -> Figure:
    figure = Figure(figsize=(14, 7.5), layout="constrained")
    for e, row in _rows(figure, readings, len(SIX)):
        for axes, data in zip(row, SIX, strict=True):
            for index, method in enumerate(methods):
                levels = [e.level(data, method, count, measure) for count in e.counts(data)]
                name = f"{method} (not in the paper)" if method in TODAY else method
                shifted = np.add(e.counts(data), (index - len(methods) / 2) / 3)
                _curve(axes, shifted, levels, name, **STYLES[method])
            if axes.has_data():
                low, high = axes.get_ylim()
                axes.set(title=DATA[data].title, xticks=COUNTS, xlim=(6, 54))
                axes.set_ylim(max(low, -0.02), min(high, 1.02))
            else:
                _say_missing(axes, DATA[data].title)
    figure.supxlabel("Labels a class")
    figure.supylabel(label)
    _legend(figure, "outside upper center", 4)
    return figure


def _rows(figure: Figure, readings: Readings, width: int) -> Iterator[tuple[Evidence, list[Axes]]]:
    for e, row in zip(readings.values(), figure.subplots(len(readings), width), strict=True):
        row[0].set_ylabel(e.reading.title, fontweight="bold", fontsize="large")
        yield e, list(row)


def _curve(axes: Axes, x: np.ndarray, levels: list[Estimate], name: str, **style: Any) -> None:
    means, lows, _, counts, _ = np.transpose(levels)
    if (shown := counts > 0).any():
        margins = np.where(counts > 2, means - lows, 0)  # two draws' bars would fill the panel
        style |= {"elinewidth": 0.7, "markersize": 4}
        axes.errorbar(x[shown], means[shown], margins[shown], label=name, **style)


def _legend(figure: Figure, place: Any, n_columns: int) -> None:
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        figure.legend(entries.values(), entries, loc=place, ncols=n_columns, frameon=False)


def _say_missing(axes: Axes, title: str) -> None:
    axes.set(title=title, xticks=[], yticks=[])
    axes.text(0.5, 0.5, "no stored result", ha="center", color="grey", transform=axes.transAxes)


FIGURES = {"figure2": figure_2, "figure3": figure_3, "figure4": figure_4, "figure5": figure_5}
