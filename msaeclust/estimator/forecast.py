"""What a fit will cost, from its sizes alone."""

from collections.abc import Sequence

from msaeclust.engine.stacks import core_seconds, cpu_stacks
from msaeclust.layers import Architecture

START_SECONDS = 7.0  # to load TensorFlow and compile
FIT_CALL_SECONDS, FIT_STEP_SECONDS = 0.1, 1e-3  # of Model.fit


def compiled_seconds(members: Sequence[Architecture], n_steps: int, n_workers: int) -> float:
    stacks = cpu_stacks(members, n_steps)
    return START_SECONDS + core_seconds(stacks, n_steps) / min(n_workers, len(stacks))


def literal_seconds(members: Sequence[Architecture], n_steps: int, epochs: int) -> float:
    calls = 2 * epochs * FIT_CALL_SECONDS + n_steps * FIT_STEP_SECONDS
    return compiled_seconds(members, n_steps, 1) + len(members) * calls
