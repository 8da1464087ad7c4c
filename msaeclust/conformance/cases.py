"""`msaeclust conformance`: the cases of Algorithms 1 and 2, and of the competitors."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np
from sklearn.cluster import KMeans

from fewlabels.conformance import Case, Step, conformance_command
from fewlabels.experiments import draw_labels
from msaeclust.conformance.competitors import competitor_cases
from msaeclust.estimator.partition import mean_softmax
from msaeclust.layers import Architecture, Network, Widths
from msaeclust.member import Member, Settings, ShuffledOrders, Trained, initial_weights
from msaeclust.multiresolution import (
    juxtapose,
    multiresolution_strategy,
    unit_scale,
    width_ranges,
)

N_ROWS, N_FEATURES, N_CLASSES = 37, 13, 3  # both passes end in a short batch
TRAINING = {
    "algorithm1-paper": Settings(epochs=3),
    "algorithm1-variant": Settings(3, decay=0.05, classification_weight=0.5, reconstruction="mean"),
}


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    truth = np.arange(N_ROWS) % N_CLASSES
    centres = rng.normal(0, 0.5, (N_CLASSES, N_FEATURES))
    raw = (10 * (centres[truth] + rng.normal(size=(N_ROWS, N_FEATURES)))).round(2)
    labels = draw_labels(truth, 4, 0)
    X = unit_scale(raw, raw.min(axis=0), raw.max(axis=0))
    for name, settings in TRAINING.items():
        yield _algorithm_1(name, X, labels, settings, rng)
    yield _algorithm_2(np.column_stack([raw, np.full(N_ROWS, 7.0)]), labels)
    yield from competitor_cases()


def _algorithm_1(
    name: str, X: np.ndarray, labels: np.ndarray, settings: Settings, rng: np.random.Generator
) -> Case:
    from msaeclust.conformance.tracing import trace_training

    architecture = Architecture(N_FEATURES, Widths([9, 5]), N_CLASSES)
    orders = ShuffledOrders(labels, settings.epochs, int(rng.integers(2**63)))
    member = Member(architecture, initial_weights(architecture, rng), labels, orders)
    order_all, order_labelled = zip(*member.orders, strict=True)
    inputs = {key: value for key, value in asdict(settings).items() if key != "epsilon_in_root"}
    inputs |= {"X": X, "labels": labels, "weights": member.network().named_weights()}
    inputs |= {"order_all": order_all, "order_labelled": order_labelled}
    return Case(name, inputs, list(trace_training(X, member, settings)), float32_tolerance=2e-5)


def _algorithm_2(raw: np.ndarray, labels: np.ndarray) -> Case:
    feature_counts = [1, 2, 4, 5, 11, 12, 13, 16, 57]
    ranges = np.array([[(r[0], r[-1]) for r in width_ranges(d)] for d in feature_counts])
    X = unit_scale(raw, raw.min(axis=0), raw.max(axis=0))
    members = multiresolution_strategy(X, labels, 3, seed=0, engine=_perturb).members
    ensemble = [member.network for member in members]
    embedding = juxtapose(ensemble, X, np.float64)
    kmeans = KMeans(N_CLASSES, init=embedding[:N_CLASSES], tol=0, random_state=0).fit(embedding)
    steps = [
        Step("width ranges", {"first": ranges[:, 0], "bottleneck": ranges[:, 1]}),
        Step("scale", {"X": X}),
        Step("juxtapose", {"embedding": embedding}),
        Step("mean softmax", {"probabilities": mean_softmax(ensemble, embedding)}),
        Step("k-means", {"clusters": kmeans.labels_, "centres": kmeans.cluster_centers_}),
    ]
    named = [network.named_weights() for network in ensemble]
    inputs = {"feature_counts": feature_counts, "X": raw, "members": named}
    return Case("algorithm2", inputs | {"start_rows": list(range(N_CLASSES))}, steps)


def _perturb(X: np.ndarray, members: Sequence[Member], settings: Settings) -> list[Trained]:
    """A stand-in for training, which leaves no bias at zero."""
    rng, no_losses = np.random.default_rng(1), np.empty(0)
    networks = (
        Network(member.architecture, [w + rng.normal(0, 0.1, w.shape) for w in member.weights])
        for member in members
    )
    return [Trained(network, no_losses, no_losses) for network in networks]


command = conformance_command(cases)
