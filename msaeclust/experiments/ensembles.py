"""MSAEClust's cells. A draw's number seeds its labelled rows, which all methods share, and it."""

from itertools import combinations

import numpy as np

from fewlabels.experiments import draw_labels
from fewlabels.experiments.cells import Json
from fewlabels.parameters import one_seed
from msaeclust.engine.workers import count_workers, train_members
from msaeclust.experiments.datasets import scaled_dataset
from msaeclust.experiments.measures import cka, picture, scores
from msaeclust.kmeans import best_kmeans
from msaeclust.member import Member, Settings, Shape
from msaeclust.multiresolution import bottleneck_edges, draw_members, juxtapose

PAPER_SIZE = 30
VARIANT_SIZE = 10  # for ablations and deviations


def ensemble(
    data: str,
    per_class: int,
    draws: list[int],
    sizes: list[int],
    clusterings: int,
    changes: dict[str, Json],
    pictured: bool,
) -> list[dict[str, Json]]:
    """MSAEClust. Each size is a prefix of the largest ensemble, and all draws train together.

    `changes` departs from the paper: the fields of `Settings`, and the options of `_members`.
    """
    X, truth = scaled_dataset(data)
    settings, options = _split(changes)
    labels = {draw: draw_labels(truth, per_class, draw) for draw in draws}
    members = [
        member
        for draw in draws
        for member in _members(X, labels[draw], max(sizes), settings, one_seed(draw), **options)
    ]
    trained = iter(train_members(X, members, settings, progress=False))
    k, rows = len(np.unique(truth)), []
    for draw in draws:
        weights = [next(trained).weights for _ in range(max(sizes))]
        stacked, edges = juxtapose(weights, X), bottleneck_edges(weights)
        for size in sizes:
            embedding = np.ascontiguousarray(stacked[:, : edges[size]])
            seeds = range(one_seed(draw), one_seed(draw) + clusterings)
            runs = [best_kmeans(embedding, k, seed, count_workers(None)).labels_ for seed in seeds]
            rows.append({"draw": draw, "size": size} | scores(truth, labels[draw], runs))
            if pictured and size == PAPER_SIZE:
                rows[-1] |= picture(embedding, truth, draw)
    return rows


def similarity(data: str, draw: int, changes: dict[str, Json]) -> dict[str, float]:
    """Section IV: how alike the embeddings of ten members are, at ten labels a class.

    The last loss is a fingerprint of the training, far finer than NMI.
    """
    X, truth = scaled_dataset(data)
    settings, options = _split(changes)
    labels = draw_labels(truth, 10, draw)
    members = _members(X, labels, VARIANT_SIZE, settings, one_seed(draw), **options)
    trained = train_members(X, members, settings, progress=False)
    embeddings = [juxtapose([member.weights], X) for member in trained]
    return {
        "cka": round(float(np.mean([cka(*pair) for pair in combinations(embeddings, 2)])), 5),
        "loss": round(float(np.mean([member.loss_labelled[-1] for member in trained])), 5),
    }


def _split(changes: dict[str, Json]) -> tuple[Settings, dict[str, bool]]:
    options = {name: on for name, on in changes.items() if not hasattr(Settings, name)}
    return Settings(**{name: changes[name] for name in changes.keys() - options}), options


def _members(
    X: np.ndarray,
    labels: np.ndarray,
    size: int,
    settings: Settings,
    seed: int,
    equal_widths: bool = False,
    full_first_layer: bool = False,
    bottleneck_floor: bool = True,
    one_order: bool = False,
) -> list[Member]:
    d = X.shape[1]
    middle = [(3 * d // 4, 3 * d // 8)] if equal_widths else None  # of the two ranges
    members = draw_members(d, labels, size, settings.epochs, seed, middle, bottleneck_floor)
    if full_first_layer:  # the width that [d/2, d] allows and [d/2, d) doesn't, in every member
        full = [(d, Shape.of(member.weights).bottleneck) for member in members]
        members = draw_members(d, labels, size, settings.epochs, seed, full)
    if one_order:  # as Keras 3 shuffles arrays on TensorFlow
        return [m._replace(orders=[next(iter(m.orders))] * settings.epochs) for m in members]
    return members
