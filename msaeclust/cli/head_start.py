"""Let the workers load TensorFlow while the command loads its own libraries and reads the table."""

import math
from collections.abc import Mapping
from typing import cast

from fewlabels import memory
from fewlabels.cores import count_workers
from msaeclust.engine.environment import NARROW, WORKER_BYTES, worker_environment
from msaeclust.engine.processes import POOL

MEMBERS_A_WORKER = 5  # a narrow table's stack; a wider table starts more workers when it is known


def start_workers(options: Mapping[str, object]) -> None:
    """Those that a narrow table needs, within half of the free memory. A wide one replaces them."""
    if options["engine"] != "compiled":
        return
    stacks = math.ceil(cast(int, options["ensemble_size"]) / MEMBERS_A_WORKER)
    room = int(memory.free_to_share() / 2 // WORKER_BYTES)
    count = min(count_workers(cast(int | None, options["n_jobs"])), stacks, room)
    with POOL.borrow(count, worker_environment(NARROW)):
        pass
