"""The few calls that `keras.ops` lacks, for TensorFlow and for JAX."""

from collections.abc import Callable
from typing import Any

import keras

type Function = Callable[..., Any]

if keras.backend.backend() == "tensorflow":
    import tensorflow as tf

    def has_gpu() -> bool:
        return bool(tf.config.list_physical_devices("GPU"))

    def value_and_gradient(function: Function, weights: list[Any]) -> tuple[Any, list[Any]]:
        """A vector of losses, and the gradient of their sum."""
        with tf.GradientTape() as tape:
            tape.watch(weights)
            losses = function(weights)
        return losses, tape.gradient(losses, weights)

    def compile_with_xla(function: Function) -> Function:
        """`function` as one XLA program, for arguments shaped like those of its first call."""
        traced: list[Function] = []  # a concrete function never warns of retracing

        def call(*arguments: Any) -> Any:
            arguments = keras.tree.map_structure(tf.convert_to_tensor, arguments)
            if not traced:
                jitted = tf.function(function, jit_compile=True, autograph=False)
                traced.append(jitted.get_concrete_function(*arguments))
            return traced[0](*arguments)

        return call

    def take_rows(X: Any, indices: Any) -> Any:
        return tf.gather(X, indices)  # `ops.take` would test each index for a minus sign

elif keras.backend.backend() == "jax":
    import jax

    def has_gpu() -> bool:
        return jax.default_backend() == "gpu"

    def value_and_gradient(function: Function, weights: list[Any]) -> tuple[Any, list[Any]]:
        losses, pull_back = jax.vjp(function, weights)
        return losses, pull_back(jax.numpy.ones_like(losses))[0]

    def compile_with_xla(function: Function) -> Function:
        return jax.jit(function)

    def take_rows(X: Any, indices: Any) -> Any:
        return jax.numpy.take(X, indices, axis=0, mode="clip")

else:
    raise ImportError(
        f"MSAEClust trains on TensorFlow or JAX, and Keras is set to {keras.backend.backend()}: "
        "set KERAS_BACKEND=tensorflow"
    )
