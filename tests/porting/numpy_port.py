"""What MSAEClust's starter port leaves to fill in. It shares no code with the package."""

from itertools import combinations
from math import ceil

import numpy as np
from port import means, train


def forward(weights, X):
    def affine(layer, below):
        return below @ weights[f"{layer}_kernel"] + weights[f"{layer}_bias"]

    out = {"input": X}
    out["encoder"] = np.maximum(affine("encoder", X), 0)
    out["bottleneck"] = np.maximum(affine("bottleneck", out["encoder"]), 0)
    out["decoder"] = np.maximum(affine("decoder", out["bottleneck"]), 0)
    out["reconstruction"] = 1 / (1 + np.exp(-affine("reconstruction", out["decoder"])))
    logits = affine("classifier", out["bottleneck"])
    logits = logits - logits.max(axis=1, keepdims=True)
    out["log_p"] = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
    out["classifier"] = np.exp(out["log_p"])
    return out


def loss_and_gradients(weights, X, classes, given):
    out, gradients, count = forward(weights, X), {}, len(X)
    error_weight = (1 if given["reconstruction"] == "sum" else 1 / X.shape[1]) / count

    def back(layer, below, delta):
        """Take the slope before this layer's activation to the slope of its input."""
        gradients[f"{layer}_kernel"] = out[below].T @ delta
        gradients[f"{layer}_bias"] = delta.sum(axis=0)
        return delta @ weights[f"{layer}_kernel"].T

    def relu_slope(layer, below):
        return out[layer] > 0

    r = out["reconstruction"]
    loss = error_weight * ((X - r) ** 2).sum()
    slope = back("reconstruction", "decoder", error_weight * 2 * (r - X) * r * (1 - r))
    slope = back("decoder", "bottleneck", slope * relu_slope("decoder", "bottleneck"))
    if classes is not None:
        p, class_weight = out["classifier"], given["classification_weight"] / count
        one_hot = np.eye(p.shape[1], dtype=p.dtype)[classes]
        loss -= class_weight * (one_hot * out["log_p"]).sum()
        slope += back("classifier", "bottleneck", class_weight * (p - one_hot))
    slope = back("bottleneck", "encoder", slope * relu_slope("bottleneck", "encoder"))
    back("encoder", "input", slope * relu_slope("encoder", "input"))
    return loss, gradients


def learning_rate(batches_done, given):
    return given["learning_rate"] / (1 + given["decay"] * batches_done)


def rmsprop(weight, mean_square, gradient, rate):
    mean_square = 0.9 * mean_square + 0.1 * gradient**2
    return weight - rate * gradient / (np.sqrt(mean_square) + 1e-8), mean_square


def width_ranges(d, floor=True):
    if floor and d < 12:
        return [max(ceil(d / 2), 3), max(d - 1, 3)], [3, 3]
    return [[ceil(top / 2), max(ceil(top) - 1, ceil(top / 2))] for top in (d, d / 2)]


def scale(rows, training_rows):
    span = np.ptp(training_rows, axis=0)
    return (rows - training_rows.min(axis=0)) / np.where(span > 0, span, np.inf)


def juxtapose(members, X):
    return np.hstack([forward(member, X)["bottleneck"] for member in members])


def mean_softmax(members, X):
    return np.mean([forward(member, X)["classifier"] for member in members], axis=0)


def nearest(points, centres):
    return ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)


def k_means(points, centres):
    clusters = None
    while not np.array_equal(clusters, clusters := nearest(points, centres)):
        centres = means(points, clusters)
    return clusters, centres


def cluster_classes(clusters, labels, softmax):
    def winner(rows):
        votes = [(labels[rows] == c).sum() for c in range(softmax.shape[1])]
        return max(range(len(votes)), key=lambda c: (votes[c], softmax[rows, c].sum()))

    return np.array([winner(clusters == cluster) for cluster in range(clusters.max() + 1)])


def fit(given, rng):
    X, labels, k = scale(given["X"], given["X"]), given["labels"], given["n_classes"]
    (n, d), members = X.shape, []
    for _ in range(given["ensemble_size"]):
        h, b = (rng.integers(low, high + 1) for low, high in width_ranges(d))
        shapes = {"encoder": (d, h), "bottleneck": (h, b), "decoder": (b, h)}
        weights = {}
        for layer, shape in (shapes | {"reconstruction": (h, d), "classifier": (b, k)}).items():
            weights[f"{layer}_kernel"] = rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape))
            weights[f"{layer}_bias"] = np.zeros(shape[1])
        rows = {"order_all": np.arange(n), "order_labelled": np.flatnonzero(labels >= 0)}
        orders = {key: [rng.permutation(rows[key]) for _ in range(given["epochs"])] for key in rows}
        members.append(train(given | orders | {"X": X, "weights": weights}))
    points = juxtapose(members, X)
    ends = [k_means(points, rng.choice(points, k, replace=False)) for _ in range(10)]
    clusters, _ = min(ends, key=lambda end: ((points - end[1][end[0]]) ** 2).sum())
    named = cluster_classes(clusters, labels, mean_softmax(members, X))
    return {"clusters": clusters, "classes": np.where(labels < 0, named[clusters], labels)}


def constrained_pass(state, order, given):
    X, labels, w, learns = given["X"], given["labels"], given["weight"], "metric" in state
    metric, labelled = state.get("metric", np.ones_like(X[0])), np.flatnonzero(labels >= 0)
    span = max(((u - v) ** 2 for u, v in combinations(X, 2)), key=metric.dot)
    costs = (X[:, None] - state["centres"]) ** 2 @ metric * (1 if learns else 0.5)
    clusters = np.where(labels < 0, costs.argmin(axis=1), state["clusters"])

    def broken(i, cluster, j):
        return (labels[i] == labels[j]) != (cluster == clusters[j])

    def scatter(i, j):
        """What a broken pair adds to each column."""
        squares = (X[i] - X[j]) ** 2
        return squares if labels[i] == labels[j] else span - squares

    for i in order:
        for c in range(costs.shape[1]):
            for j in labelled:
                if j != i and broken(i, c, j):
                    costs[i, c] += w * (scatter(i, j) @ metric if learns else 1)
        clusters[i] = costs[i].argmin()
    state = {"clusters": clusters, "centres": means(X, clusters)}
    if learns:
        total = ((X - state["centres"][clusters]) ** 2).sum(axis=0)
        for i, j in combinations(labelled, 2):
            if broken(i, clusters[i], j):
                total += w * scatter(i, j)
        state["metric"] = len(X) / total
    return state


def itml_bounds(X):
    squares = [((u - v) ** 2).sum() for u, v in combinations(X, 2)]
    return np.percentile(squares, [5, 95]).astype(X.dtype)


def itml_projection(state, pair, given):
    (i, j), gamma = given["pairs"][pair], given["gamma"]
    A, duals, slacks = state["matrix"], state["duals"].copy(), state["slacks"].copy()
    v, xi = given["X"][i] - given["X"][j], slacks[pair]
    delta, p = 1 if given["labels"][i] == given["labels"][j] else -1, v @ A @ v
    alpha = min(duals[pair], delta * gamma / (gamma + 1) * (1 / p - 1 / xi))
    A = A + delta * alpha / (1 - delta * alpha * p) * np.outer(A @ v, A @ v)
    slacks[pair] = gamma * xi / (gamma + delta * alpha * xi)
    duals[pair] -= alpha
    return {"matrix": A, "duals": duals, "slacks": slacks}
