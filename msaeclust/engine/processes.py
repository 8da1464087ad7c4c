"""A pool of worker processes that is ours alone.

Each is a fresh interpreter that `serving` runs, and that talks over its standard input and output.
So it needs no socket or semaphore, may start from any process, and ends when ours does.
"""

import atexit
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, cast

IDLE_SECONDS = 60  # workers wait this long for another fit, and keep their compiled programs
LOG_TAIL = 2000  # bytes


class WorkerEnded(ChildProcessError):
    """A worker ended without an answer. The message says why."""


class Worker:
    """One process, which runs one call at a time. It loads Keras as soon as it starts."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.environment = dict(environment)
        self.log = tempfile.TemporaryFile()  # noqa: SIM115 (`close` closes it)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "msaeclust.engine.serving"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env=os.environ | self.environment | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        self.requests = cast(IO[bytes], self.process.stdin)
        self.replies = cast(IO[bytes], self.process.stdout)

    def call[Result](
        self,
        function: Callable[..., Result],
        *arguments: object,
        on_step: Callable[[], object] | None = None,
    ) -> Result:
        """`function(*arguments)` there. With `on_step`, it gets one more argument that calls it."""
        # As bytes, which the worker's listener can read without importing anything.
        request = pickle.dumps((function, arguments, on_step is not None), protocol=5)
        try:
            pickle.dump(request, self.requests, protocol=5)
            self.requests.flush()
            del request
            while (reply := pickle.load(self.replies)) is None and on_step:
                on_step()
        except OSError, EOFError, pickle.UnpicklingError:
            raise WorkerEnded(self._why_it_ended()) from None
        result, error = reply
        if error is not None:
            raise error
        return result

    def close(self) -> None:
        """End it at once. It holds nothing to save, and TensorFlow is slow to shut down."""
        self.process.kill()
        self.process.wait()
        for file in (self.requests, self.replies, self.log):
            with suppress(OSError):
                file.close()

    def _why_it_ended(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        if self.process.returncode == -9:
            return "A training process was killed, perhaps for lack of memory. Try a lower n_jobs"
        self.log.seek(max(self.log.seek(0, os.SEEK_END) - LOG_TAIL, 0))
        lines = self.log.read().decode(errors="replace").splitlines()
        return "\n".join(
            [f"A training process ended with status {self.process.returncode}.", *lines[-5:]]
        )


class Pool:
    """Workers that outlive a fit by a minute. Fits in several threads take turns with them."""

    def __init__(self) -> None:
        self.workers: list[Worker] = []
        self.lock = threading.RLock()
        self.timer: threading.Timer | None = None

    @contextmanager
    def borrow(self, count: int, environment: Mapping[str, str]) -> Iterator[list[Worker]]:
        """That many workers. After an error or Ctrl-C they may be at work, so they are ended."""
        with self.lock:
            if self.timer:
                self.timer.cancel()
            try:
                self.keep(lambda w: w.environment == environment and w.process.poll() is None)
                while len(self.workers) < count:
                    self.workers.append(Worker(environment))
                yield self.workers[:count]
            except BaseException:
                self.close()
                raise
            self.timer = threading.Timer(IDLE_SECONDS, self._close_when_idle)
            self.timer.daemon = True
            self.timer.start()

    def keep(self, wanted: Callable[[Worker], bool]) -> None:
        """End the workers that aren't wanted."""
        for worker in [worker for worker in self.workers if not wanted(worker)]:
            self.workers.remove(worker)
            worker.close()

    def close(self) -> None:
        self.keep(lambda worker: False)

    def _close_when_idle(self) -> None:
        with self.lock:
            if self.timer is threading.current_thread():  # no fit has come since
                self.close()

    def _disown(self) -> None:
        """In a forked child. Its copies of the pipes would keep the parent's workers alive."""
        with open(os.devnull, "wb") as nowhere:
            for worker in self.workers:
                os.dup2(nowhere.fileno(), worker.requests.fileno(), inheritable=False)
                worker.process.poll()  # finds that it is no child of this process
        self.__init__()  # type: ignore[misc]


POOL = Pool()
atexit.register(POOL.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=POOL._disown)
