"""What a whole process sees of a fit: one result, no noise, and a prompt Ctrl-C."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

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


def run(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_one_seed_gives_one_result_whatever_the_cores_and_keras_settings(tmp_path):
    (tmp_path / "keras.json").write_text('{"floatx": "float16", "backend": "tensorflow"}')
    on_all = run(FIT)
    on_one = run(
        FIT,
        LOKY_MAX_CPU_COUNT="1",
        OMP_NUM_THREADS="1",
        OPENBLAS_NUM_THREADS="1",
        KERAS_MAX_STEPS_PER_EPOCH="1",
        KERAS_HOME=str(tmp_path),
    )
    assert on_all.stderr == on_one.stderr == ""
    assert on_all.stdout == on_one.stdout
    assert on_all.stdout.split()[1] == "False"


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_ends_a_long_fit_and_its_workers():
    code = FIT + "MSAEClust(epochs=10**6).fit(X, y)"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    restore = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with subprocess.Popen([sys.executable, "-c", restore + code], **pipes) as process:
        process.stdout.readline()
        children = psutil.Process(process.pid).children()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(2)
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
    alive = psutil.wait_procs(children, timeout=5)[1]
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
