"""Algorithm 1 for a stack of members at once, each pass one XLA loop: engine="compiled".

The model, losses, update, weights and orders are those of `training`, and so are the steps.
Every array has a member axis, M below, and members never mix.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import keras
import numpy as np
from keras import ops

from msaeclust.engine.backend import compile_with_xla, take_rows, value_and_gradient
from msaeclust.engine.padding import cut, pad
from msaeclust.layers import Architecture
from msaeclust.member import Member, Settings, Trained
from msaeclust.rmsprop import decayed_rate, rmsprop_step
from msaeclust.ssae import Outputs, Tensor, autoencoder_of, build_ssae, row_losses

type State = tuple[list[Tensor], list[Tensor], Tensor]  # weights, mean squares, members' losses


def train_stack(
    X: np.ndarray,
    members: Sequence[Member],
    architecture: Architecture,
    settings: Settings,
    on_epoch: Callable[[], None] = lambda: None,
) -> list[Trained]:
    """Train members that have equally many labelled rows, each padded to `architecture`."""
    padded = zip(*(pad(member.network(), architecture) for member in members), strict=True)
    weights = [ops.convert_to_tensor(np.stack(arrays), "float32") for arrays in padded]
    rows = ops.convert_to_tensor(X, "float32")
    labels = np.stack([member.labels for member in members])
    n = 2 * sum(layer.part != "classifier" for layer in architecture.layers())  # Theta_1, Theta_2
    on_all = Phase(architecture, settings, weights[:n], settings.batch_size)
    on_labelled = Phase(architecture, settings, weights, settings.supervised_batch_size)

    for orders in zip(*(member.orders for member in members), strict=True):  # line 4
        everyone, labelled = (np.stack(order) for order in zip(*orders, strict=True))
        weights[:n] = on_all.descend(weights[:n], rows, everyone)  # lines 5-6
        if labelled.size:  # lines 7-8
            classes = np.take_along_axis(labels, labelled, axis=1)
            weights = on_labelled.descend(weights, rows, labelled, classes)
        on_epoch()

    arrays = [ops.convert_to_numpy(weight) for weight in weights]
    return [
        Trained(
            cut([array[m] for array in arrays], member.architecture),
            np.array([losses[m] for losses in on_all.history], dtype=float),
            np.array([losses[m] for losses in on_labelled.history], dtype=float),
        )
        for m, member in enumerate(members)
    ]


class Phase:
    """One of the two passes of an epoch, with its optimiser's state."""

    def __init__(
        self, architecture: Architecture, settings: Settings, weights: list[Tensor], batch_size: int
    ) -> None:
        self.architecture, self.settings, self.batch_size = architecture, settings, batch_size
        self.mean_squares = [ops.convert_to_tensor(np.zeros(w.shape, "float32")) for w in weights]
        self.batches_done = 0
        self.history: list[np.ndarray] = []

    def descend(
        self, weights: list[Tensor], X: Tensor, order: np.ndarray, classes: np.ndarray | None = None
    ) -> list[Tensor]:
        """One pass over the rows `order` (M x n) of X, whose classes are given when labelled."""
        n_members, n_rows = order.shape
        size = min(self.batch_size, n_rows)
        batches = [_in_batches(values, size) for values in (order, classes) if values is not None]
        rates = [self.settings.learning_rate, self.settings.decay]
        numbers = np.array([*rates, self.settings.classification_weight], dtype=np.float32)
        arguments = (weights, self.mean_squares, np.int32(self.batches_done), X, batches, numbers)
        # The three numbers are inputs, so that a search over them compiles once.
        rules = Settings(
            reconstruction=self.settings.reconstruction,
            epsilon_in_root=self.settings.epsilon_in_root,
        )
        program = compiled_pass(
            self.architecture, rules, classes is not None, n_rows, size, n_members, len(X)
        )
        weights, self.mean_squares, loss = program(*arguments)
        self.batches_done += len(batches[0])
        self.history.append(ops.convert_to_numpy(loss))
        return list(weights)


def _in_batches(values: np.ndarray, size: int) -> np.ndarray:
    """M x n values as batches x M x size. Zeros fill the last batch, and count for nothing."""
    n_members, n = values.shape
    filled = np.zeros((n_members, n + -n % size), dtype=np.int32)
    filled[:, :n] = values
    return np.ascontiguousarray(filled.reshape(n_members, -1, size).swapaxes(0, 1))


@lru_cache(maxsize=128)
def compiled_pass(
    architecture: Architecture,
    rules: Settings,
    labelled: bool,
    n_rows: int,
    size: int,
    *other_sizes: int,
) -> Callable[..., State]:
    """One pass over `n_rows` in batches of `size`. Each set of sizes has its own program."""
    ssae = build_ssae(architecture)
    model = ssae if labelled else autoencoder_of(ssae)

    def forward(weights: list[Tensor], rows: Tensor) -> Outputs:
        return model.stateless_call(weights, [], rows)[0]

    def one_pass(
        weights: list[Tensor],
        squares: list[Tensor],
        done: Tensor,
        X: Tensor,
        batches: list[Tensor],
        numbers: Tensor,
    ) -> State:
        rate, decay, weight = ops.unstack(numbers)
        settings = replace(rules, learning_rate=rate, decay=decay, classification_weight=weight)

        def one_batch(index: Tensor, state: State) -> State:
            weights, squares, total = state
            rows = take_rows(X, batches[0][index])
            classes = batches[1][index] if labelled else None
            real = ops.cast(index * size + ops.arange(size) < n_rows, "float32")
            shares = real / ops.sum(real)  # the last batch is short

            def batch_losses(weights: list[Tensor]) -> Tensor:
                outputs = _map_members(forward, weights, rows)
                return ops.sum(shares * row_losses(rows, outputs, classes, settings), axis=-1)

            losses, gradients = value_and_gradient(batch_losses, weights)
            rate = decayed_rate(settings, ops.cast(done + index, "float32"))
            rate = _after(gradients[0], rate)
            steps = [
                rmsprop_step(weight, square, gradient, rate, settings)
                for weight, square, gradient in zip(weights, squares, gradients, strict=True)
            ]
            return [s[0] for s in steps], [s[1] for s in steps], total + losses * ops.sum(real)

        start = (list(weights), list(squares), ops.zeros(weights[0].shape[:1], "float32"))
        weights, squares, total = ops.fori_loop(0, batches[0].shape[0], one_batch, start)
        return weights, squares, total / n_rows

    return compile_with_xla(one_pass)


def _after(last_gradient: Tensor, rate: Tensor) -> Tensor:
    """The same rate, which is positive, but ready only when the last gradient is.

    No update can then run while the old weights are needed, so XLA updates in place and saves a
    twentieth of a step. Its own optimisation barrier doesn't have that effect on a CPU.
    """
    return ops.where(ops.isnan(last_gradient[0, 0, 0]), ops.abs(rate), rate)


def _map_members(
    forward: Callable[[list[Tensor], Tensor], Outputs], weights: list[Tensor], rows: Tensor
) -> Outputs:
    """`forward` of each member's weights and rows."""
    if rows.shape[0] > 1:
        return ops.vectorized_map(lambda own: forward(*own), (weights, rows))
    # TensorFlow would broadcast a lone member, and give it sparse gradients.
    outputs = forward([ops.squeeze(weight, 0) for weight in weights], ops.squeeze(rows, 0))
    return keras.tree.map_structure(lambda tensor: ops.expand_dims(tensor, 0), outputs)
