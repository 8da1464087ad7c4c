"""A fit works out its memory first, and then shrinks to what is free or is refused."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal

from fewlabels.errors import InputError
from msaeclust import MSAEClust
from msaeclust.cli import main
from msaeclust.engine.environment import WORKER_BYTES
from msaeclust.engine.processes import POOL

X = np.random.default_rng(0).random((20, 3))


@pytest.mark.parametrize("engine", ["compiled", "fit"])
@pytest.mark.parametrize("shape", [(300, 5_000), (300, 19_000), (2_000_000, 100)])
def test_what_cannot_fit_in_4_gb_is_refused(shape, engine, monkeypatch):
    monkeypatch.setattr("fewlabels.memory.free_to_share", lambda: 4e9)
    MSAEClust(engine=engine).check_size(300, 2_000, 3)
    with pytest.raises(InputError, match=r"GB of memory, and 4.0 GB is free. Lower ensemble_size"):
        MSAEClust(engine=engine).check_size(*shape, 3)


def test_fit_refuses_before_it_trains(monkeypatch):
    monkeypatch.setattr("fewlabels.memory.free_to_share", lambda: 4e9)
    monkeypatch.setattr("msaeclust.estimator.clusterer.multiresolution_strategy", None)
    with pytest.raises(InputError, match="MSAEClust on 10 rows of 5,000 columns needs about"):
        MSAEClust().fit(np.eye(10, 5_000))


def test_each_worker_must_fit_its_own_address_space(monkeypatch):
    monkeypatch.setattr("fewlabels.memory.free_memory", lambda: 1e9)
    monkeypatch.setattr("fewlabels.memory.address_space", lambda: 1.5e9)
    with pytest.raises(InputError, match="Raise the limit of `ulimit -v`"):
        MSAEClust().fit(X)


def test_short_memory_means_fewer_workers_and_the_same_result(monkeypatch):
    monkeypatch.setattr("msaeclust.engine.workers.count_workers", lambda n_jobs: 2)
    model = MSAEClust(2, ensemble_size=10, epochs=1)
    expected = model.fit(X).embedding_
    assert len(POOL.workers) >= 2
    free = (1.5 - len(POOL.workers)) * WORKER_BYTES  # the running workers' share counts as free
    monkeypatch.setattr("fewlabels.memory.free_to_share", lambda: free)
    monkeypatch.setattr("fewlabels.memory.free_memory", lambda: 1.5e8)
    assert_array_equal(model.fit(X).embedding_, expected)
    assert len(POOL.workers) == 1


def test_the_forecast_covers_a_fits_arrays_and_its_file(tmp_path, monkeypatch):
    rows = np.random.default_rng(0).random((20_000, 40))
    model = MSAEClust(2, ensemble_size=5, epochs=1, n_jobs=1)
    tracemalloc.start()
    model.fit(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    model.save(tmp_path / "m.model")
    size = (tmp_path / "m.model").stat().st_size

    monkeypatch.setattr("fewlabels.limits.MAX_MODEL_BYTES", 1.1 * size)
    model.check_size(*rows.shape, 0, saved=True)
    monkeypatch.setattr("fewlabels.limits.MAX_MODEL_BYTES", 0.9 * size)
    model.check_size(*rows.shape, 0)
    with pytest.raises(InputError, match="a model file holds at most"):
        model.check_size(*rows.shape, 0, saved=True)

    monkeypatch.setattr("msaeclust.estimator.forecast.THREAD_BYTES", 0)
    monkeypatch.setattr("fewlabels.memory.free_memory", lambda: 2 * peak)
    model.check_size(*rows.shape, 0)
    monkeypatch.setattr("fewlabels.memory.free_memory", lambda: 0.9 * peak)
    with pytest.raises(InputError, match="is free"):
        model.check_size(*rows.shape, 0)


def test_a_model_too_large_to_save_is_announced_before_training(monkeypatch):
    monkeypatch.setattr("fewlabels.limits.MAX_MODEL_BYTES", 1000)
    monkeypatch.setattr("msaeclust.estimator.clusterer.multiresolution_strategy", None)
    with pytest.warns(UserWarning, match="To save it, lower"), pytest.raises(TypeError):
        MSAEClust().fit(X)


def test_the_command_trains_no_model_that_it_could_not_save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("fewlabels.limits.MAX_MODEL_BYTES", 1000)
    monkeypatch.setattr("msaeclust.estimator.clusterer.multiresolution_strategy", None)
    np.save("rows.npy", X)
    result = CliRunner().invoke(main, ["fit", "rows.npy", "-o", "out.csv", "--model", "m.model"])
    assert "Error: This model will take" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["rows.npy"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_the_command_refuses_a_wide_table_under_ulimit(tmp_path):
    np.save(tmp_path / "wide.npy", np.random.default_rng(0).random((30, 5_000)))
    line = f"ulimit -v 4000000; exec '{sys.executable}' -m msaeclust fit wide.npy -o out.csv"
    run = subprocess.run(["sh", "-c", line], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 1
    assert run.stderr.startswith("Error: Even a part of the 5,000 columns of wide.npy is too much")
    assert run.stderr.endswith("is free. Lower ensemble_size, or use fewer columns or rows\n")
