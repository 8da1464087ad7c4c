"""Algorithm 1 for a stack of members at once, as one XLA program: engine="compiled".

The layers, losses, update, weights and orders are those of `training`, and so are the steps.
Every array has a member axis, M below, and members never mix.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import batched
from typing import NamedTuple

import keras
import numpy as np
from keras import ops

from msaeclust.engine.backend import compile_with_xla, take_rows, value_and_gradient
from msaeclust.engine.padding import cut, pad
from msaeclust.engine.stacks import step_seconds
from msaeclust.layers import Architecture, Layer
from msaeclust.member import Member, Settings, Trained
from msaeclust.rmsprop import decayed_rate, rmsprop_step
from msaeclust.ssae import Outputs, Tensor, row_losses

# A call costs a millisecond, as much as a small table's epoch. So it runs several epochs.
CALL_SECONDS = 0.2
MAX_EPOCHS_A_CALL = 50

type Tensors = list[Tensor]
type State = tuple[Tensors, list[Tensors]]  # the weights, and each phase's mean squares


class Phase(NamedTuple):
    """One of the two passes of an epoch: the layers that it trains, and its sizes."""

    layers: tuple[Layer, ...]
    n_rows: int
    batch_size: int

    @property
    def n_batches(self) -> int:
        return math.ceil(self.n_rows / self.batch_size)

    @property
    def labelled(self) -> bool:
        return self.layers[-1].part == "classifier"


def train_stack(
    X: np.ndarray,
    members: Sequence[Member],
    architecture: Architecture,
    settings: Settings,
    on_epoch: Callable[[], None] = lambda: None,
) -> list[Trained]:
    """Train members that have equally many labelled rows, each padded to `architecture`."""
    labels = np.stack([member.labels for member in members])
    phases = _phases(architecture, len(X), int(np.sum(labels[0] >= 0)), settings)
    seconds = len(members) * step_seconds(architecture) * sum(p.n_batches for p in phases)
    most = min(math.ceil(CALL_SECONDS / seconds), MAX_EPOCHS_A_CALL)
    # These numbers are inputs, so that a search over them compiles once.
    numbers = np.array(
        [settings.learning_rate, settings.decay, settings.classification_weight], np.float32
    )
    rules = Settings(
        reconstruction=settings.reconstruction, epsilon_in_root=settings.epsilon_in_root
    )
    program = compiled_epochs(phases, rules, len(members), most)

    rows, state = ops.convert_to_tensor(X, "float32"), _first_state(members, architecture, phases)
    history, done = [], 0
    for epochs in batched(zip(*(m.orders for m in members), strict=True), most, strict=False):
        orders = [np.array([[own[p] for own in epoch] for epoch in epochs]) for p in (0, 1)]
        batches = [[_in_batches(orders[0], phases[0], most)]]
        for phase in phases[1:]:
            classes = np.take_along_axis(labels[None], orders[1], axis=2)
            batches.append([_in_batches(values, phase, most) for values in (orders[1], classes)])
        counts = np.array([done, len(epochs)], np.int32)
        state, losses = program(state, counts, rows, batches, numbers)
        history.append(ops.convert_to_numpy(losses)[: len(epochs)])
        done += len(epochs)
        for _ in epochs:
            on_epoch()

    weights = [ops.convert_to_numpy(weight) for weight in state[0]]
    return [
        Trained(cut([w[m] for w in weights], member.architecture), loss[0], loss[1:].ravel())
        for m, (member, loss) in enumerate(
            zip(members, np.concatenate(history, dtype=float).T, strict=True)
        )
    ]


def _phases(
    architecture: Architecture, n_rows: int, n_labelled: int, settings: Settings
) -> tuple[Phase, ...]:
    ssae = tuple(architecture.layers())
    autoencoder = tuple(layer for layer in ssae if layer.part != "classifier")
    on_all = Phase(autoencoder, n_rows, min(settings.batch_size, n_rows))
    on_labelled = Phase(ssae, n_labelled, min(settings.supervised_batch_size, n_labelled))
    return (on_all, on_labelled) if n_labelled else (on_all,)


def _first_state(
    members: Sequence[Member], architecture: Architecture, phases: Sequence[Phase]
) -> State:
    padded = zip(*(pad(member.network(), architecture) for member in members), strict=True)
    weights = [ops.convert_to_tensor(np.stack(arrays), "float32") for arrays in padded]
    zeros = [ops.convert_to_tensor(np.zeros(weight.shape, "float32")) for weight in weights]
    return weights, [zeros[: 2 * len(phase.layers)] for phase in phases]


def _in_batches(values: np.ndarray, phase: Phase, n_epochs: int) -> np.ndarray:
    """Epochs x M x rows as epochs x batches x M x size. Zeros fill it, and count for nothing."""
    n_members = values.shape[1]
    filled = np.zeros((n_epochs, n_members, phase.n_batches * phase.batch_size), dtype=np.int32)
    filled[: len(values), :, : phase.n_rows] = values
    in_batches = filled.reshape(n_epochs, n_members, phase.n_batches, phase.batch_size)
    return np.ascontiguousarray(in_batches.swapaxes(1, 2))


@lru_cache(maxsize=128)
def compiled_epochs(
    phases: tuple[Phase, ...], rules: Settings, n_members: int, most: int
) -> Callable[..., tuple[State, Tensor]]:
    """Up to `most` epochs, and their losses (epochs x phases x M). Each size has its program."""

    def run_epochs(
        state: State, counts: Tensor, X: Tensor, batches: list[Tensors], numbers: Tensor
    ) -> tuple[State, Tensor]:
        done, n_epochs = ops.unstack(counts)
        rate, decay, weight = ops.unstack(numbers)
        settings = replace(rules, learning_rate=rate, decay=decay, classification_weight=weight)

        def one_epoch(epoch: Tensor, carried: tuple[State, Tensor]) -> tuple[State, Tensor]:
            (weights, squares), history = carried
            weights, squares, losses = list(weights), list(squares), []
            for p, phase in enumerate(phases):  # lines 5-6, then lines 7-8
                n, own = 2 * len(phase.layers), [values[epoch] for values in batches[p]]
                weights[:n], squares[p], loss = _descend(
                    phase, settings, weights[:n], squares[p], done + epoch, X, *own
                )
                losses.append(loss)
            now = ops.equal(np.arange(most, dtype=np.int32)[:, None, None], epoch)
            return (weights, squares), ops.where(now, ops.stack(losses), history)

        history = ops.zeros((most, len(phases), n_members), "float32")
        return ops.fori_loop(0, n_epochs, one_epoch, (state, history))  # line 4

    return compile_with_xla(run_epochs)


def _descend(
    phase: Phase,
    settings: Settings,
    weights: Tensors,
    squares: Tensors,
    epochs_done: Tensor,
    X: Tensor,
    order: Tensor,
    classes: Tensor | None = None,
) -> tuple[Tensors, Tensors, Tensor]:
    """One pass over the rows `order` (batches x M x size): new weights and squares, and loss."""
    size, batches_done = phase.batch_size, epochs_done * phase.n_batches

    def one_batch(
        index: Tensor, carried: tuple[Tensors, Tensors, Tensor]
    ) -> tuple[Tensors, Tensors, Tensor]:
        weights, squares, total = carried
        rows = take_rows(X, order[index])
        given = None if classes is None else classes[index]
        real = ops.cast(index * size + ops.arange(size) < phase.n_rows, "float32")
        n_real = ops.sum(real)  # the last batch is short

        def batch_losses(weights: Tensors) -> Tensor:
            losses = row_losses(rows, _forward(phase, weights, rows), given, settings)
            return ops.sum(real / n_real * losses, axis=-1)

        losses, gradients = value_and_gradient(batch_losses, weights)
        rate = decayed_rate(settings, ops.cast(batches_done + index, "float32"))
        rate = _after(gradients[0], rate)
        steps = [
            rmsprop_step(weight, square, gradient, rate, settings)
            for weight, square, gradient in zip(weights, squares, gradients, strict=True)
        ]
        return [step[0] for step in steps], [step[1] for step in steps], total + losses * n_real

    start = (weights, squares, ops.zeros(weights[0].shape[:1], "float32"))
    weights, squares, total = ops.fori_loop(0, phase.n_batches, one_batch, start)
    return weights, squares, total / phase.n_rows


def _forward(phase: Phase, weights: Tensors, rows: Tensor) -> Outputs:
    """Each member's dense layers on its own rows. Mapping a Keras model is slower to trace."""
    outputs = {"rows": rows}
    for layer, kernel, bias in zip(phase.layers, weights[::2], weights[1::2], strict=True):
        sums = ops.matmul(outputs[layer.reads], kernel) + ops.expand_dims(bias, 1)
        outputs[layer.name] = keras.activations.get(layer.activation)(sums)
    if phase.labelled:
        return outputs["reconstruction"], outputs["classifier"]
    return outputs["reconstruction"]


def _after(last_gradient: Tensor, rate: Tensor) -> Tensor:
    """The same rate, which is positive, but ready only when the last gradient is.

    No update can then run while the old weights are needed, so XLA updates in place and saves a
    twentieth of a step. Its own optimisation barrier doesn't have that effect on a CPU.
    """
    return ops.where(ops.isnan(last_gradient[0, 0, 0]), ops.abs(rate), rate)
