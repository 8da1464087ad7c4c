"""The costly updates of `classtering.updates`, fast. The results are the same up to rounding."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from classtering.engine.hidden import infer, update_hidden
from classtering.engine.loadings import update_loadings
from classtering.updates import Engine

FAST = Engine(update_hidden, update_loadings, infer)


@contextmanager
def fast_on_threads(n_threads: int) -> Iterator[Engine]:
    """FAST, with its blocks of rows shared among threads. Every bit of the result is the same."""
    with ThreadPoolExecutor(n_threads) as pool:
        in_order = partial(pool.map, buffersize=4 * n_threads)
        shared = FAST._replace(update_hidden=partial(update_hidden, map_blocks=in_order))
        yield shared if n_threads > 1 else FAST
