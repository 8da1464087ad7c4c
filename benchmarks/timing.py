"""The clock that the benchmarks share."""

import time


def cpu_seconds(function, *args, **kwargs):
    """The CPU time of one call, over all of this process's threads."""
    start = time.process_time()
    function(*args, **kwargs)
    return time.process_time() - start
