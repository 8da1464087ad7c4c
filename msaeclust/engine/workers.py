"""The compiled engine as its caller sees it: stacks of members go to workers, one to a core.

XLA's threads, flags and logging are settings of a whole process. So they are set in processes of
our own, and the caller's neither loads nor configures Keras.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from fewlabels.cores import count_workers
from fewlabels.progress import progress_bar
from msaeclust.engine.environment import drop_failed_tuning, worker_environment
from msaeclust.engine.footprint import workers_that_fit
from msaeclust.engine.processes import POOL, Worker, WorkerEnded
from msaeclust.engine.stacks import Stack, count_steps, cpu_stacks, gpu_stacks
from msaeclust.layers import Architecture
from msaeclust.member import Member, Settings, Trained

MAX_PROGRAMS = 40  # TensorFlow frees a compiled program only when its process ends


class Job(NamedTuple):
    """One stack's work, and the part of the whole fit that each of its epochs is."""

    X: np.ndarray
    members: list[Member]
    architecture: Architecture
    settings: Settings
    epoch_share: float


def train_members(
    X: np.ndarray,
    members: Sequence[Member],
    settings: Settings,
    n_jobs: int | None = None,
    progress: bool = True,
) -> list[Trained]:
    """Algorithm 1 for each member. Their labels may differ, but not how many they are."""
    try:
        return _train(np.asarray(X, dtype=np.float32), members, settings, n_jobs, progress)
    except WorkerEnded as ended:
        if not drop_failed_tuning(str(ended)):
            raise
    return train_members(X, members, settings, n_jobs, progress)


def _train(
    X: np.ndarray, members: Sequence[Member], settings: Settings, n_jobs: int | None, progress: bool
) -> list[Trained]:
    n_steps = count_steps(len(X), int(np.sum(members[0].labels >= 0)), settings)
    architectures = [member.architecture for member in members]
    stacks = cpu_stacks(architectures, n_steps)
    results_bytes = 4 * sum(architecture.count_weights() for architecture in architectures)
    room = workers_that_fit(stacks, len(X), len(POOL.workers), results_bytes)
    count = min(count_workers(n_jobs), len(stacks), room)
    with POOL.borrow(count, worker_environment(X.shape[1])) as workers:
        if count == room:  # idle ones hold memory that these need
            POOL.keep(lambda worker: worker in workers)
        if workers[0].call(_has_gpu):  # one card, one process
            stacks, workers = gpu_stacks(architectures), workers[:1]
            POOL.keep(lambda worker: worker in workers)
        total = sum(stack.seconds(n_steps) for stack in stacks) * settings.epochs

        def job(stack: Stack) -> Job:
            own = [members[index] for index in stack.members]
            return Job(X, own, stack.architecture, settings, stack.seconds(n_steps) / total)

        results = _share_out([job(stack) for stack in stacks], workers, progress)
        POOL.keep(lambda w: w not in workers or w.call(_count_programs) <= MAX_PROGRAMS)
    indices = [index for stack in stacks for index in stack.members]
    trained = dict(zip(indices, (one for result in results for one in result), strict=True))
    return [trained[index] for index in range(len(members))]


def _share_out(jobs: list[Job], workers: list[Worker], progress: bool) -> list[list[Trained]]:
    """The jobs' results. Each job goes to the next worker that is free."""
    free: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        free.put(worker)

    def run(job: Job) -> list[Trained]:
        def advance() -> None:
            with bar.get_lock():
                bar.update(min(job.epoch_share, 1 - bar.n))

        worker = free.get()
        try:
            return worker.call(_train_stack, job, on_step=advance)
        finally:
            free.put(worker)

    with progress_bar("Training", 1, progress) as bar, ThreadPoolExecutor(len(workers)) as threads:
        try:
            futures = [threads.submit(run, job) for job in jobs]
            for future in as_completed(futures):
                future.result()
        except BaseException:
            for worker in workers:  # which ends the threads that wait for them
                worker.process.kill()
            raise
    return [future.result() for future in futures]


# What follows runs in the workers.


def _has_gpu() -> bool:
    from msaeclust.engine.backend import has_gpu

    return has_gpu()


def _count_programs() -> int:
    from msaeclust.engine.compiled import compiled_epochs

    return compiled_epochs.cache_info().misses


def _train_stack(job: Job, on_epoch: Callable[[], None]) -> list[Trained]:
    from msaeclust.engine.compiled import train_stack

    return train_stack(job.X, job.members, job.architecture, job.settings, on_epoch)
