"""Train the ensembles that `msaeclust reproduce` lacks, on a GPU: python benchmarks/gpu_claims.py.

One ensemble leaves most of a card idle. So cells with the same data, label count and settings share
their stacks here, and an open comparison's later draws are trained before they are known to be
needed. Neither changes a verdict: members never mix, and the judge stops at the look that decides.
`reproduce` then runs the competitors' cells, and may ask for more draws.
"""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from copy import replace
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Barrier

from threadpoolctl import threadpool_limits

from fewlabels.experiments.cells import total_seconds
from fewlabels.experiments.paper import Selection, Study
from fewlabels.experiments.store import Results, append_record
from msaeclust.engine.workers import train_members
from msaeclust.experiments.ensembles import ensemble, similarity, split_changes
from msaeclust.experiments.protocol import SENTINELS
from msaeclust.experiments.reproduce import PAPER


def wanted_cells(study, draws):
    """The untrained cells of the figures, and of each open comparison up to `draws`."""
    cells = study.background()
    for judgement in study.judgements:
        for look in judgement.open_looks():
            for draw in range(min(draws, look.comparison.most_draws or draws)):
                cells += study.results.trace(partial(look.comparison.of_draw, draw))[1]
    cells = [
        cell
        for cell in study.results.missing(cells)
        if cell.function in (ensemble, similarity)
        and cell not in SENTINELS
        and study.selection.admits(cell)
    ]
    return [cell for cell in cells if not any(holds(other, cell) for other in cells)]


def holds(larger, cell):
    """Whether `larger` is the same ensemble with more sizes, and so serves for both."""
    ours, theirs = larger.settings, cell.settings
    same = all(
        ours.get(name) == theirs.get(name) for name in ("data", "per_class", "draws", "changes")
    )
    return same and cell.function is ensemble and set(theirs["sizes"]) < set(ours["sizes"])


def groups_of(cells):
    """Cells whose members can share a stack, the cheapest group first."""
    groups = defaultdict(list)
    for cell in cells:
        data, changes = cell.settings["data"], cell.settings["changes"]
        groups[data, cell.settings.get("per_class", 10), split_changes(changes)[0]].append(cell)
    return sorted(groups.values(), key=total_seconds)


def compute_together(cells):
    """Each cell runs in a thread, and waits at its training until all can train as one."""
    jobs, trained = {}, {}

    def train_all():
        X, _, settings = jobs[cells[0].key]
        members = [member for cell in cells for member in jobs[cell.key][1]]
        results = iter(train_members(X, members, settings, n_jobs=1, progress=False))
        for cell in cells:
            trained[cell.key] = list(islice(results, len(jobs[cell.key][1])))

    barrier = Barrier(len(cells), train_all)

    def compute(cell):
        def engine(*job):
            jobs[cell.key] = job
            barrier.wait()
            return trained.pop(cell.key)

        try:
            return replace(cell, inputs={"engine": engine}).compute()
        except BaseException:
            barrier.abort()
            raise

    with threadpool_limits(1), ThreadPoolExecutor(len(cells)) as threads:
        futures = [threads.submit(compute, cell) for cell in cells]
    if errors := [error for future in futures if (error := future.exception())]:
        raise ExceptionGroup(f"in the group of {cells[0]}", errors)
    return [future.result() for future in futures]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", metavar="DATASET")
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--results", type=Path, default=Path("msaeclust-results"))
    parser.add_argument(
        "--processes", type=int, default=3, help="one can train while others compile and cluster"
    )
    options = parser.parse_args()
    options.results.mkdir(exist_ok=True)
    results = Results.load(options.results, PAPER.shipped)
    study = Study(PAPER, results, Selection(datasets=options.datasets))
    groups = groups_of(wanted_cells(study, options.draws))
    print(f"{sum(map(len, groups))} cells in {len(groups)} groups", flush=True)
    with ProcessPoolExecutor(options.processes) as pool:
        for future in as_completed([pool.submit(compute_together, group) for group in groups]):
            for record in (records := future.result()):
                append_record(options.results, record)
            print(f"{len(records)} cells in {record.seconds:.0f} s: {record.settings}", flush=True)


if __name__ == "__main__":
    main()
