"""`compare`: the protocol of MSAEClust's Section V-C, for any estimators and datasets."""

import inspect
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import joblib
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.preprocessing import minmax_scale
from tqdm import tqdm

from fewlabels.errors import InputError
from fewlabels.experiments.cells import Cell, commit
from fewlabels.experiments.intervals import mean_interval
from fewlabels.experiments.runner import run_cells
from fewlabels.experiments.sampling import draw_labels, nmi
from fewlabels.experiments.standards import HELPS
from fewlabels.experiments.store import Results
from fewlabels.labels import UNLABELLED
from fewlabels.parameters import COUNT, check_parameters

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KEYS = ["method", "dataset", "labels_per_class", "draw"]


def compare(
    methods: Mapping[str, BaseEstimator],
    datasets: Mapping[str, tuple[ArrayLike, ArrayLike]],
    labels_per_class: Sequence[int] = (10, 20, 30, 40, 50),
    draws: int = 5,
    *,
    scale: bool = True,
    results: str | Path | None = None,
    scheduler: str | None = None,
    verbose: bool = False,
) -> pd.DataFrame:
    """Fit each method to each dataset of (rows, true classes), on the same draws of labels.

    Returns a row for each method, dataset, labels_per_class and draw: the `nmi` over all rows, the
    `accuracy` on the unlabelled ones, and the `seconds` of the fit. `scale` takes each column to
    [0, 1]. A `results` folder keeps finished fits, so that the same call resumes. `scheduler` is
    the address of a Dask cluster. `verbose` prints a line for each fit.
    """
    check_parameters({"draws": draws}, {"draws": COUNT})
    data = {
        name: _prepared(name, *pair, scale, labels_per_class) for name, pair in datasets.items()
    }
    # Only kept results need to tell one call's estimators and data from another's.
    method_marks = {name: results and _fingerprint(one) for name, one in methods.items()}
    data_marks = {name: results and joblib.hash(pair) for name, pair in data.items()}
    cells = [
        Cell(
            comparison,
            dict(zip(KEYS, (method, dataset, count, draw), strict=True))
            | {"fingerprint": f"{method_marks[method]}-{data_marks[dataset]}"},
            inputs={"estimator": methods[method], "X": data[dataset][0], "truth": data[dataset][1]},
        )
        for draw, dataset, count, method in product(range(draws), data, labels_per_class, methods)
    ]
    with TemporaryDirectory() as scratch:
        folder = Path(results or scratch)
        say = tqdm.write if verbose else lambda text: None
        if failures := run_cells(
            cells, folder, scheduler=scheduler, say=say, keep_going=bool(results)
        ):
            raise RuntimeError(f"{failures[0].cell} failed:\n{failures[0].error}")
        stored = Results.load(folder)
    rows = (
        {key: cell.settings[key] for key in KEYS} | stored.records[cell.key].value for cell in cells
    )
    return pd.DataFrame(rows, columns=[*KEYS, "nmi", "accuracy", "seconds"])


def comparison(
    estimator: BaseEstimator,
    X: np.ndarray,
    truth: np.ndarray,
    labels_per_class: int,
    draw: int,
    **names: str,
) -> dict[str, float]:
    """One fit. The draw seeds the labelled rows and every `random_state`."""
    y = draw_labels(truth, labels_per_class, draw)
    given = y != UNLABELLED
    model = clone(estimator)
    seeds = (name for name in model.get_params() if name.split("__")[-1] == "random_state")
    model.set_params(**dict.fromkeys(seeds, draw))
    start = time.perf_counter()
    model.fit(X.copy(), y.copy())
    if UNLABELLED in getattr(
        model, "classes_", ()
    ):  # a supervised method, which took -1 for a class
        start = time.perf_counter()
        model.fit(X[given], y[given])
    seconds = time.perf_counter() - start

    last = model[-1] if hasattr(model, "steps") else model
    classes = getattr(last, "transduction_", None)
    clusters = getattr(last, "labels_", classes)
    if clusters is None:
        clusters = model.predict(X)
    if classes is None:
        classes = clusters if hasattr(model, "classes_") else _by_vote(clusters, y)
    accuracy = np.mean((classes == truth)[~given]) if not given.all() else np.nan
    return {"nmi": nmi(truth, clusters), "accuracy": accuracy, "seconds": seconds}


