"""Group members into stacks of one shape, for the compiled engine.

A ReLU unit whose weights and bias are zero gets no gradient, so a narrow network padded with
zeros trains exactly as itself. The plan never looks at the number of cores: rounding can depend
on the shapes, and one seed must give one result.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from msaeclust.member import Settings, Shape, Weights

MAX_MEMBERS = 5  # fifteen would gain a sixth, and leave cores without a stack
CACHED_WEIGHTS = 60_000  # with their gradients and mean squares, these fill a 1 MB cache
LANES = 16  # the matrix kernels work on whole vectors of float32

# A rough model of one core, which weighs padding against compiling and forecasts a fit.
COMPILE_SECONDS = 2.0
STEP_SECONDS = 10e-6
STEP_SECONDS_A_WEIGHT = 1.5e-9


class Stack(NamedTuple):
    """The indices of some members, and the shape that they are padded to."""

    members: tuple[int, ...]
    shape: Shape

    def seconds(self, n_steps: int) -> float:
        step = STEP_SECONDS + STEP_SECONDS_A_WEIGHT * count_weights(self.shape)
        return len(self.members) * n_steps * step


def count_weights(shape: Shape) -> int:
    return sum(inputs * outputs for inputs, outputs in shape.kernels())


def count_steps(n_rows: int, n_labelled: int, settings: Settings) -> int:
    """The updates that one member makes in Algorithm 1."""
    on_all = math.ceil(n_rows / settings.batch_size)
    return settings.epochs * (on_all + math.ceil(n_labelled / settings.supervised_batch_size))


def resize(weights: Weights, shape: Shape) -> Weights:
    """The weights padded with zeros, or cut back, to `shape`."""
    resized = [np.zeros(size, dtype=np.float32) for size in shape.arrays()]
    for old, new in zip(weights, resized, strict=True):
        common = tuple(slice(length) for length in np.minimum(old.shape, new.shape))
        new[common] = old[common]
    return resized


def one_stack(shapes: Sequence[Shape]) -> Stack:
    """All members together, as suits a GPU."""
    return Stack(tuple(range(len(shapes))), _widest(shapes))


def plan_stacks(shapes: Sequence[Shape], n_steps: int) -> list[Stack]:
    """Stacks for CPU cores, the slowest first. Short fits pad more, to compile fewer shapes."""
    plans = [_plan(shapes, LANES * 2**coarseness) for coarseness in range(8)]
    best = min(plans, key=lambda stacks: core_seconds(stacks, n_steps))
    return sorted(best, key=lambda stack: -stack.seconds(n_steps))


def core_seconds(stacks: Sequence[Stack], n_steps: int) -> float:
    """The forecast for training and compiling."""
    programs = {(len(stack.members), stack.shape) for stack in stacks}
    return sum(stack.seconds(n_steps) for stack in stacks) + COMPILE_SECONDS * len(programs)


def _plan(shapes: Sequence[Shape], multiple: int) -> list[Stack]:
    widest = _round_up(_widest(shapes), LANES // 4)
    padded = [
        Shape(*map(min, _round_up(shape, multiple), widest, strict=False)) for shape in shapes
    ]
    most = min(max(CACHED_WEIGHTS // count_weights(widest), 1), MAX_MEMBERS)
    even = (size for size in range(most, most // 2, -1) if len(shapes) % size == 0)
    size = next(even, most)  # stacks of one size share a program
    order = sorted(range(len(shapes)), key=lambda member: padded[member])
    runs = (run.tolist() for run in np.array_split(order, math.ceil(len(order) / size)))
    return [Stack(tuple(run), _widest([padded[member] for member in run])) for run in runs]


def _widest(shapes: Sequence[Shape]) -> Shape:
    return Shape(*(max(sizes) for sizes in zip(*shapes, strict=True)))


def _round_up(shape: Shape, multiple: int) -> Shape:
    def up(width: int) -> int:
        return LANES // 2 if width <= LANES // 2 else width + -width % multiple

    return shape._replace(first=up(shape.first), bottleneck=up(shape.bottleneck))
