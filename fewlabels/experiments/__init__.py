"""Experiments for either paper, and for your own method: cells, their runner, and the judge."""

from fewlabels.experiments.comparing import compare, paired_differences, plot_comparison
from fewlabels.experiments.sampling import draw_labels
from fewlabels.experiments.store import read_results

__all__ = ["compare", "draw_labels", "paired_differences", "plot_comparison", "read_results"]
