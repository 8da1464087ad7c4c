"""RMSProp as Keras 2.1.2 had it in 2018. Today's has epsilon inside the root, and no decay."""

import keras
from keras import ops

from msaeclust.member import Settings
from msaeclust.ssae import Tensor

RHO = 0.9
EPSILON = 1e-8
KERAS_3_EPSILON = 1e-7


def decayed_rate(settings: Settings, batches_done: Tensor) -> Tensor:
    """The learning rate. It falls with each batch of the optimiser's life, not with each epoch."""
    return settings.learning_rate / (1 + settings.decay * batches_done)


def rmsprop_step(
    weight: Tensor, mean_square: Tensor, gradient: Tensor, rate: Tensor, settings: Settings
) -> tuple[Tensor, Tensor]:
    """The next weight and the next running mean of its squared gradient, which starts at zero."""
    mean_square = RHO * mean_square + (1 - RHO) * ops.square(gradient)
    if settings.epsilon_in_root:
        root = ops.sqrt(mean_square + KERAS_3_EPSILON)
    else:
        root = ops.sqrt(mean_square) + EPSILON
    return weight - rate * gradient / root, mean_square


class RMSProp2018(keras.optimizers.Optimizer):
    """`rmsprop_step` for `Model.fit`."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.learning_rate, name="rmsprop_2018")
        self.settings = settings

    def build(self, variables: list[keras.Variable]) -> None:
        super().build(variables)
        self.mean_squares = self.add_optimizer_variables(variables, "mean_square")
        # `update_step` gets Keras's variable on JAX, and the one inside it on TensorFlow.
        self.place = {id(key): i for i, v in enumerate(variables) for key in (v, v.value)}

    def update_step(
        self, gradient: Tensor, variable: keras.Variable, learning_rate: Tensor
    ) -> None:
        mean_square = self.mean_squares[self.place[id(variable)]]
        rate = decayed_rate(self.settings, ops.cast(self.iterations, "float32"))
        new_weight, new_square = rmsprop_step(variable, mean_square, gradient, rate, self.settings)
        self.assign(variable, new_weight)
        self.assign(mean_square, new_square)