def paired_differences(table: pd.DataFrame, method: str, measure: str = "nmi") -> pd.DataFrame:
    """`method` minus each other method on each dataset, with its 95% interval and its outcome.

    A draw's label counts share rows, so they are averaged first.
    """
    scores = table.pivot_table(measure, ["dataset", "draw"], "method", sort=False)
    if method not in scores:
        raise InputError(f"the table has no method {method!r}, only {', '.join(scores)}")
    rows = []
    for (dataset, own), other in product(scores.groupby("dataset"), scores.columns.drop(method)):
        gap = mean_interval(own[method] - own[other])
        outcome = HELPS.outcome(gap) if len(HELPS.touched(gap)) == 1 else "open"
        rows.append([dataset, other, gap.mean, gap.low, gap.high, gap.n, outcome])
    columns = ["dataset", "against", "difference", "low", "high", "draws", "outcome"]
    return pd.DataFrame(rows, columns=columns)


def plot_comparison(table: pd.DataFrame, measure: str = "nmi") -> Figure:
    """A panel for each dataset, like the paper's Fig. 2, with 95% intervals over the draws."""
    from matplotlib.figure import Figure

    datasets = table.groupby("dataset", sort=False)
    figure = Figure(figsize=(1 + 3.5 * len(datasets), 3.8), layout="constrained")
    panels = figure.subplots(1, len(datasets), squeeze=False)[0]
    for axes, (dataset, own) in zip(panels, datasets, strict=True):
        for method, rows in own.groupby("method", sort=False):
            levels = {n: mean_interval(v) for n, v in rows.groupby("labels_per_class")[measure]}
            means = [level.mean for level in levels.values()]
            reach = [level.high - level.mean if level.n > 1 else 0 for level in levels.values()]
            axes.errorbar(list(levels), means, reach, marker="o", elinewidth=0.7, label=method)
        axes.set(xlabel="Labels a class", xticks=list(levels))
        axes.set_title(str(dataset), parse_math=False)
    panels[0].set_ylabel(measure)
    handles, names = panels[0].get_legend_handles_labels()
    for text in figure.legend(handles, names, loc="outside right center").texts:
        text.set_parse_math(False)
    return figure


def _prepared(
    name: str, X: ArrayLike, truth: ArrayLike, scale: bool, counts: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The matrix that every method gets, and class codes. A bad dataset fails before any fit."""
    rows, classes = np.asarray(X), np.asarray(truth)
    if classes.shape != rows.shape[:1] or pd.isna(classes).any():
        raise InputError(f"the dataset {name!r} needs one true class for each row")
    draw_labels(classes, max(counts))
    return minmax_scale(rows) if scale else rows, np.unique_inverse(classes).inverse_indices


def _by_vote(clusters: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each cluster takes the commonest class of its labelled rows, and none if it has none."""
    index, given = np.unique_inverse(clusters).inverse_indices, y != UNLABELLED
    votes = np.zeros((index.max() + 1, y.max() + 2))
    np.add.at(votes, (index[given], y[given] + 1), 1)
    return votes.argmax(axis=1)[index] - 1


def _fingerprint(estimator: BaseEstimator) -> str:
    """It changes with the parameters, the methods' source, any `revision`, and our commit."""
    parts = [estimator, *estimator.get_params().values()]
    sources = []
    for kind in (type(part) for part in parts if isinstance(part, BaseEstimator)):
        for _, function in inspect.getmembers(kind, inspect.isfunction):
            with suppress(OSError):  # typed at a prompt that keeps no source
                sources.append(inspect.getsource(function))
    return joblib.hash((clone(estimator), sources, getattr(estimator, "revision", 1), commit()))
