"""The inputs of MSAEClust's cases. tests/porting checks that they make every branch matter."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from fewlabels.conformance import Inputs
from fewlabels.experiments import draw_labels
from fewlabels.labels import UNLABELLED
from msaeclust.layers import Architecture, Network, Widths
from msaeclust.member import Member, Settings, ShuffledOrders, Trained, initial_weights
from msaeclust.multiresolution import multiresolution_strategy, unit_scale

N_ROWS, N_FEATURES, N_CLASSES = 37, 13, 3  # both passes end in a short batch
FEATURE_COUNTS = [1, 2, 4, 5, 11, 12, 13, 16, 57]
VARIANT = Settings(3, decay=0.05, classification_weight=0.5, reconstruction="mean")


def all_inputs() -> dict[str, Inputs]:
    rng = np.random.default_rng(0)
    truth = np.arange(N_ROWS) % N_CLASSES
    centres = rng.normal(0, 0.5, (N_CLASSES, N_FEATURES))
    raw = (10 * (centres[truth] + rng.normal(size=(N_ROWS, N_FEATURES)))).round(2)
    labels = draw_labels(truth, 4, 0)
    X = unit_scale(raw, raw.min(axis=0), raw.max(axis=0))
    # While the biases are 0, a row of zeros meets each ReLU at its corner.
    corners = np.where(truth[:, None] == 0, 0, X)
    raw = np.column_stack([raw, np.full(N_ROWS, 7.0)])
    ensemble = {"X": raw, "members": _members(raw, labels)}
    return {
        "algorithm1-paper": _training(X, labels, Settings(3), rng),
        "algorithm1-variant": _training(X, labels, VARIANT, rng),
        "algorithm1-unlabelled": _training(corners, np.full(N_ROWS, UNLABELLED), Settings(2), rng),
        "algorithm1-confident": _training(X, labels, Settings(1), rng, confidence=64),
        "algorithm2": ensemble | {"feature_counts": FEATURE_COUNTS, "start_rows": [0, 1, 2]},
        "widths": {"feature_counts": FEATURE_COUNTS},
        "predict": ensemble | _votes() | {"X_new": rng.normal(0, 20, (9, raw.shape[1])).round(2)},
    }


def _training(
    X: np.ndarray,
    labels: np.ndarray,
    settings: Settings,
    rng: np.random.Generator,
    confidence: int = 1,
) -> Inputs:
    """`confidence` multiplies the classifier's kernel."""
    architecture = Architecture(N_FEATURES, Widths([9, 5]), max(labels.max() + 1, 1))
    orders = ShuffledOrders(labels, settings.epochs, int(rng.integers(2**63)))
    weights = Network(architecture, initial_weights(architecture, rng)).named_weights()
    weights["classifier_kernel"] *= confidence
    order_all, order_labelled = zip(*orders, strict=True)
    inputs = {key: value for key, value in asdict(settings).items() if key != "epsilon_in_root"}
    inputs |= {"X": X, "labels": labels, "weights": weights}
    return inputs | {"order_all": order_all, "order_labelled": order_labelled}


def _members(raw: np.ndarray, labels: np.ndarray) -> list[dict[str, np.ndarray]]:
    trained = multiresolution_strategy(raw, labels, 3, seed=0, engine=_perturb).members
    return [member.network.named_weights() for member in trained]


def _perturb(X: np.ndarray, members: Sequence[Member], settings: Settings) -> list[Trained]:
    """A stand-in for training, which leaves no bias at zero."""
    rng, no_losses = np.random.default_rng(1), np.empty(0)
    networks = (
        Network(member.architecture, [w + rng.normal(0, 0.1, w.shape) for w in member.weights])
        for member in members
    )
    return [Trained(network, no_losses, no_losses) for network in networks]


def _votes() -> dict[str, object]:
    """Seven clusters. Three have a majority, three a tie, and the last has no label."""
    ballots = [[0, 0, 1], [1, 1, 2], [2, 2, 0], [0, 1], [0, 2], [1, 2], []]
    clusters, labels = np.arange(N_ROWS) % len(ballots), np.full(N_ROWS, UNLABELLED)
    for cluster, votes in enumerate(ballots):
        labels[np.flatnonzero(clusters == cluster)[: len(votes)]] = votes
    return {"clusters": clusters, "labels": labels}
