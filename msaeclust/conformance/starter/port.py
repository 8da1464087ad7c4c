"""A port of MSAEClust in plain NumPy, with its steps left for you to fill in.

    python port.py KIT ANSWERS [CASE ...]      says which function to write next
    msaeclust conformance compare KIT ANSWERS  says where an answer first goes wrong
    msaeclust conformance judge KIT ANSWERS    scores the whole runs of `fit`

The page "Porting MSAEClust" specifies every function. `given` holds a case's inputs by name.
"""

import numpy as np
from kit_files import Steps, Values, main

# Algorithm 1


def forward(weights: Values, X: np.ndarray) -> Values:
    """The output of each of the five layers for the rows X, under the layer's name."""
    raise NotImplementedError


def loss_and_gradients(
    weights: Values, X: np.ndarray, classes: np.ndarray | None, given: Values
) -> tuple[float, Values]:
    """A batch's loss, and its gradient for each weight that the pass updates, by name.

    `classes` is None in the pass over all rows.
    """
    raise NotImplementedError


def learning_rate(batches_done: int, given: Values) -> float:
    """The rate for an optimiser's next batch."""
    raise NotImplementedError


def rmsprop(
    weight: np.ndarray, mean_square: np.ndarray, gradient: np.ndarray, rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """The next weight and the next mean square."""
    raise NotImplementedError


# Algorithm 2


def width_ranges(d: int, floor: bool = True) -> tuple[list[int], list[int]]:
    """[least, greatest] for the first layer, and for the bottleneck."""
    raise NotImplementedError


def scale(rows: np.ndarray, training_rows: np.ndarray) -> np.ndarray:
    """`rows` under the map that takes each column of the training rows to [0, 1]."""
    raise NotImplementedError


def juxtapose(members: list[Values], X: np.ndarray) -> np.ndarray:
    """The embedding of the scaled rows X. Each member is a network's weights."""
    raise NotImplementedError


def mean_softmax(members: list[Values], X: np.ndarray) -> np.ndarray:
    """The members' mean probability of each class, for the scaled rows X."""
    raise NotImplementedError


def nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The number of the centre nearest to each point."""
    raise NotImplementedError


def k_means(points: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The clusters and centres at which Lloyd's algorithm ends, from these centres."""
    raise NotImplementedError


def cluster_classes(clusters: np.ndarray, labels: np.ndarray, softmax: np.ndarray) -> np.ndarray:
    """The class of each cluster. The arguments have an entry for each training row."""
    raise NotImplementedError


def fit(given: Values, rng: np.random.Generator) -> Values:
    """One whole run, with widths, weights and orders from `rng`: `clusters` and `classes`.

    `train`, below, runs Algorithm 1 for you.
    """
    raise NotImplementedError


# The competitors, which are no part of the method


def constrained_pass(state: Values, order: np.ndarray, given: Values) -> Values:
    """The next `clusters` and `centres` and, if `state` has one, the next `metric`."""
    raise NotImplementedError


def itml_bounds(X: np.ndarray) -> tuple[float, float]:
    """`near` and `far`."""
    raise NotImplementedError


def itml_projection(state: Values, pair: int, given: Values) -> Values:
    """The next `matrix`, `duals` and `slacks`, after a projection for the pair with this number."""
    raise NotImplementedError


# The rest calls your functions, and names their results as the kit does.


def algorithm1(given: Values) -> Steps:
    weights = dict(given["weights"])
    sizes = {"all": given["batch_size"], "labelled": given["supervised_batch_size"]}
    batches_done = dict.fromkeys(sizes, 0)
    squares = {phase: {name: 0 * weights[name] for name in weights} for phase in sizes}
    for epoch in range(given["epochs"]):
        for phase, size in sizes.items():
            order, mean_square = given[f"order_{phase}"][epoch], squares[phase]
            for batch, start in enumerate(range(0, len(order), size), 1):
                rows = order[start : start + size]
                classes = given["labels"][rows] if phase == "labelled" else None
                loss, gradients = loss_and_gradients(weights, given["X"][rows], classes, given)
                rate = learning_rate(batches_done[phase], given)
                batches_done[phase] += 1
                arrays: Values = {"loss": loss, "rate": rate}
                for name, gradient in gradients.items():
                    updated = rmsprop(weights[name], mean_square[name], gradient, rate)
                    weights[name], mean_square[name] = updated
                    arrays[f"gradient/{name}"] = gradient
                    arrays[f"weight/{name}"], arrays[f"mean_square/{name}"] = updated
                yield f"epoch {epoch + 1}, {phase}, batch {batch}", arrays


def train(given: Values) -> Values:
    """The weights after Algorithm 1. `given` is like the inputs of its cases."""
    newest = {f"weight/{name}": weight for name, weight in given["weights"].items()}
    for _, arrays in algorithm1(given):
        newest |= arrays
    return {name: newest[f"weight/{name}"] for name in given["weights"]}


def widths(given: Values, floor: bool = False) -> Steps:
    first, bottleneck = zip(*(width_ranges(d, floor) for d in given["feature_counts"]), strict=True)
    yield "width ranges", {"first": first, "bottleneck": bottleneck}


def algorithm2(given: Values) -> Steps:
    yield from widths(given, floor=True)
    X = scale(given["X"], given["X"])
    yield "scale", {"X": X}
    embedding = juxtapose(given["members"], X)
    yield "juxtapose", {"embedding": embedding}
    yield "mean softmax", {"probabilities": mean_softmax(given["members"], X)}
    clusters, centres = k_means(embedding, embedding[given["start_rows"]])
    yield "k-means", {"clusters": clusters, "centres": centres}


def means(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.array([points[groups == group].mean(axis=0) for group in range(groups.max() + 1)])


def predict(given: Values) -> Steps:
    members, clusters, labels = given["members"], given["clusters"], given["labels"]
    X = scale(given["X"], given["X"])
    centres = means(juxtapose(members, X), clusters)
    named = cluster_classes(clusters, labels, mean_softmax(members, X))
    yield "clusters", {"centres": centres, "cluster_classes": named}
    yield "training rows", {"classes": np.where(labels < 0, named[clusters], labels)}

    X = scale(given["X_new"], given["X"])
    clusters = nearest(juxtapose(members, X), centres)
    classes = named[clusters]
    confidence = mean_softmax(members, X)[np.arange(len(X)), classes]
    yield "new rows", {"X": X, "clusters": clusters, "classes": classes, "confidence": confidence}


def passes(given: Values, **more: np.ndarray) -> Steps:
    state = {"clusters": given["labels"], "centres": means(given["X"], given["labels"])} | more
    yield "start", state
    for number, order in enumerate(given["orders"], 1):
        state = constrained_pass(state, order, given)
        yield f"pass {number}", state


def mpck_means(given: Values) -> Steps:
    return passes(given, metric=np.ones_like(given["X"][0]))


def itml(given: Values) -> Steps:
    X, (left, right) = given["X"], given["labels"][given["pairs"].T]
    near, far = itml_bounds(X)
    yield "bounds", {"near": near, "far": far}
    slacks = np.where(left == right, near, far)
    state = {"matrix": np.eye(X.shape[1], dtype=X.dtype), "duals": 0 * slacks, "slacks": slacks}
    for number, order in enumerate(given["orders"], 1):
        for projection, pair in enumerate(order, 1):
            state = itml_projection(state, pair, given)
            yield f"pass {number}, projection {projection}", state


KINDS: Values = {
    "algorithm1": algorithm1,
    "algorithm2": algorithm2,
    "widths": widths,
    "predict": predict,
    "seeded": passes,
    "pck": passes,
    "mpck": mpck_means,
    "itml": itml,
}

if __name__ == "__main__":
    main(KINDS, fit)
