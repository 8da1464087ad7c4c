"""The units in which the model works, and the least noise that a column can have."""

from dataclasses import dataclass
from hashlib import blake2b
from typing import Self

import numpy as np

MIN_NOISE = 1e-6
NOISE_PER_TIE = 0.25
WILD_GAP = 4
WILD_SHARE = 0.05
FARTHEST_FITTED = 1e3  # In scaled units. Beside the square of more, sums lose the other rows.
FARTHEST = 1e100  # The square of a new row must not overflow.


@dataclass(frozen=True)
class Scaling:
    """The map between the input's columns and the model's d. No result depends on their units.

    A column that is constant, or repeats an earlier one in any units, adds nothing and would make
    the density infinite, so the model does not see it.
    """

    centre: np.ndarray  # (columns,)
    scale: np.ndarray  # (columns,): 0 if constant, and negative for a copy with the other sign
    source: np.ndarray  # (columns,): the model's column that each one follows
    kept: np.ndarray  # (d,): the input's column behind each of the model's
    noise_floor: np.ndarray  # (d,), in scaled units
    farthest: float = FARTHEST  # Scaled values are cut off here.

    @classmethod
    def of(cls, X: np.ndarray) -> Self:
        """Measure each column, without its wild values.

        The scale is the standard deviation among pairs of rows that differ, so that a column that
        is nearly always 0 is not blown up.
        """
        centre, scale = X[0].copy(), np.zeros(X.shape[1])
        source = np.zeros(X.shape[1], dtype=int)
        kept: list[int] = []
        signs, floors, seen = [], [], dict[bytes, int]()
        farthest, previous = FARTHEST, None
        for j, column in enumerate(map(np.ascontiguousarray, X.T)):
            tame = column[~wild_values(column)]
            size = np.abs(tame).max() or 1.0
            unit = tame / size  # Squares of the raw values could overflow.
            if np.ptp(unit) <= 8 * np.finfo(float).eps:
                continue
            values, counts = np.unique(unit, return_counts=True)
            ties = float(counts @ (counts - 1)) / (len(unit) * (len(unit) - 1))
            spread = unit.std() / np.sqrt(1 - ties)
            centre[j] = unit.mean() * size
            scaled = _rescale(column, centre[j], spread * size, FARTHEST_FITTED)
            if (reach := np.abs(scaled).max()) == FARTHEST_FITTED:
                farthest = FARTHEST_FITTED
            sign = np.sign(scaled[np.argmax(np.abs(scaled) > 0.3 * reach)])
            shape = blake2b(np.rint(scaled * sign * 1e8).astype(np.int64).tobytes()).digest()
            source[j] = seen.setdefault(shape, len(kept))
            if source[j] == len(kept):
                kept.append(j)
                signs.append(sign)
                floors.append(least_noise(ties, step=np.diff(values).min() / spread))
                yes_no = scaled > 0 if len(values) == 2 else None
                if _one_category(previous, yes_no):  # Its every change shows in two columns.
                    floors[-2:] = [2 * floors[-1]] * 2
                previous = yes_no
            scale[j] = sign * signs[source[j]] * spread * size
        if not kept:  # All rows are equal.
            kept, floors, scale[0] = [0], [NOISE_PER_TIE], 1
        return cls(centre, scale, source, np.array(kept), np.array(floors), farthest)

    def apply(self, X: np.ndarray) -> np.ndarray:
        """Rows in the model's units."""
        kept = self.kept
        return _rescale(X[:, kept], self.centre[kept], self.scale[kept], self.farthest)

    def lengths(self, scaled: np.ndarray) -> np.ndarray:
        """Differences, with columns on the last axis, back in the input's units and columns."""
        return scaled[..., self.source] * self.scale

    @property
    def log_jacobian(self) -> float:
        """What one row's log density gains on going back to the input's units."""
        return -float(np.log(self.scale[self.kept]).sum())


def wild_values(column: np.ndarray) -> np.ndarray:
    """The few values, if any, that lie several times as far from the median as all the rest."""
    distance = np.abs(column - np.median(column))
    farthest = np.sort(distance)[-1 - max(int(WILD_SHARE * len(column)), 1) :]
    (gaps,) = np.nonzero((farthest[1:] / WILD_GAP > farthest[:-1]) & (farthest[:-1] > 0))
    return distance > (farthest[gaps[0]] if len(gaps) else np.inf)


def least_noise(ties: float, step: float) -> float:
    """Equal values would let the noise shrink to nothing, and F reward a component for each value.

    `ties` is the chance that two rows tie, and `step` the least gap between two scaled values.
    A Gaussian narrower than step^2 / 2 pi would give one value a probability above 1.
    """
    return max(NOISE_PER_TIE * ties, step**2 / (2 * np.pi), MIN_NOISE)


def _one_category(left: np.ndarray | None, right: np.ndarray | None) -> bool:
    """Whether two neighbours are yes-or-no columns that rule each other out, as one-hot ones do."""
    return left is not None and right is not None and len(np.unique(2 * left + right)) < 4


def _rescale(
    values: np.ndarray, centre: np.ndarray, scale: np.ndarray, farthest: float
) -> np.ndarray:
    with np.errstate(over="ignore"):
        scaled = values - centre
        scaled /= scale
    return np.clip(scaled, -farthest, farthest, out=scaled)
