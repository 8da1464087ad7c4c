"""The memory and the time that a fit will take, from its shapes.

The search has yet to choose the number of components, so these go by its largest start.
"""

import math
from dataclasses import dataclass

from classtering.engine.hidden import BLOCK_ENTRIES, MIN_BLOCK_ROWS
from classtering.extensions.thorough import SAMPLE_ROWS, TRIAL_SWEEPS
from classtering.search import MAX_SWEEPS
from fewlabels import memory

BYTES = 8
TABLE_COPIES = 4  # The scaled rows, and what a start or a split makes of them.
POSTERIOR_COPIES = 8  # The best models so far, and a trial's before and after its sweep.
THREAD_BYTES = 80e6  # Its stack and its heap count against `ulimit -v`.
WORTH_CHECKING = 50e6


@dataclass(frozen=True)
class Size:
    """The shapes of a fit, with the symbols of `classtering.model`."""

    n: int
    d: int
    k: int
    K: int
    S: int
    literal: bool = False

    @property
    def table_bytes(self) -> float:
        """The copies of the table, and the results for each row."""
        return BYTES * self.n * (TABLE_COPIES * self.d + 8)

    @property
    def model_bytes(self) -> float:
        """The posteriors that the search holds at once. The literal engine adds all of q(H)."""
        posterior = self.d * (self.k + 1) * (self.k + 3) + 3 * self.K
        hidden = self.n * (self.k + 4 * self.K) if self.literal else 0
        overlaps = 3 * self.S
        return BYTES * self.S * (POSTERIOR_COPIES * posterior + hidden + overlaps)

    @property
    def thread_bytes(self) -> float:
        """A block of rows, and its sums."""
        width = self.S * (self.k + 1)
        rows = min(max(BLOCK_ENTRIES // width, MIN_BLOCK_ROWS), self.n)
        return THREAD_BYTES + BYTES * (rows * (2 * width + self.d) + 3 * width * self.d)

    def threads_that_fit(self, wanted: int) -> int:
        """How many threads memory allows. Raises InputError if it does not allow the fit."""
        needed = self.table_bytes + self.model_bytes
        return memory.count_that_fit(wanted, self.thread_bytes, needed, *self._job_and_advice())

    def require_model_memory(self) -> None:
        """Raise InputError if a search that has grown to this size could run out of memory."""
        if self.model_bytes > WORTH_CHECKING:
            memory.require_memory(self.model_bytes, *self._job_and_advice())

    def _job_and_advice(self) -> tuple[str, str]:
        job = (
            f"Classtering on {self.n:,} x {self.d:,}, "
            f"with {self.S:,} components of {self.k:,} factors,"
        )
        if self.literal:
            return job, 'Use engine="fast", or fewer rows.'
        if self.table_bytes > self.model_bytes:
            return job, "Fit a sample of the rows and predict the rest, or use fewer columns."
        return job, "Lower n_factors or n_components, or use fewer columns."

    def seconds(self, thorough: bool) -> float:
        """On one core, within a factor of about five."""
        per_row = self.S * (self.k + 1) * (self.d + 80) * 5e-11
        per_sweep = self.S * self.d * (self.k + 1) * (self.k + 10) * 1e-8
        sweeps = 100 + 10 * math.sqrt(self.S) if thorough else 3 * MAX_SWEEPS * self.S
        rows = sweeps * self.n
        if thorough and self.n > 2 * SAMPLE_ROWS:
            rows = sweeps * SAMPLE_ROWS + 2 * TRIAL_SWEEPS * self.n
        return 0.3 + rows * per_row + sweeps * per_sweep
