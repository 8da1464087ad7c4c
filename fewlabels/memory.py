"""How much memory a job may take, so that it fits its work to that or is refused before it starts.

Free memory may decide how much is done at once. It must never decide a result.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from fewlabels.errors import InputError

OWN_GROUPS, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# By the controller's name, which cgroup version 2 leaves empty: the limit, the use, and the part
# of the use that is only a cache of files.
GROUP_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def free_memory() -> float:
    """The bytes that this process may still take."""
    return min(free_to_share(), address_space() - psutil.Process().memory_info().vms)


def free_to_share() -> float:
    """The bytes that this process and its workers may still take between them.

    That is the least of what the machine has, and of what a container or a batch job allows.
    """
    return min([psutil.virtual_memory().available, *_free_in_groups()])


def address_space() -> float:
    """The bytes that each process may map, as `ulimit -v` sets them. Libraries count too."""
    if not hasattr(psutil, "RLIMIT_AS"):  # Windows and macOS enforce none
        return math.inf
    limit, _ = psutil.Process().rlimit(psutil.RLIMIT_AS)
    return math.inf if limit == psutil.RLIM_INFINITY else limit


def require_memory(needed: float, job: str, advice: str, free: float | None = None) -> None:
    """Raise InputError if `job` needs more bytes than are free, by default to this process."""
    free = max(free_memory() if free is None else free, 0)
    if needed > free:
        sizes = f"about {in_units(needed)} of memory, and {in_units(free)} is free"
        raise InputError(f"{job} needs {sizes}. {advice}")


def count_that_fit(wanted: int, each: float, besides: float, job: str, advice: str) -> int:
    """How many of `wanted` tasks of `each` bytes this process can run at once. None is an error."""
    free = free_memory()
    require_memory(besides + each, job, advice, free)
    return min(wanted, int((free - besides) // max(each, 1)))


def in_units(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:,.1f} GB" if n_bytes >= 1e9 else f"{n_bytes / 1e6:.0f} MB"


def _free_in_groups() -> Iterator[int]:
    """What Linux's control groups leave: ours, and each one above it."""
    for line in OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else []:
        _, controller, name = line.split(":", 2)
        if controller not in GROUP_FILES:
            continue
        limit, use, cache = GROUP_FILES[controller]
        own = Path(name.lstrip("/"))
        for group in (own, *own.parents):
            folder = GROUPS / controller / group
            with suppress(OSError, ValueError):  # a container hides it, or its limit is "max"
                free = int((folder / limit).read_text()) - int((folder / use).read_text())
                counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield free + int(counts.get(cache, 0))
