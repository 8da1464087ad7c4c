import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from fewlabels.experiments.runner import run_cells
from fewlabels.experiments.store import Results


def values(cells, folder):
    results = Results.load(folder)
    return [results.value(cell) for cell in cells]


def test_cells_run_once_in_order_after_a_forecast(toy, calls, tmp_path):
    cells, said = toy.cells(tmp_path)[::-1], []
    run_cells(cells[:2], tmp_path / "store")
    run_cells(cells + cells, tmp_path / "store", say=lambda t: said.append((t, calls.seeds())))
    assert said[0] == ("4 cells to run: about 7 minutes.", [5, 4])
    assert calls.seeds() == [5, 4, 3, 2, 1, 0]


def test_a_failed_cell_is_reported_and_tried_again(toy, calls, tmp_path):
    cells = toy.cells(tmp_path, 3)
    (tmp_path / "fail-1").touch()
    (failure,) = run_cells(cells, tmp_path / "store")
    assert failure.cell == cells[1]
    assert "seed 1 is unlucky" in failure.error
    (tmp_path / "fail-1").unlink()
    assert run_cells(cells, tmp_path / "store") == []
    assert calls.seeds() == [0, 1, 2, 1]


def test_a_killed_run_resumes_and_loses_only_the_cell_in_flight(toy, calls, tmp_path):
    (tmp_path / "hang-3").touch()
    command = [sys.executable, toy.__file__, "--claim", "clear", "--reading", "one"]
    with subprocess.Popen(command) as process:
        try:
            calls.wait_until_hanging(3)
        finally:
            process.kill()
    subprocess.run(command, check=True)
    assert calls.seeds() == [0, 1, 2, 3, 3, 4]
    cells = toy.cells(tmp_path, 5)
    assert values(cells, tmp_path / "toy-results") == [cell.compute().value for cell in cells]


def test_a_cluster_gives_the_local_numbers_also_when_a_worker_is_killed(
    toy, calls, cluster, tmp_path
):
    import psutil

    cells = toy.cells(tmp_path, 8)

    def run(folder):
        return run_cells(cells, tmp_path / folder, scheduler=cluster.scheduler_address)

    assert run("calm") == []
    workers = {pid for _, pid in calls.pairs()}
    assert workers <= {worker.pid for worker in cluster.workers.values()}

    calls.path.write_text("")
    (tmp_path / "hang-2").touch()
    (tmp_path / "fail-5").touch()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run, "troubled")
        psutil.Process(calls.wait_until_hanging(2)).kill()
        assert [failure.cell for failure in running.result(timeout=100)] == [cells[5]]
    assert calls.seeds().count(2) == 2
    (tmp_path / "fail-5").unlink()
    assert run("troubled") == []

    run_cells(cells, tmp_path / "local")
    local = values(cells, tmp_path / "local")
    assert values(cells, tmp_path / "calm") == values(cells, tmp_path / "troubled") == local
