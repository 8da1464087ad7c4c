"""What a fit will cost, from its sizes alone."""

from collections.abc import Sequence
from typing import NamedTuple

from fewlabels import limits, memory
from msaeclust.engine.environment import WORKER_BYTES
from msaeclust.engine.footprint import job_bytes, workers_that_fit
from msaeclust.engine.processes import POOL
from msaeclust.engine.stacks import core_seconds, cpu_stacks
from msaeclust.layers import Architecture

START_SECONDS = 5.0  # to load TensorFlow and compile
FIT_CALL_SECONDS, FIT_STEP_SECONDS = 0.1, 1e-3  # of Model.fit
THREAD_BYTES = 100e6  # that a thread maps, for its stack, its heap and BLAS


class Forecast(NamedTuple):
    """The sizes of a fit. Each member makes `n_steps` updates over its `epochs`."""

    members: Sequence[Architecture]
    n_rows: int
    n_clusters: int
    epochs: int
    n_steps: int
    literal: bool

    def seconds(self, n_workers: int) -> float:
        stacks = cpu_stacks(self.members, self.n_steps)
        training = core_seconds(stacks, self.n_steps)
        if not self.literal:
            return START_SECONDS + training / min(n_workers, len(stacks))
        calls = 2 * self.epochs * FIT_CALL_SECONDS + self.n_steps * FIT_STEP_SECONDS
        return START_SECONDS + training + len(self.members) * calls

    def model_bytes(self) -> int:
        """The weights, the losses, the centres, and each training row's three results."""
        weights = sum(4 * member.count_weights() + 16 * self.epochs for member in self.members)
        return weights + 4 * self.n_clusters * self._n_columns + 24 * self.n_rows

    def too_large_to_save(self) -> str:
        """A sentence on a model that no file could hold, or else ""."""
        if self.model_bytes() <= limits.MAX_MODEL_BYTES:
            return ""
        size, most = map(memory.in_units, (self.model_bytes(), limits.MAX_MODEL_BYTES))
        return (
            f"This model will take {size}, and a model file holds at most {most}. "
            "To save it, lower ensemble_size or use fewer columns"
        )

    def kmeans_threads(self, wanted: int) -> int:
        """As many as there is memory for now."""
        return max(min(wanted, int(memory.free_memory() // self._kmeans_bytes)), 1)

    def require_memory(self) -> None:
        """Raise InputError unless the fit has room with one worker and one thread."""
        n_features, n_classes = self.members[0].n_features, self.members[0].n_classes
        scaled = 16 * self.n_rows * n_features  # in float64, then its half or its float32 copy
        in_float64 = 8 * max(member.count_weights() for member in self.members)
        last_step = max(self._kmeans_bytes, 40 * self.n_rows * n_classes, in_float64)
        own = self.model_bytes() + max(scaled, last_step) + self._embedding_bytes
        job = f"MSAEClust on {self.n_rows:,} rows of {n_features:,} columns"
        advice = "Lower ensemble_size, or use fewer columns or rows"
        stacks = cpu_stacks(self.members, self.n_steps)
        if self.literal:
            own += job_bytes(stacks, self.n_rows) + WORKER_BYTES
        memory.require_memory(own, job, advice)
        if not self.literal:
            workers_that_fit(stacks, self.n_rows, len(POOL.workers), own)

    @property
    def _n_columns(self) -> int:
        return sum(member.widths.bottleneck for member in self.members)

    @property
    def _embedding_bytes(self) -> int:
        return 4 * self.n_rows * self._n_columns

    @property
    def _kmeans_bytes(self) -> float:
        """One start: a centred copy of the embedding, its squares, and Elkan's bounds."""
        bounds = 4 * self.n_rows * min(self.n_clusters, self._n_columns)
        return 2 * self._embedding_bytes + bounds + 100 * self.n_rows + THREAD_BYTES
