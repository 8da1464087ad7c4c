"""Workers as guests: one result, no noise, few processes, none left behind, and clear ends."""

import os
import signal
import subprocess
import sys
import threading
import time

import loky
import numpy as np
import psutil
import pytest
from click.testing import CliRunner

from fewlabels.errors import InputError
from fewlabels.tables.read import read_table
from msaeclust import MSAEClust
from msaeclust.cli import main
from msaeclust.engine import environment
from msaeclust.engine.processes import POOL, WorkerEnded

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

X = np.random.default_rng(0).random((20, 3))
FIT = """
import hashlib, sys
from sklearn.datasets import load_digits
from fewlabels.experiments import draw_labels
from msaeclust import MSAEClust
X, truth = load_digits(return_X_y=True)
y = draw_labels(truth, 3, 0)
model = MSAEClust(ensemble_size=6, epochs=2).fit(X, y)
results = model.embedding_, model.labels_, model.prototypes_.points, model.confidence_
print(hashlib.sha256(b"".join(array.tobytes() for array in results)).hexdigest())
print("keras" in sys.modules or "tensorflow" in sys.modules, flush=True)
"""
# It prints its worker's id once that is training, and would then go on for days.
ENDLESS = """
import signal
from functools import partial
import numpy as np
from fewlabels.tables.read import read_table
from msaeclust.cli import main
from msaeclust.engine import processes, workers
from msaeclust.member import Settings
from msaeclust.multiresolution import multiresolution_strategy
signal.signal(signal.SIGINT, signal.default_int_handler)
call = processes.Worker.call
def announcing(worker, *arguments, on_step=None):
    announce = on_step and partial(print, worker.process.pid, flush=True)
    return call(worker, *arguments, on_step=announce)
processes.Worker.call = announcing
X, labels = np.zeros((2000, 2)), np.full(2000, -1)
multiresolution_strategy(X, labels, 1, 0, Settings(10**9), engine=workers.train_members)
"""


def run(code, **variables):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def tiny(**changes):
    return MSAEClust(2, ensemble_size=1, epochs=1).set_params(**changes)


def has_ended(pid, seconds=10):
    deadline = time.monotonic() + seconds
    try:
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
    except psutil.NoSuchProcess:
        pass
    return True


def test_one_seed_gives_one_result_whatever_the_cores_keras_settings_and_tmpdir(tmp_path):
    (tmp_path / "keras.json").write_text('{"floatx": "float16", "backend": "tensorflow"}')
    long = tmp_path / ("too long for a socket " * 10)
    long.mkdir()
    on_all = run(FIT)
    on_one = run(
        FIT,
        LOKY_MAX_CPU_COUNT="1",
        OMP_NUM_THREADS="1",
        OPENBLAS_NUM_THREADS="1",
        KERAS_MAX_STEPS_PER_EPOCH="1",
        KERAS_HOME=str(tmp_path),
        TMPDIR=str(long),
    )
    assert on_all.stderr == on_one.stderr == ""
    assert on_all.stdout == on_one.stdout
    assert on_all.stdout.split()[1] == "False"


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_worker_outlives_its_caller(name):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", ENDLESS], **pipes) as caller:
        worker = int(caller.stdout.readline())
        caller.send_signal(getattr(signal, name))
        errors = caller.communicate(timeout=60)[1]
    assert (b"KeyboardInterrupt" in errors) == (name == "SIGINT")
    assert has_ended(worker)


def test_the_users_loky_pool_is_left_alone():
    theirs = loky.get_reusable_executor(1, timeout=600)
    before = theirs.submit(os.getpid).result()
    tiny().fit(X)
    assert theirs.submit(os.getpid).result() == before
    theirs.shutdown()


def test_a_search_starts_no_more_workers_than_cores_and_leaves_none():
    """Each candidate's score is its worker's id, which must be the only one of its process."""
    code = """
import numpy as np, psutil
from sklearn.model_selection import GridSearchCV
from msaeclust import MSAEClust
def ids(model, X, y=None):
    (worker,) = psutil.Process().children()
    return worker.pid
search = GridSearchCV(
    MSAEClust(2, ensemble_size=10, epochs=1), {"decay": [0, 1]}, scoring=ids, n_jobs=2,
    cv=[(np.arange(20), [0])], refit=False, error_score="raise",
)
print(*search.fit(np.random.default_rng(0).random((20, 3))).cv_results_["mean_test_score"])
"""
    variables = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    command = [sys.executable, "-u", "-c", code]
    options = {"env": variables | {"LOKY_MAX_CPU_COUNT": "2"}, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **options) as search:
        first, second = (int(float(pid)) for pid in search.stdout.readline().split())
        assert search.wait(30) == 0  # idle workers would wait for a minute
    assert has_ended(first)
    assert has_ended(second)


def test_a_command_starts_its_workers_before_it_reads_and_then_uses_them(tmp_path, monkeypatch):
    def reading(*arguments):
        at_reading.extend(POOL.workers)
        return read_table(*arguments)

    at_reading = []
    POOL.close()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("fewlabels.commands.verbs.read_table", reading)
    np.save("rows.npy", X)
    line = "fit rows.npy -o out.csv --ensemble-size 1 --epochs 1"
    assert CliRunner().invoke(main, line.split()).exit_code == 0
    assert at_reading == POOL.workers != []


def test_a_killed_worker_is_named_and_replaced():
    tiny().fit(X)
    killer = threading.Timer(0.5, POOL.workers[0].process.kill)
    killer.start()
    with pytest.raises(WorkerEnded, match="was killed, perhaps for lack of memory"):
        tiny(epochs=10**6).fit(X)
    assert len(tiny().fit(X).labels_) == 20


def test_a_flag_that_xla_dropped_and_a_module_that_keras_needs_are_done_without(monkeypatch):
    expected, flags = tiny().fit(X).embedding_, environment.XLA_FLAGS
    monkeypatch.setattr(environment, "XLA_FLAGS", [*flags, "--xla_long_gone=1"])
    monkeypatch.setattr(environment, "UNUSED_MODULES", ["absl"])
    np.testing.assert_array_equal(tiny().fit(X).embedding_, expected)
    assert (flags, []) == (environment.XLA_FLAGS, environment.UNUSED_MODULES)


def test_the_users_own_unknown_flag_is_named(monkeypatch):
    monkeypatch.setenv("XLA_FLAGS", "--xla_long_gone=1")
    with pytest.raises(WorkerEnded, match=r"Unknown flag.*xla_long_gone"):
        tiny().fit(X)


@pytest.mark.parametrize("backend", ["numpy", "theano"])
def test_an_unsupported_backend_is_named(backend, monkeypatch):
    monkeypatch.setenv("KERAS_BACKEND", backend)
    with pytest.raises(InputError, match=f"{backend}.*set KERAS_BACKEND=tensorflow"):
        tiny().fit(X)


def test_a_gpu_gets_one_process(monkeypatch):
    monkeypatch.setattr("msaeclust.engine.workers._has_gpu", os.getpid)  # true
    monkeypatch.setattr("msaeclust.engine.workers.count_workers", lambda n_jobs: 2)
    assert len(tiny(ensemble_size=10).fit(X).weights_) == 10
    assert len(POOL.workers) == 1


def test_workers_have_no_tf32_and_sum_in_one_order():
    question = "__import__('tensorflow').config.experimental.tensor_float_32_execution_enabled()"
    with POOL.borrow(1, environment.worker_environment(3)) as (worker,):
        assert worker.call(eval, question) is False
        assert "--xla_gpu_deterministic_ops=true" in worker.call(os.getenv, "XLA_FLAGS")
