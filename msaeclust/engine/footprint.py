"""The memory that workers take, and how many of them there is room for."""

from collections.abc import Sequence

from fewlabels import memory
from msaeclust.engine.environment import WORKER_ADDRESSES, WORKER_BYTES
from msaeclust.engine.stacks import Stack

# A call reads and writes the weights and two sets of mean squares, and has gradients and scratch.
BYTES_A_WEIGHT = 4 * 14
BYTES_A_CELL = 4 * 4  # of the table: as sent, as received, as an array and as a tensor
BYTES_A_ROW = 60  # of each member: its labels and an epoch's order, in several forms
ADVICE = "Use fewer columns, or narrower `widths`"


def job_bytes(stacks: Sequence[Stack], n_rows: int) -> int:
    """What the largest stack takes while it trains, besides the libraries."""
    return max(
        BYTES_A_WEIGHT * stack.count_weights()
        + n_rows * (BYTES_A_CELL * stack.architecture.n_features + BYTES_A_ROW * len(stack.members))
        for stack in stacks
    )


def workers_that_fit(stacks: Sequence[Stack], n_rows: int, running: int, besides: float) -> int:
    """How many can train at once while the caller takes `besides` more bytes. None is an error.

    `running` workers have their libraries' share already.
    """
    job = job_bytes(stacks, n_rows)
    free = memory.free_to_share() + running * WORKER_BYTES
    memory.require_memory(besides + WORKER_BYTES + job, "Training MSAEClust", ADVICE, free)
    advice = f"Raise the limit of `ulimit -v`. {ADVICE}"
    memory.require_memory(
        WORKER_ADDRESSES + job, "A training process", advice, memory.address_space()
    )
    return int((free - besides) // (WORKER_BYTES + job))
