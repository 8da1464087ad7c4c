"""How many cores a fit may use."""

import multiprocessing
import os

import joblib

MAX_WORKERS = 16  # each of MSAEClust's holds a copy of TensorFlow


def count_workers(n_jobs: int | None) -> int:
    """None is all our cores. Negative numbers count back from that, as in scikit-learn.

    In another pool's worker, ours are the share that joblib gives it, or else one.
    """
    cores = ours = min(joblib.cpu_count(), MAX_WORKERS)
    if multiprocessing.parent_process() is not None:
        share = os.environ.get("OMP_NUM_THREADS", "")
        ours = min(int(share), cores) if share.isdecimal() else 1
    wanted = ours if n_jobs is None else n_jobs if n_jobs > 0 else ours + 1 + n_jobs
    return max(min(wanted, cores), 1)
