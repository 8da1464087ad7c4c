"""The competitors' cases of the conformance kit: a few passes of each, in given orders."""

from collections.abc import Iterator

import numpy as np

from fewlabels.conformance import Case, Step
from msaeclust.competitors.bregman import Projections, project_pairs
from msaeclust.competitors.centres import initialise, update_centres
from msaeclust.competitors.constraints import Constraints, close_constraints
from msaeclust.competitors.itml import distance_bounds, sample_pairs
from msaeclust.competitors.mpckmeans import assign_mpck, refit_metric
from msaeclust.competitors.pckmeans import assign_pck

PASSES = 4
# With these, some constraints break, and a pass's order changes its outcome.
SEED = 0
WEIGHTS = {"seeded-kmeans": 0.0, "pck-means": 0.002, "mpck-means": 0.005}
GAMMA = 0.5


def competitor_cases() -> Iterator[Case]:
    rng = np.random.default_rng(SEED)
    X = rng.random((40, 4)) * [1, 0.6, 0.3, 0.1]  # unequal columns, for the metrics to undo
    labels = np.r_[np.arange(18) % 3, np.full(22, -1)]  # at odds with the rows' places
    constraints = close_constraints(labels)
    orders = [rng.permutation(len(constraints.rows)) for _ in range(PASSES)]
    for name, weight in WEIGHTS.items():
        inputs: dict[str, object] = {"X": X, "labels": labels, "weight": weight}
        inputs["orders"] = [constraints.rows[order] for order in orders]
        steps = _passes(X, constraints, weight, orders, name == "mpck-means", rng)
        yield Case(name, inputs, list(steps))
    yield _itml(X, labels, constraints.rows, rng)


def _passes(
    X: np.ndarray,
    constraints: Constraints,
    weight: float,
    orders: list[np.ndarray],
    with_metric: bool,
    rng: np.random.Generator,
) -> Iterator[Step]:
    k = len(constraints.sizes)
    centres, clusters = initialise(X, constraints, np.arange(k), k, rng)
    metric = np.ones(X.shape[1])
    yield Step("start", {"centres": centres})
    for number, order in enumerate(orders, 1):
        if with_metric:
            clusters, span = assign_mpck(X, centres, metric, clusters, constraints, weight, order)
        else:
            clusters = assign_pck(X, centres, clusters, constraints, weight, order)
        centres = update_centres(X, clusters, constraints, k)
        arrays = {"clusters": clusters, "centres": centres}
        if with_metric:
            arrays["metric"] = metric = refit_metric(
                X, clusters, centres, constraints, weight, span
            )
        yield Step(f"pass {number}", arrays)


def _itml(X: np.ndarray, labels: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> Case:
    pairs = rows[sample_pairs(len(rows), 20, rng)]
    similar = labels[pairs[:, 0]] == labels[pairs[:, 1]]
    near, far = distance_bounds(X, rng)  # of all pairs, with so few rows
    state = Projections(np.eye(X.shape[1]), np.zeros(len(pairs)), np.where(similar, near, far))
    differences, signs = X[pairs[:, 0]] - X[pairs[:, 1]], np.where(similar, 1.0, -1.0)
    orders = [rng.permutation(len(pairs)) for _ in range(2)]
    steps = [Step("bounds", {"near": near, "far": far})]
    for number, order in enumerate(orders, 1):
        for position in range(len(order)):
            state = project_pairs(state, differences, signs, GAMMA, order[position : position + 1])
            steps.append(Step(f"pass {number}, projection {position + 1}", state._asdict()))
    inputs = {"X": X, "labels": labels, "pairs": pairs, "gamma": GAMMA, "orders": orders}
    return Case("itml", inputs, steps)
