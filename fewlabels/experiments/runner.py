"""Run the cells that a store lacks, in this process or on a Dask cluster."""

import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tqdm import tqdm

from fewlabels.errors import InputError
from fewlabels.experiments.cells import Cell, Record
from fewlabels.experiments.store import Results, append_record
from fewlabels.progress import progress_bar

if TYPE_CHECKING:
    from distributed import Client


class Failure(NamedTuple):
    """A cell that raised, and its traceback. Nothing is stored, so the next run tries it again."""

    cell: Cell
    error: str


def run_cells(
    cells: Iterable[Cell],
    folder: Path,
    *,
    reuse: Sequence[Path] = (),
    scheduler: str | None = None,
    say: Callable[[str], None] = tqdm.write,
    keep_going: bool = True,
) -> list[Failure]:
    """Run, in order, the cells that neither `folder` nor those in `reuse` hold, into `folder`."""
    todo = Results.load(folder, *reuse).missing(cells)
    if not todo:
        return []
    failures = []
    outcomes: Iterator[tuple[Cell, Record | str]]
    with ExitStack() as stack:
        if scheduler is None:
            n_workers, outcomes = 1, ((cell, _attempt(cell)) for cell in todo)
        else:
            client = stack.enter_context(_connect(scheduler))
            n_workers, outcomes = sum(client.nthreads().values()), _on_cluster(client, todo)
            say(f"Workers at {scheduler}: {n_workers or 'none yet, waiting for one'}.")
        folder.mkdir(parents=True, exist_ok=True)
        costs = [cell.seconds for cell in todo]
        total = sum(costs)
        forecast = duration(max(total / max(n_workers, 1), *costs))
        say(f"{len(todo)} cells to run: about {forecast}.")
        bar = stack.enter_context(progress_bar("Running", int(total) + 1))
        for count, (cell, outcome) in enumerate(outcomes, 1):
            if isinstance(outcome, str):
                failures.append(Failure(cell, outcome))
                say(f"[{count}/{len(todo)}] FAILED {cell}\n{outcome}")
                if not keep_going:
                    break
            else:
                append_record(folder, outcome)
                if bar.disable:  # a log gets lines instead
                    say(f"[{count}/{len(todo)}] {outcome.seconds:.1f} s {cell}")
            bar.update(cell.seconds)
    return failures


def _attempt(cell: Cell) -> Record | str:
    try:
        return cell.compute()
    except Exception:
        return traceback.format_exc()


def _connect(scheduler: str) -> Client:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("a scheduler needs Dask, which comes with msaeclust[dask]") from error
    return Client(scheduler, set_as_default=False)


def _on_cluster(client: Client, cells: list[Cell]) -> Iterator[tuple[Cell, Record | str]]:
    """The outcomes as they arrive. Dask itself gives a dead worker's cells to the others."""
    from distributed import as_completed

    cell_of = {
        client.submit(_attempt, cell, priority=-rank, pure=False): cell
        for rank, cell in enumerate(cells)
    }
    for future in as_completed(cell_of, loop=client.loop):
        try:
            outcome = future.result()
        except Exception:  # the cell kills every worker that it meets, or the cluster is gone
            outcome = traceback.format_exc()
        yield cell_of.pop(future), outcome
        future.release()  # or its worker's death would have it computed again


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"
