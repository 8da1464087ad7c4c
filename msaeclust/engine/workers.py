"""Train members in worker processes, one to a core.

These networks are too small to share among threads: XLA is nearly twice as efficient with one.
Its threads, logging and float32 mode are settings of a whole process, so they are set in
processes of our own, and the caller's process neither loads nor configures Keras.
"""

import gc
import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from multiprocessing.connection import Connection
from typing import Literal, NamedTuple

import loky
import numpy as np

from fewlabels.labels import UNLABELLED
from fewlabels.progress import progress_bar
from msaeclust.engine.stacks import Stack, count_steps, one_stack, plan_stacks
from msaeclust.member import Member, Settings, Shape, Trained

type Engine = Literal["compiled", "fit"]
IDLE_SECONDS = 60  # workers wait this long for another fit, and keep their compiled programs
MAX_WORKERS = 16  # each holds a copy of TensorFlow
MAX_PROGRAMS = 40  # TensorFlow frees a compiled program only when its process ends
NARROW = 128  # features
QUIET = {"TF_CPP_MIN_LOG_LEVEL": "3", "TF_ENABLE_ONEDNN_OPTS": "0"}
ONE_THREAD = dict.fromkeys(
    ["TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "PJRT_NPROC", "OMP_NUM_THREADS"], "1"
)
# LLVM's higher levels tune for long loops, and cost narrow networks a fifth of their speed.
SHORT_LOOPS = "--xla_backend_optimization_level=1"
ON_A_GPU = {
    "NVIDIA_TF32_OVERRIDE": "0",  # true float32
    "JAX_DEFAULT_MATMUL_PRECISION": "highest",
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
}
NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}  # loky takes compiled programs for a leak
ENVIRONMENT = QUIET | ONE_THREAD | ON_A_GPU | NO_RESTARTS


class Job(NamedTuple):
    """What one worker needs to train one stack."""

    X: np.ndarray
    members: list[Member]
    shape: Shape
    settings: Settings
    engine: Engine


def count_workers(n_jobs: int | None) -> int:
    """None is every core. Negative numbers count back from that, as in scikit-learn."""
    cores = min(loky.cpu_count(), MAX_WORKERS)
    return cores if n_jobs is None else n_jobs if n_jobs > 0 else max(cores + 1 + n_jobs, 1)


def train_members(
    X: np.ndarray,
    members: Sequence[Member],
    settings: Settings,
    engine: Engine = "compiled",
    n_jobs: int | None = None,
    progress: bool = True,
) -> list[Trained]:
    """Algorithm 1 for each member. Their labels may differ, but not how many they are."""
    X = np.asarray(X, dtype=np.float32)
    n_steps = count_steps(len(X), int(np.sum(members[0].labels != UNLABELLED)), settings)

    def plan(on_gpu: bool) -> list[Stack]:
        shapes = [Shape.of(member.weights) for member in members]
        if engine == "fit":
            return [Stack((index,), shape) for index, shape in enumerate(shapes)]
        return [one_stack(shapes)] if on_gpu else plan_stacks(shapes, n_steps)

    def job(stack: Stack) -> Job:
        return Job(X, [members[index] for index in stack.members], stack.shape, settings, engine)

    if multiprocessing.current_process().daemon:  # a pool's worker may not start processes
        stacks = plan(_has_gpu())
        results = [_train(job(stack), lambda: None) for stack in stacks]
    else:
        pool = _pool(count_workers(n_jobs), X.shape[1])
        try:
            if pool.submit(_count_programs).result() > MAX_PROGRAMS:
                pool.shutdown()
                pool = _pool(count_workers(n_jobs), X.shape[1])
            stacks = plan(pool.submit(_has_gpu).result())
            total = sum(stack.seconds(n_steps) for stack in stacks) * settings.epochs
            shares = [stack.seconds(n_steps) / total for stack in stacks]
            results = _run(pool, [job(stack) for stack in stacks], shares, progress)
        except KeyboardInterrupt:
            pool.shutdown(wait=True, kill_workers=True)
            raise
    indices = [index for stack in stacks for index in stack.members]
    trained = dict(zip(indices, (one for result in results for one in result), strict=True))
    return [trained[index] for index in range(len(members))]


def _pool(n_workers: int, n_features: int) -> loky.Executor:
    """The workers. They start anew when their environment changes."""
    chosen = {name: value for name, value in os.environ.items() if name == "KERAS_BACKEND"}
    chosen["XLA_FLAGS"] = f"{SHORT_LOOPS} {os.environ.get('XLA_FLAGS', '')}"
    # TensorFlow's matrix product is oneDNN's. On narrow layers Eigen's own is a quarter faster.
    chosen["TENSORFLOW_USE_CUSTOM_CONTRACTION_KERNEL"] = str(n_features > NARROW).lower()
    return loky.get_reusable_executor(
        n_workers, timeout=IDLE_SECONDS, initializer=_start_worker, env=ENVIRONMENT | chosen
    )


def _run(
    pool: loky.Executor, jobs: list[Job], shares: list[float], progress: bool
) -> list[list[Trained]]:
    """The jobs' results. Each epoch of a job is its share of the progress bar."""
    reader, writer = multiprocessing.Pipe(duplex=False)
    with reader, writer, progress_bar("Training", 1, progress) as bar:
        futures = [
            pool.submit(_train_and_report, job, writer, share)
            for job, share in zip(jobs, shares, strict=True)
        ]
        try:
            while True:
                done, pending = wait(futures, timeout=0.2, return_when=FIRST_EXCEPTION)
                while reader.poll():
                    bar.update(min(reader.recv(), 1 - bar.n))
                for future in done:
                    future.result()
                if not pending:
                    return [future.result() for future in futures]
        except Exception:  # the jobs under way end when the pipe closes
            for future in futures:
                future.cancel()
            raise


# What follows runs in the workers.


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the caller's to handle
    gc.disable()  # what TensorFlow loads lasts for good, so searching it for garbage is waste
    import keras

    gc.freeze()
    gc.enable()
    # The user's own Keras settings must not shorten or round the training.
    keras.config.set_max_epochs(None)
    keras.config.set_max_steps_per_epoch(None)
    keras.config.set_floatx("float32")


def _count_programs() -> int:
    from msaeclust.engine.compiled import compiled_pass

    return compiled_pass.cache_info().misses


def _has_gpu() -> bool:
    from msaeclust.engine.backend import has_gpu

    return has_gpu()


def _train_and_report(job: Job, pipe: Connection, share: float) -> list[Trained]:
    with pipe:  # once the caller is gone, sending raises, which ends the job
        return _train(job, lambda: pipe.send(share))


def _train(job: Job, on_epoch: Callable[[], None]) -> list[Trained]:
    from msaeclust.engine.compiled import train_stack
    from msaeclust.training import train_ssae

    if job.engine == "fit":
        return [train_ssae(job.X, member, job.settings, on_epoch) for member in job.members]
    return train_stack(job.X, job.members, job.shape, job.settings, on_epoch)
