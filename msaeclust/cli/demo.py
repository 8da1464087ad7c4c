"""`msaeclust demo`: the paper's settings on scikit-learn's handwritten digits."""

from pathlib import Path

from matplotlib.figure import Figure
from sklearn.datasets import load_digits

from fewlabels.experiments import draw_labels
from fewlabels.files import atomic_path
from fewlabels.labels import UNLABELLED
from msaeclust.drawing import by_class, draw_classes
from msaeclust.estimator.clusterer import MSAEClust
from msaeclust.experiments.measures import nmi, project
from msaeclust.kmeans import best_kmeans
from msaeclust.multiresolution import unit_scale

LABELS_A_CLASS = 10


def run_demo(picture: Path, seed: int) -> None:
    """Print the NMI of MSAEClust and of k-means, and save a picture of the embedding."""
    X, truth = load_digits(return_X_y=True)
    y = draw_labels(truth, LABELS_A_CLASS, seed)
    given = y != UNLABELLED
    print(f"{len(X):,} digits, {given.sum()} of them labelled. Training 30 autoencoders.")
    model = MSAEClust(random_state=seed).fit(X, y)
    plain = best_kmeans(unit_scale(X, model.data_min_, model.data_max_), len(model.classes_), seed)
    print(f"NMI of MSAEClust: {nmi(truth, model.labels_):.3f}")
    print(f"NMI of k-means:   {nmi(truth, plain.labels_):.3f}")

    points = project(model.embedding_, seed)
    figure = Figure(figsize=(11, 5.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    figure.suptitle(f"The {model.embedding_.shape[1]} columns of the embedding, by PCA and t-SNE")
    draw_classes(left, by_class(points, truth), "True digits; labelled rows are ringed", 12)
    left.legend(markerscale=2, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    left.scatter(*points[given].T, s=40, facecolors="none", edgecolors="black", linewidths=0.7)
    draw_classes(
        right, by_class(points, model.labels_), "The clusters, in colours of their own", 12
    )
    with atomic_path(picture) as scratch:
        figure.savefig(scratch, dpi=120)
    print(f"The picture is in {picture}")
