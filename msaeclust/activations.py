"""Keras's activations in NumPy, so that a fitted model predicts without loading Keras."""

from collections.abc import Callable

import numpy as np
import scipy  # loads `scipy.special` only when it is used

SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


def _elu(x: np.ndarray, alpha: float = 1.0) -> np.ndarray:
    return np.maximum(x, 0) + alpha * np.expm1(np.minimum(x, 0))


def _hard_sigmoid(x: np.ndarray) -> np.ndarray:
    return np.clip(x / 6 + 0.5, 0, 1)


def _sparsemax(x: np.ndarray) -> np.ndarray:
    """Each row's nearest point of the simplex."""
    excess = np.cumsum(-np.sort(-x), axis=-1) - 1
    return np.maximum(x - (excess / np.arange(1, x.shape[-1] + 1)).max(-1, keepdims=True), 0)


# Two of Keras's names fit no Dense layer: "glu" halves its width, and "threshold" needs arguments.
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": lambda x: scipy.special.expit(x),
    "linear": lambda x: x,
    "tanh": np.tanh,
    "celu": _elu,
    "elu": _elu,
    "exponential": np.exp,
    "gelu": lambda x: x * scipy.special.ndtr(x),
    "hard_shrink": lambda x: np.where(abs(x) > 0.5, x, 0),
    "hard_sigmoid": _hard_sigmoid,
    "hard_silu": lambda x: x * _hard_sigmoid(x),
    "hard_tanh": lambda x: np.clip(x, -1, 1),
    "leaky_relu": lambda x: np.maximum(x, 0.2 * x),
    "log_sigmoid": lambda x: scipy.special.log_expit(x),
    "log_softmax": lambda x: scipy.special.log_softmax(x, axis=-1),
    "mish": lambda x: x * np.tanh(scipy.special.softplus(x)),
    "relu6": lambda x: np.clip(x, 0, 6),
    "selu": lambda x: SELU_SCALE * _elu(x, SELU_ALPHA),
    "silu": lambda x: x * scipy.special.expit(x),
    "soft_shrink": lambda x: x - np.clip(x, -0.5, 0.5),
    "softmax": lambda x: scipy.special.softmax(x, axis=-1),
    "softplus": lambda x: scipy.special.softplus(x),
    "softsign": lambda x: x / (1 + abs(x)),
    "sparse_plus": lambda x: np.where(x < 1, np.clip(x + 1, 0, 2) ** 2 / 4, x),
    "sparse_sigmoid": lambda x: np.clip((x + 1) / 2, 0, 1),
    "sparsemax": _sparsemax,
    "squareplus": lambda x: (x + np.hypot(x, 2)) / 2,
    "tanh_shrink": lambda x: x - np.tanh(x),
}
ACTIVATIONS |= {"swish": ACTIVATIONS["silu"], "hard_swish": ACTIVATIONS["hard_silu"]}
