"""Algorithm 1 in float64, with every value of every batch kept, for the conformance kit."""

from collections.abc import Iterator

import keras
import numpy as np

from fewlabels.conformance import Step
from fewlabels.errors import InputError
from msaeclust.engine.backend import value_and_gradient
from msaeclust.member import Member, Settings
from msaeclust.rmsprop import decayed_rate, rmsprop_step
from msaeclust.ssae import Tensor, autoencoder_of, row_losses, ssae_with


def trace_training(X: np.ndarray, member: Member, settings: Settings) -> Iterator[Step]:
    """One step for each batch: its loss, gradients, rate, mean squares and new weights."""
    if keras.backend.backend() != "tensorflow":
        raise InputError("Keras computes in float64 on TensorFlow only: unset KERAS_BACKEND")
    ssae = ssae_with(member.network(), "float64")
    names = member.architecture.weight_names()
    phases = (
        _Phase("all", autoencoder_of(ssae), settings.batch_size, settings),
        _Phase("labelled", ssae, settings.supervised_batch_size, settings),
    )
    for epoch, orders in enumerate(member.orders, 1):
        for phase, order, labels in zip(phases, orders, (None, member.labels), strict=True):
            for number, start in enumerate(range(0, len(order), phase.batch_size), 1):
                batch = order[start : start + phase.batch_size]
                arrays = phase.step(X[batch], None if labels is None else labels[batch], names)
                yield Step(f"epoch {epoch}, {phase.name}, batch {number}", arrays)


class _Phase:
    def __init__(self, name: str, model: keras.Model, batch_size: int, settings: Settings) -> None:
        self.name, self.model, self.batch_size, self.settings = name, model, batch_size, settings
        self.mean_squares = [np.zeros(weight.shape) for weight in model.weights]
        self.batches_done = 0

    def step(
        self, rows: np.ndarray, classes: np.ndarray | None, names: list[str]
    ) -> dict[str, np.ndarray]:
        def batch_loss(weights: list[Tensor]) -> Tensor:
            outputs = self.model.stateless_call(weights, [], rows)[0]
            return keras.ops.sum(row_losses(rows, outputs, classes, self.settings)) / len(rows)

        weights = [keras.ops.convert_to_tensor(array) for array in self.model.get_weights()]
        loss, gradients = value_and_gradient(batch_loss, weights)
        rate = decayed_rate(self.settings, self.batches_done)
        states = zip(weights, self.mean_squares, gradients, strict=True)
        updated = [rmsprop_step(*state, rate, self.settings) for state in states]
        weights, self.mean_squares = map(list, zip(*updated, strict=True))
        self.model.set_weights(weights)
        self.batches_done += 1
        groups = {"gradient": gradients, "mean_square": self.mean_squares, "weight": weights}
        return {"loss": np.asarray(loss), "rate": np.asarray(rate)} | {
            f"{group}/{name}": np.asarray(array)
            for group, arrays in groups.items()
            for name, array in zip(names, arrays, strict=False)
        }
