"""The record of a search: every stage that it tried, and F along the path that it took."""

from collections import defaultdict
from collections.abc import Mapping
from typing import get_args

import numpy as np

from classtering.search import MoveName, Stage

COLUMNS = {
    "start": int,
    "move": "U5",
    "accepted": bool,
    "n_components": int,
    "sweeps": int,
    "F": float,
}
ROW = np.dtype(list(COLUMNS.items()))
MOVES = get_args(MoveName.__value__)


class History:
    """Collects stages. `offset` turns F into the input's units."""

    def __init__(self, offset: float) -> None:
        self.offset = offset
        self.rows: list[tuple[int, str, bool, int, int, float]] = []
        self.paths: defaultdict[int, list[float]] = defaultdict(list)

    def record(self, stage: Stage) -> tuple[np.ndarray, np.ndarray]:
        """Add a stage. Returns the table so far, and F at each accepted sweep since its start."""
        F = [value + self.offset for value in stage.state.history]
        S = stage.state.model.n_components
        self.rows.append((stage.start, stage.move, stage.accepted, S, len(F) - 1, F[-1]))
        if stage.accepted:
            self.paths[stage.start] += F
        return np.array(self.rows, dtype=ROW), np.array(self.paths[stage.start])


def history_to_arrays(table: np.ndarray) -> dict[str, np.ndarray]:
    """The table's columns as plain numbers."""
    columns = {name: table[name] for name in COLUMNS}
    columns["move"] = np.array([MOVES.index(move) for move in table["move"]])
    return {f"history.{name}": column for name, column in columns.items()}


def history_from_arrays(arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    """The inverse of `history_to_arrays`."""
    columns = {name: arrays[f"history.{name}"] for name in COLUMNS}
    columns["move"] = np.array(MOVES)[columns["move"]]
    return np.array(list(zip(*columns.values(), strict=True)), dtype=ROW)
