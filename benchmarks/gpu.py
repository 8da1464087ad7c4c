"""The checks that need a GPU: python benchmarks/gpu.py, with the `gpu` and `test` extras.

It follows the 2018 trajectory with both engines on the card, times three datasets against the
plain loop there, and then runs the `paper` preset until it ends or is stopped.
"""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROBE = "import keras, msaeclust.engine.backend as b; print(keras.backend.backend(), b.has_gpu())"


def python(*arguments):
    subprocess.run([sys.executable, *arguments], cwd=ROOT, check=True)


backend, has_gpu = subprocess.check_output([sys.executable, "-c", PROBE], text=True).split()[-2:]
if has_gpu != "True":
    sys.exit(f"Keras on {backend} sees no GPU.")
python(
    "-m", "pytest", "tests/msaeclust/engine/test_engines.py", "-k", f"{backend} or not trajectory"
)
python("benchmarks/msaeclust_training.py", "--results", "benchmarks/results/gpu.json")
python("-m", "msaeclust", "reproduce", "--preset", "paper")
