"""Find where a port's steps first depart from the kit's."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from fewlabels.conformance.cases import Step


class Divergence(NamedTuple):
    """The step, counted from 1, the array if one is at fault, and what is wrong."""

    number: int
    step: str
    array: str | None
    problem: str

    def __str__(self) -> str:
        place = f", array {self.array}" if self.array else ""
        return f"step {self.number} ({self.step}){place}: {self.problem}"


def first_divergence(
    expected: Iterable[Step], found: Iterable[Step], tolerance: float
) -> Divergence | None:
    """None if every expected array is there and within the tolerance. Extra arrays are ignored."""
    for number, (step, theirs) in enumerate(zip_longest(expected, found), 1):
        if step is None:
            return Divergence(number, theirs.name, None, "one step too many")
        if theirs is None:
            return Divergence(number, step.name, None, "the port's output ends before it")
        name, arrays = theirs
        if name != step.name:
            return Divergence(number, step.name, None, f"the port has the step {name!r} here")
        for key, values in step.arrays.items():
            problem = _difference(values, arrays[key], tolerance) if key in arrays else "missing"
            if problem:
                return Divergence(number, step.name, key, problem)
    return None


def _difference(expected: object, found: object, tolerance: float) -> str | None:
    """Whole numbers must be equal. Others may differ by the tolerance times the largest of them."""
    wanted = np.asarray(expected)
    try:
        got = np.asarray(found, dtype=float)
    except TypeError, ValueError:
        return "not a rectangular array of numbers"
    if got.shape != wanted.shape:
        return f"shape {got.shape}, expected {wanted.shape}"
    scale = (np.abs(wanted).max(initial=0) or 1.0) if wanted.dtype.kind == "f" else 0.0
    errors = np.nan_to_num(np.abs(got - wanted), nan=np.inf)
    if errors.max(initial=0) <= tolerance * scale:
        return None
    worst = np.unravel_index(errors.argmax(), errors.shape)
    place = f" at {[int(index) for index in worst]}" if worst else ""
    return (
        f"{got[worst]:.12g}{place}, expected {wanted[worst]:.12g} "
        f"(off by {errors[worst]:.1e}, allowed {tolerance * scale:.1e})"
    )
