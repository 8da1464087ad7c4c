"""The few calls that `keras.ops` lacks, for TensorFlow and for JAX."""

from collections.abc import Callable

import keras

from fewlabels.errors import InputError
from msaeclust.ssae import Tensor

type Losses = Callable[[list[Tensor]], Tensor]

if keras.backend.backend() == "tensorflow":
    import tensorflow as tf

    def has_gpu() -> bool:
        return bool(tf.config.list_physical_devices("GPU"))

    def make_gpu_exact() -> None:
        """Whole float32 products in place of TF32, and sums in one order. Both are process-wide."""
        tf.config.experimental.enable_tensor_float_32_execution(False)
        tf.config.experimental.enable_op_determinism()

    def value_and_gradient(function: Losses, weights: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        """A vector of losses, and the gradient of their sum."""
        with tf.GradientTape() as tape:
            tape.watch(weights)
            losses = function(weights)
        return losses, tape.gradient(losses, weights)

    def compile_with_xla[Result](function: Callable[..., Result]) -> Callable[..., Result]:
        """`function` as one XLA program, for arguments shaped like those of its first call."""
        traced: list[Callable[..., Result]] = []  # a concrete function never warns of retracing

        def call(*arguments: object) -> Result:
            arguments = keras.tree.map_structure(tf.convert_to_tensor, arguments)
            if not traced:
                jitted = tf.function(function, jit_compile=True, autograph=False)
                traced.append(jitted.get_concrete_function(*arguments))
            return traced[0](*arguments)

        return call

    def take_rows(X: Tensor, indices: Tensor) -> Tensor:
        return tf.gather(X, indices)  # `ops.take` would test each index for a minus sign

elif keras.backend.backend() == "jax":
    import jax

    def has_gpu() -> bool:
        return jax.default_backend() == "gpu"

    def make_gpu_exact() -> None:
        jax.config.update("jax_default_matmul_precision", "highest")  # an XLA flag orders its sums

    def value_and_gradient(function: Losses, weights: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        losses, pull_back = jax.vjp(function, weights)
        return losses, pull_back(jax.numpy.ones_like(losses))[0]

    def compile_with_xla[Result](function: Callable[..., Result]) -> Callable[..., Result]:
        return jax.jit(function)

    def take_rows(X: Tensor, indices: Tensor) -> Tensor:
        return jax.numpy.take(X, indices, axis=0, mode="clip")

else:
    raise InputError(
        f"MSAEClust trains on TensorFlow or JAX, and Keras is set to {keras.backend.backend()}: "
        "set KERAS_BACKEND=tensorflow"
    )
