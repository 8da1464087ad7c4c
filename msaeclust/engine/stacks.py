"""Group members into stacks that share one padded architecture.

The plan never looks at the number of cores or at free memory: rounding can depend on the shapes,
and one seed must give one result.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from msaeclust.engine.padding import can_pad
from msaeclust.layers import Architecture, Widths
from msaeclust.member import Settings

# A stack shares the cost of calling each matrix product, which exceeds a narrow one's arithmetic.
MAX_MEMBERS = 5  # fifteen would gain a sixth, and leave cores without a stack
CACHED_WEIGHTS = 60_000  # with their gradients and mean squares, these fill a 1 MB cache
LANES = 16  # the matrix kernels work on whole vectors of float32
GPU_WEIGHTS = 50_000_000  # with their gradients and mean squares, these fit a card of 4 GB

# A rough model of one core, which weighs padding against compiling and forecasts a fit.
COMPILE_SECONDS = 2.0
STEP_SECONDS = 10e-6
STEP_SECONDS_A_WEIGHT = 1.5e-9

type Group = Mapping[int, Architecture]  # members, by their indices, that can share a stack


class Stack(NamedTuple):
    """The indices of some members, and the architecture that they are padded to."""

    members: tuple[int, ...]
    architecture: Architecture

    def count_weights(self) -> int:
        return len(self.members) * self.architecture.count_weights()

    def seconds(self, n_steps: int) -> float:
        return len(self.members) * n_steps * step_seconds(self.architecture)


def step_seconds(architecture: Architecture) -> float:
    return STEP_SECONDS + STEP_SECONDS_A_WEIGHT * architecture.count_weights()


def count_steps(n_rows: int, n_labelled: int, settings: Settings) -> int:
    """The updates that one member makes in Algorithm 1."""
    on_all = math.ceil(n_rows / settings.batch_size)
    return settings.epochs * (on_all + math.ceil(n_labelled / settings.supervised_batch_size))


def cpu_stacks(architectures: Sequence[Architecture], n_steps: int) -> list[Stack]:
    """Stacks for CPU cores, the slowest first. Short fits pad more, to compile fewer shapes."""
    stacks = []
    for group in _groups(architectures):
        plans = [_plan(group, LANES * 2**coarseness) for coarseness in range(8)]
        stacks += min(plans, key=lambda plan: core_seconds(plan, n_steps))
    return sorted(stacks, key=lambda stack: -stack.seconds(n_steps))


def gpu_stacks(architectures: Sequence[Architecture]) -> list[Stack]:
    """As many members together as a small card holds."""
    stacks = []
    for group in _groups(architectures):
        most = max(GPU_WEIGHTS // _widest(list(group.values())).count_weights(), 1)
        order = sorted(group, key=group.__getitem__)
        for run in np.array_split(order, math.ceil(len(order) / most)):
            widest = _widest([group[member] for member in run])
            stacks.append(Stack(tuple(run.tolist()), _round_up(widest, LANES // 2)))
    return stacks


def core_seconds(stacks: Sequence[Stack], n_steps: int) -> float:
    """The forecast for training and compiling."""
    programs = {(len(stack.members), stack.architecture) for stack in stacks}
    return sum(stack.seconds(n_steps) for stack in stacks) + COMPILE_SECONDS * len(programs)


def _groups(architectures: Sequence[Architecture]) -> list[Group]:
    """Padding changes a network's widths, where its activation allows that, and never its depth."""
    groups: dict[int | Widths, dict[int, Architecture]] = defaultdict(dict)
    for index, member in enumerate(architectures):
        groups[len(member.widths) if can_pad(member) else member.widths][index] = member
    return list(groups.values())


def _plan(group: Group, multiple: int) -> list[Stack]:
    widest = _round_up(_widest(list(group.values())), LANES // 4)
    padded = {
        index: _with_widths(member, np.minimum(_round_up(member, multiple).widths, widest.widths))
        for index, member in group.items()
    }
    most = min(max(CACHED_WEIGHTS // widest.count_weights(), 1), MAX_MEMBERS)
    even = (size for size in range(most, most // 2, -1) if len(group) % size == 0)
    size = next(even, most)  # stacks of one size share a program
    order = sorted(group, key=padded.__getitem__)
    runs = (run.tolist() for run in np.array_split(order, math.ceil(len(order) / size)))
    return [Stack(tuple(run), _widest([padded[member] for member in run])) for run in runs]


def _widest(members: Sequence[Architecture]) -> Architecture:
    return _with_widths(members[0], np.max([member.widths for member in members], axis=0))


def _round_up(member: Architecture, multiple: int) -> Architecture:
    if not can_pad(member):
        return member
    widths = np.array(member.widths)
    whole = np.where(widths <= LANES // 2, LANES // 2, widths + -widths % multiple)
    return _with_widths(member, whole)


def _with_widths(member: Architecture, widths: np.ndarray) -> Architecture:
    return member._replace(widths=Widths(widths.tolist()))
