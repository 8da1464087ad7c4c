"""Our own answer to each case of Algorithms 1 and 2, from the case's inputs alone."""

from collections.abc import Iterator, Mapping
from dataclasses import fields

import numpy as np
from sklearn.cluster import KMeans

from fewlabels.conformance import Inputs, Step
from fewlabels.labels import UNLABELLED
from msaeclust.estimator.partition import Prototypes, mean_softmax, name_clusters
from msaeclust.layers import Network
from msaeclust.member import Member, Settings
from msaeclust.multiresolution import juxtapose, unit_scale, width_ranges


def answer(name: str, inputs: Inputs) -> Iterator[Step]:
    """The steps of the case with this name, whose first word is its kind."""
    return KINDS[name.partition("-")[0]](inputs)


def training_in(inputs: Inputs) -> tuple[np.ndarray, Member, Settings]:
    """What Algorithm 1 takes."""
    settings = Settings(**{f.name: inputs[f.name] for f in fields(Settings) if f.name in inputs})
    passes = (np.asarray(inputs[key], int) for key in ("order_all", "order_labelled"))
    orders = list(zip(*passes, strict=True))
    member = Member(*_network(inputs["weights"]), np.asarray(inputs["labels"]), orders)
    return np.asarray(inputs["X"]), member, settings


def _network(weights: Mapping[str, np.ndarray]) -> Network:
    return Network.of([np.asarray(array) for array in weights.values()], "relu")


def _scaled(rows: np.ndarray, inputs: Inputs) -> np.ndarray:
    return unit_scale(np.asarray(rows), np.min(inputs["X"], axis=0), np.max(inputs["X"], axis=0))


def _algorithm_1(inputs: Inputs) -> Iterator[Step]:
    from msaeclust.conformance.tracing import trace_training  # loads Keras

    return trace_training(*training_in(inputs))


def _widths(inputs: Inputs, floor: bool = False) -> Iterator[Step]:
    counts = inputs["feature_counts"]
    ranges = np.array([[(r[0], r[-1]) for r in width_ranges(d, floor)] for d in counts])
    yield Step("width ranges", {"first": ranges[:, 0], "bottleneck": ranges[:, 1]})


def _algorithm_2(inputs: Inputs) -> Iterator[Step]:
    yield from _widths(inputs, floor=True)
    X, ensemble = _scaled(inputs["X"], inputs), list(map(_network, inputs["members"]))
    yield Step("scale", {"X": X})
    embedding = juxtapose(ensemble, X, np.float64)
    yield Step("juxtapose", {"embedding": embedding})
    yield Step("mean softmax", {"probabilities": mean_softmax(ensemble, embedding)})
    start = embedding[inputs["start_rows"]]
    kmeans = KMeans(len(start), init=start, tol=0, random_state=0).fit(embedding)
    yield Step("k-means", {"clusters": kmeans.labels_, "centres": kmeans.cluster_centers_})


def _predict(inputs: Inputs) -> Iterator[Step]:
    ensemble = list(map(_network, inputs["members"]))
    clusters, labels = np.asarray(inputs["clusters"]), np.asarray(inputs["labels"])
    embedding = juxtapose(ensemble, _scaled(inputs["X"], inputs), np.float64)
    numbers = np.unique(clusters)
    centres = np.array([embedding[clusters == number].mean(axis=0) for number in numbers])
    named, _ = name_clusters(clusters, len(numbers), labels, mean_softmax(ensemble, embedding))
    yield Step("clusters", {"centres": centres, "cluster_classes": named})
    yield Step(
        "training rows", {"classes": np.where(labels == UNLABELLED, named[clusters], labels)}
    )

    X = _scaled(inputs["X_new"], inputs)
    embedding = juxtapose(ensemble, X, np.float64)
    clusters = Prototypes(centres, numbers).nearest(embedding)
    confidence = mean_softmax(ensemble, embedding)[np.arange(len(X)), named[clusters]]
    arrays = {"X": X, "clusters": clusters, "classes": named[clusters], "confidence": confidence}
    yield Step("new rows", arrays)


KINDS = {
    "algorithm1": _algorithm_1,
    "algorithm2": _algorithm_2,
    "widths": _widths,
    "predict": _predict,
}
