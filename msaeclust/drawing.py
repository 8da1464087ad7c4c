"""A scatter plot of classes, for the demo, Fig. 5 and the course."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

MARKERS = "o^sDvP"


def by_class(points: np.ndarray, classes: np.ndarray) -> dict[str, np.ndarray]:
    """The points of each class, under its name."""
    return {str(name): points[classes == name] for name in np.unique(classes)}


def draw_classes(
    axes: Axes, points_of: Mapping[str, ArrayLike], title: str, size: float = 6
) -> None:
    """Two-dimensional points, with a colour and a marker for each class."""
    for (name, points), marker in zip(points_of.items(), cycle(MARKERS)):
        x, y = np.transpose(points)
        axes.scatter(x, y, s=size, marker=marker, linewidths=0, label=name)
    axes.set(title=title, xticks=[], yticks=[])
