"""MSAEClust's cells. A draw's number seeds its labelled rows, which all methods share, and it."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from fewlabels.cores import count_workers
from fewlabels.experiments import draw_labels
from fewlabels.experiments.cells import Json
from fewlabels.parameters import one_seed
from msaeclust.engine.workers import train_members
from msaeclust.experiments.datasets import scaled_dataset
from msaeclust.experiments.measures import cka, picture, scores
from msaeclust.kmeans import best_kmeans
from msaeclust.member import Engine, Member, Settings, Trained
from msaeclust.multiresolution import (
    Ensemble,
    bottleneck_edges,
    draw_widths,
    juxtapose,
    member_streams,
    multiresolution_strategy,
)

PAPER_SIZE = 30
VARIANT_SIZE = 10  # for ablations and deviations
ON_WORKERS = partial(train_members, progress=False)


def ensemble(
    data: str,
    per_class: int,
    draws: list[int],
    sizes: list[int],
    clusterings: int,
    changes: dict[str, Json],
    pictured: bool,
    engine: Engine = ON_WORKERS,
) -> list[dict[str, Json]]:
    """MSAEClust. Each size is a prefix of the largest ensemble.

    `changes` departs from the paper: the fields of `Settings`, and the options of `_train`.
    """
    X, truth = scaled_dataset(data)
    settings, options = split_changes(changes)
    k, rows = len(np.unique(truth)), []
    for draw in draws:
        labels = draw_labels(truth, per_class, draw)
        stacked, members = _train(
            X, labels, max(sizes), settings, one_seed(draw), engine, **options
        )
        edges = bottleneck_edges([member.network.weights for member in members])
        for size in sizes:
            embedding = np.ascontiguousarray(stacked[:, : edges[size]])
            seeds = range(one_seed(draw), one_seed(draw) + clusterings)
            runs = [best_kmeans(embedding, k, seed, count_workers(None)).labels_ for seed in seeds]
            rows.append({"draw": draw, "size": size} | scores(truth, labels, runs))
            if pictured and size == PAPER_SIZE:
                rows[-1] |= picture(embedding, truth, draw)
    return rows


def similarity(
    data: str, draw: int, changes: dict[str, Json], engine: Engine = ON_WORKERS
) -> dict[str, float]:
    """Section IV: how alike the embeddings of ten members are, at ten labels a class.

    The last loss is a fingerprint of the training, far finer than NMI.
    """
    X, truth = scaled_dataset(data)
    settings, options = split_changes(changes)
    labels = draw_labels(truth, 10, draw)
    trained = _train(X, labels, VARIANT_SIZE, settings, one_seed(draw), engine, **options).members
    embeddings = [juxtapose([member.network], X) for member in trained]
    return {
        "cka": round(float(np.mean([cka(*pair) for pair in combinations(embeddings, 2)])), 5),
        "loss": round(float(np.mean([member.loss_labelled[-1] for member in trained])), 5),
    }


def split_changes(changes: dict[str, Json]) -> tuple[Settings, dict[str, bool]]:
    options = {name: on for name, on in changes.items() if not hasattr(Settings, name)}
    return Settings(**{name: changes[name] for name in changes.keys() - options}), options


def _train(
    X: np.ndarray,
    labels: np.ndarray,
    size: int,
    settings: Settings,
    seed: int,
    engine: Engine,
    equal_widths: bool = False,
    full_first_layer: bool = False,
    bottleneck_floor: bool = True,
    one_order: bool = False,
) -> Ensemble:
    """Algorithm 2, with the ablations' changes."""
    d = X.shape[1]
    widths = [(3 * d // 4, 3 * d // 8)] if equal_widths else None  # the middle of the two ranges
    if full_first_layer:  # the width that [d/2, d] allows and [d/2, d) doesn't, in every member
        streams = member_streams(seed, size)
        widths = [(d, draw_widths(d, rng, bottleneck_floor).bottleneck) for rng in streams]

    def reordering(X: np.ndarray, members: Sequence[Member], settings: Settings) -> list[Trained]:
        if one_order:  # as Keras 3 shuffles arrays on TensorFlow
            members = [m._replace(orders=[next(iter(m.orders))] * settings.epochs) for m in members]
        return engine(X, members, settings)

    return multiresolution_strategy(
        X,
        labels,
        size,
        seed,
        settings,
        widths=widths,
        bottleneck_floor=bottleneck_floor,
        engine=reordering,
    )
