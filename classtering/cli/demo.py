"""Show the method at work: `classtering demo`, and the search behind each figure's script."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from classtering.drawing import draw_fit
from classtering.estimator import Classtering
from classtering.experiments.synthetic import gauss, ring
from fewlabels.experiments import draw_labels
from fewlabels.files import atomic_path

LABELS_PER_CLASS = 2


def narrate_fit(model: Classtering, X: np.ndarray, y: np.ndarray, truth: np.ndarray) -> None:
    """Fit `model`, and print S, F and the accuracy after each move that its search keeps."""
    for stage, fit in model.fit_stages(X, y):
        if stage.accepted:
            size, bound, right = fit.n_components_, fit.lower_bound_, _accuracy(fit, y, truth)
            print(f"{stage.move}: S = {size}, F = {bound:.1f}, {right:.1%} right")


def run_demo(picture: Path, seed: int) -> None:
    """Fit Ring and Gauss, print what was found, and save a picture of classes and components."""
    figure = Figure(figsize=(10, 5.4), layout="constrained")
    for axes, name, generate in zip(
        figure.subplots(1, 2), ("Ring", "Gauss"), (ring, gauss), strict=True
    ):
        X, truth = generate(seed=seed)
        y = draw_labels(truth, LABELS_PER_CLASS, seed)
        model = Classtering(random_state=seed).fit(X, y)
        print(
            f"{name}: {len(X)} rows, {np.sum(y >= 0)} labelled. {model.n_components_} clusters, "
            f"{model.unreached_.sum()} of them reached by no label. "
            f"Accuracy on the unlabelled rows: {_accuracy(model, y, truth):.1%}."
        )
        draw_fit(axes, model, X, y)
        axes.set(title=f"{name}: {model.n_components_} clusters", xticks=[], yticks=[])
        axes.set_aspect("equal", adjustable="datalim")
    figure.supxlabel(
        "Colour: predicted class.   Star: labelled row.   Ellipse: cluster.   "
        "Grey and dashed: no label reaches it, so it may be a new class.",
        fontsize="medium",
    )
    with atomic_path(picture) as scratch:
        figure.savefig(scratch, dpi=130)
    print(f"Saved the picture to {picture}")


def _accuracy(model: Classtering, y: np.ndarray, truth: np.ndarray) -> float:
    return float(np.mean((model.transduction_ == truth)[y < 0]))
