"""MSAEClust on a GPU: python benchmarks/gpu.py [DATA ...], with the `gpu` or `jax-gpu` extra.

Both engines follow the 2018 trajectory on the card. Then each dataset is fitted twice with one seed
and ten labels a class: first with new workers, as a user meets it, then with those workers again.
It ends with an error if a trajectory is left, or if the two fits differ.
"""

import argparse
import json
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np

from fewlabels.experiments import draw_labels
from msaeclust import MSAEClust
from msaeclust.engine.environment import worker_environment
from msaeclust.engine.processes import POOL
from msaeclust.engine.workers import _has_gpu, train_members
from msaeclust.experiments.datasets import scaled_dataset
from msaeclust.experiments.measures import nmi
from msaeclust.layers import Architecture, Widths
from msaeclust.member import Member, Settings

ROOT = Path(__file__).parents[1]
ORACLE = ROOT / "tests" / "msaeclust" / "engine" / "oracle_training.json"
TOLERANCE = 1e-5


def in_a_worker(function, *arguments):
    with POOL.borrow(1, worker_environment(8)) as (worker,):
        return worker.call(function, *arguments)


def trajectory_errors():
    """Each engine's largest error in a weight, after 20 epochs of each of the oracle's cases."""
    from msaeclust.training import train_in_turn

    oracle = json.loads(ORACLE.read_text())
    architecture = Architecture(8, Widths([6, 3]), 3)

    def weights_of(layers):
        ordered = (layers[layer.name] for layer in architecture.layers())
        return [np.float32(layer[part]) for layer in ordered for part in ("kernel", "bias")]

    orders = list(
        zip(np.array(oracle["order_all"]), np.array(oracle["order_labelled"]), strict=True)
    )
    start, labels = weights_of(oracle["initial_weights"]), np.array(oracle["labels"])
    members = [Member(architecture, start, labels, orders)]

    def errors(engine):
        for case in oracle["cases"].values():
            settings = Settings(
                len(orders),
                decay=case["decay"],
                classification_weight=case["lambda"],
                reconstruction=case["reduction"],
            )
            (trained,) = engine(np.array(oracle["X"]), members, settings)
            expected = weights_of(case["weights_after"][str(len(orders))])
            yield from (
                abs(a - b).max() for a, b in zip(trained.network.weights, expected, strict=True)
            )

    engines = {"compiled": train_members, "fit": lambda *job: in_a_worker(train_in_turn, *job)}
    return {name: float(np.max(list(errors(engine)))) for name, engine in engines.items()}


def fit_twice(data, **parameters):
    X, truth = scaled_dataset(data)
    labels, seconds, embeddings = draw_labels(truth, 10, 0), [], []
    POOL.close()
    for _ in range(2):
        start = time.perf_counter()
        model = MSAEClust(random_state=0, **parameters).fit(X, labels)
        seconds.append(round(time.perf_counter() - start, 1))
        embeddings.append(model.transform(X))
    return {
        "seconds": seconds[0],
        "seconds_again": seconds[1],
        "nmi": round(nmi(truth, model.labels_), 3),
        "identical": np.array_equal(*embeddings),
    }


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=["landsat", "letter", "usps"])
    parser.add_argument("--results", type=Path, default=ROOT / "benchmarks/results/gpu.json")
    parser.add_argument("--epochs", type=int, default=Settings.epochs)
    parser.add_argument("--cpu", action="store_true", help="go on if there is no GPU")
    options = parser.parse_args(arguments)

    if in_a_worker(_has_gpu):
        query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
        card = subprocess.check_output(query, text=True).splitlines()[0]
    elif options.cpu:
        card = "none"
    else:
        sys.exit("Keras sees no GPU.")
    errors = trajectory_errors()
    backend = sys.modules["keras"].backend.backend()
    fits = {data: fit_twice(data, epochs=options.epochs) for data in options.data}
    found = {"card": card, "versions": {name: version(name) for name in ("keras", backend)}}
    text = json.dumps(found | {"trajectory_error": errors, "fits": fits}, indent=1)
    options.results.write_text(text + "\n")
    print(text)
    if not all(error <= TOLERANCE for error in errors.values()):
        sys.exit("An engine left the 2018 trajectory.")
    if not all(fit["identical"] for fit in fits.values()):
        sys.exit("One seed gave two results.")


if __name__ == "__main__":
    main()
