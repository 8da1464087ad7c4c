"""Coordinates and colours for the report's pictures, which the template draws as SVG."""

from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import randomized_svd

MAP_ROWS = 3_000
CURVE_POINTS = 400
DIGIT_WIDTH, LINE_HEIGHT = 3.0, 5.0  # of a label, on a map that is 100 wide
# Paul Tol's "vibrant" and "muted" schemes, which suit colour-blind readers.
_COLOURS = ("#0077bb", "#ee7733", "#009988", "#cc3311", "#aa4499", "#999933")
_MORE_COLOURS = ("#33bbee", "#332288", "#ee3377", "#117733", "#ddcc77", "#882255")


class Curve(NamedTuple):
    """`points` lie in a box 100 wide and 50 high, whose bottom and top are `low` and `high`."""

    name: str
    points: str
    low: float
    high: float
    steps: int


def colour(index: int) -> str:
    palette = _COLOURS + _MORE_COLOURS
    if index < 0:
        return "#999999"
    return palette[index] if index < len(palette) else f"hsl({index * 137.5 % 360:.0f} 55% 50%)"


def map_rows(clusters: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """The rows to draw: a random sample, a row of each cluster, and labelled rows on top."""
    order = np.random.default_rng(0).permutation(len(clusters))
    firsts = np.unique(clusters, return_index=True)[1]
    rows = np.unique([*order[:MAP_ROWS], *firsts, *order[labelled[order]][: MAP_ROWS // 10]])
    return rows[np.argsort(labelled[rows], kind="stable")]


def project(space: np.ndarray) -> np.ndarray:
    """The first two principal components, each stretched over 0 to 100."""
    plane = np.zeros((len(space), 2))
    scores = randomized_svd(space - space.mean(axis=0), 2, random_state=0)
    kept = scores[1] > 1e-6 * scores[1][0]
    plane[:, : kept.sum()] = scores[0][:, kept]
    return 100 * _unit_range(plane)


def place_labels(plane: np.ndarray, clusters: np.ndarray) -> dict[int, list[float]]:
    """Where each cluster's number goes: on its most central point that no other number covers.

    The largest clusters choose first. One that finds no room gets no number.
    """
    numbers, sizes = np.unique(clusters, return_counts=True)
    placed: dict[int, list[float]] = {}
    for number in numbers[np.argsort(-sizes, kind="stable")].tolist():
        points = plane[clusters == number]
        points = points[np.linalg.norm(points - np.median(points, axis=0), axis=1).argsort()]
        points = points[: len(points) // 2 + 1]
        for other, point in placed.items():
            room = DIGIT_WIDTH * (len(f"{number}{other}") + 1) / 2, LINE_HEIGHT
            points = points[(np.abs(points - point) > room).any(axis=1)]
        if len(points):
            placed[number] = points[0].tolist()
    return placed


def curve(name: str, values: np.ndarray) -> Curve:
    steps = np.unique(np.linspace(0, len(values) - 1, CURVE_POINTS).astype(int))
    shown = np.repeat(values, 2) if len(values) == 1 else values[steps]
    x = np.linspace(0, 100, 2) if len(values) == 1 else 100 * steps / steps[-1]
    points = " ".join(
        f"{a:.2f},{50 - 50 * b:.2f}" for a, b in zip(x, _unit_range(shown), strict=True)
    )
    return Curve(name, points, shown.min(), shown.max(), len(values))


def _unit_range(values: np.ndarray) -> np.ndarray:
    span = np.ptp(values, axis=0)
    return np.where(span > 0, (values - values.min(axis=0)) / np.where(span > 0, span, 1), 0.5)
