"""Pictures of a fitted model, in the manner of the report's Fig. 2-9."""

from typing import Protocol

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse
from numpy.typing import ArrayLike

from fewlabels.labels import UNLABELLED, Marker, encode_held_out

ELLIPSE_SDS = 2


class Fitted(Protocol):
    """What a picture needs of a fitted `Classtering`."""

    classes_: np.ndarray
    unreached_: np.ndarray
    unlabelled: Marker

    @property
    def means_(self) -> np.ndarray: ...
    @property
    def loadings_(self) -> np.ndarray: ...
    @property
    def noise_variance_(self) -> np.ndarray: ...
    def assign(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...


def draw_fit(
    axes: Axes,
    model: Fitted,
    X: ArrayLike,
    y: ArrayLike | None = None,
    view: np.ndarray | None = None,
) -> None:
    """Draw rows coloured by predicted class, and each component's ellipse at two s.d.

    Rows labelled in `y` are stars. An unreached component is dashed, and its rows are grey.
    After a fit without labels the colours are the clusters. `view`, of shape (columns, 2),
    projects onto the page; the default shows the first two columns.
    """
    cluster, class_code, _ = model.assign(X)
    rows = np.asarray(X, dtype=float)
    view = np.eye(rows.shape[1], 2) if view is None else view
    points = rows @ view
    has_classes = len(model.classes_) > 0
    unreached = model.unreached_ & has_classes
    colours = _colours(class_code if has_classes else cluster)
    colours[unreached[cluster]] = (0.6, 0.6, 0.6, 1)
    axes.scatter(points[:, 0], points[:, 1], c=colours, s=7, linewidths=0)

    loadings = view.T @ model.loadings_
    covariances = loadings @ loadings.mT + (view.T * model.noise_variance_) @ view
    for mean, covariance, dashed in zip(model.means_ @ view, covariances, unreached, strict=True):
        draw_ellipse(axes, mean, covariance, linestyle="--" if dashed else "-")

    if y is not None:
        given = encode_held_out(y, len(rows), model.classes_, model.unlabelled)
        shown = given != UNLABELLED
        across, up = points[shown].T
        axes.scatter(across, up, 140, _colours(given[shown]), marker="*", ec="black", zorder=3)


def draw_ellipse(axes: Axes, mean: np.ndarray, covariance: np.ndarray, **style: object) -> None:
    """Outline a two-dimensional Gaussian at two standard deviations."""
    variances, directions = np.linalg.eigh(covariance)
    width, height = 2 * ELLIPSE_SDS * np.sqrt(np.maximum(variances, 0))
    angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
    outline = Ellipse(tuple(mean), width, height, angle=angle, fill=False, ec="0.2", linewidth=1)
    outline.update(style)
    axes.add_patch(outline)


def _colours(codes: np.ndarray) -> np.ndarray:
    palette = np.delete(colormaps["tab10"](np.arange(10)), 7, axis=0)  # Grey means unreached.
    return palette[codes % len(palette)]
