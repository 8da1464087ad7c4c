"""The whole default fit against a plain Keras loop: python benchmarks/msaeclust_training.py [DATA].

Each side runs in a fresh process that may use every core. The fit's time includes starting its
workers, loading TensorFlow, compiling and k-means. The plain loop calls Keras 3's `fit` on arrays
for each phase of each epoch. One member of middle widths is timed for a few epochs and scaled up
to 30 members and 200 epochs; loading TensorFlow and k-means are not counted against it. Its
time is noisy, so it runs before and after the fit, and the faster run counts.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from fewlabels.experiments import draw_labels
from msaeclust.experiments.datasets import scaled_dataset
from msaeclust.experiments.measures import nmi

RESULTS = Path(__file__).with_name("results") / "msaeclust_training.json"
MEMBERS, EPOCHS, TIMED_EPOCHS = 30, 200, 12


def plain_loop(X: np.ndarray, truth: np.ndarray, y: np.ndarray) -> dict[str, float]:
    import keras

    from msaeclust.layers import Architecture, Network, Widths
    from msaeclust.member import initial_weights
    from msaeclust.ssae import autoencoder_of, ssae_with

    X, given, d = X.astype(np.float32), y >= 0, X.shape[1]
    architecture = Architecture(d, Widths([3 * d // 4, 3 * d // 8]), int(y.max()) + 1)
    ssae = ssae_with(Network(architecture, initial_weights(architecture, np.random.default_rng(0))))
    autoencoder = autoencoder_of(ssae)
    autoencoder.compile(keras.optimizers.RMSprop(5e-4), "mse")
    cross_entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    ssae.compile(keras.optimizers.RMSprop(5e-4), ["mse", cross_entropy])
    epochs = []
    for _ in range(1 + TIMED_EPOCHS):  # the first one traces
        start = time.perf_counter()
        autoencoder.fit(X, X, batch_size=16, verbose=0)
        ssae.fit(X[given], [X[given], y[given]], batch_size=8, verbose=0)
        epochs.append(time.perf_counter() - start)
    return {"seconds": MEMBERS * (epochs[0] + (EPOCHS - 1) * float(np.median(epochs[1:])))}


def default_fit(X: np.ndarray, truth: np.ndarray, y: np.ndarray) -> dict[str, float]:
    from msaeclust import MSAEClust

    start = time.perf_counter()
    model = MSAEClust().fit(X, y)
    found = {"seconds": time.perf_counter() - start, "nmi": nmi(truth, model.labels_)}
    if found["seconds"] < 100:  # where starting and compiling are much of it, fit once more
        start = time.perf_counter()
        model.fit(X, y)
        found["again"] = time.perf_counter() - start
    return found


def in_new_process(side: str, data: str) -> dict[str, float]:
    """What `side` returns, and the peak memory (Linux's PSS) of the process and its workers."""
    quiet = os.environ | {"TF_CPP_MIN_LOG_LEVEL": "3"}
    command = [sys.executable, __file__, "--side", side, data]
    process, peak = psutil.Popen(command, stdout=subprocess.PIPE, env=quiet), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        time.sleep(3)  # reading PSS takes time from the fit
    return json.loads(process.stdout.read()) | {"peak_gb": peak / 1e9}


def main(names: list[str], path: Path) -> None:
    results = json.loads(path.read_text()) if path.exists() else {}
    for data in names:
        sides = ("plain_loop", "default_fit", "plain_loop")
        before, ours, after = (in_new_process(side, data) for side in sides)
        plain = min(before, after, key=lambda run: run["seconds"])
        results[data] = {
            "plain_seconds": round(plain["seconds"]),
            "seconds": round(ours["seconds"], 1),
            "ratio": round(plain["seconds"] / ours["seconds"], 1),
            "peak_gb": round(ours["peak_gb"], 2),
            "nmi": round(ours["nmi"], 3),
        }
        if "again" in ours:
            results[data]["second_fit_ratio"] = round(plain["seconds"] / ours["again"], 1)
        print(data, results[data])
        path.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    sides = {"plain_loop": plain_loop, "default_fit": default_fit}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=["landsat", "letter", "usps"])
    parser.add_argument("--results", type=Path, default=RESULTS)
    parser.add_argument("--side", choices=sides, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.side:
        X, truth = scaled_dataset(args.data[0])
        print(json.dumps(sides[args.side](X, truth, draw_labels(truth, 10, 0))))
    else:
        main(args.data, args.results)
