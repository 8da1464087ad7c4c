"""One sweep beside scikit-learn's variational mixture, and growth with the number of rows.

python benchmarks/classtering_speed.py
"""

import json
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import BayesianGaussianMixture
from threadpoolctl import threadpool_limits
from timing import cpu_seconds

from classtering import Classtering
from classtering.engine import FAST
from classtering.extensions.shortcuts import take_shortcuts
from classtering.model import Data
from classtering.scaling import Scaling
from classtering.starts import k_means_groups, start_from
from classtering.sweeps import Settings, converge
from fewlabels.experiments import draw_labels
from msaeclust.experiments.datasets import load_dataset

COMPONENTS, FACTORS = 20, 10


def seconds_per_step(run, steps):
    """The cost of more steps, which leaves out the start."""
    return (cpu_seconds(run, 1 + steps) - cpu_seconds(run, 1)) / steps


def sweep_on_usps():
    X, _ = load_dataset("usps")
    scaling = Scaling.of(X)
    data = Data.of(scaling.apply(X))
    settings = Settings(
        scaling.noise_floor,
        learn_concentrations=True,
        deaths=False,
        engine=FAST,
        before_sweep=take_shortcuts,
    )
    groups = k_means_groups(data, COMPONENTS, np.random.RandomState(0))
    model = start_from(data, groups, FACTORS, settings)

    def peer(steps):
        mixture = BayesianGaussianMixture(
            n_components=COMPONENTS, max_iter=steps, tol=0, init_params="random", random_state=0
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            mixture.fit(X)

    ours = seconds_per_step(lambda steps: converge(data, model, settings, -np.inf, steps), 20)
    theirs = seconds_per_step(peer, 3)
    return {"cpu_seconds": ours, "peer_cpu_seconds": theirs, "speed_up": theirs / ours}


def planted(n_rows, bend):
    """Twelve four-dimensional sheets in 20 columns, two to a class. Bent ones need many pieces."""
    rng = np.random.default_rng(0)
    centres, loadings = 3 * rng.normal(size=(12, 20)), rng.normal(size=(12, 8, 20))
    sheet, z = rng.integers(0, 12, n_rows), rng.normal(size=(n_rows, 4))
    X = centres[sheet] + 0.5 * rng.normal(size=(n_rows, 20))
    for s, loading in enumerate(loadings):
        X[sheet == s] += np.hstack([z[sheet == s], bend * z[sheet == s] ** 2]) @ loading
    return X, sheet


def growth(n_rows, bend):
    X, sheet = planted(n_rows, bend)
    truth = sheet % 6
    y = np.where(draw_labels(sheet, 5) < 0, -1, truth)  # a sheet without labels has no right answer
    model = Classtering()
    tracemalloc.start()
    fit = cpu_seconds(model.fit, X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "fit_cpu_seconds": fit,
        "predict_cpu_seconds": cpu_seconds(model.predict, X),
        "peak_mb": peak / 2**20,
        "components": model.n_components_,
        "accuracy": np.mean(model.transduction_ == truth),
    }


def main():
    results = {}

    def report(name, figures):
        results[name] = {key: round(float(value), 3) for key, value in figures.items()}
        print(name, results[name], flush=True)

    with threadpool_limits(1):
        report("sweep on USPS", sweep_on_usps())
        for shape, bend in (("flat", 0), ("bent", 0.5)):
            for n_rows in (2000, 20_000, 200_000):
                report(f"{shape} {n_rows} x 20", growth(n_rows, bend))
    path = Path(__file__).parent / "results" / "classtering_speed.json"
    path.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
