"""Pad a network with silent units, so that it fits a wider stack and trains exactly as itself.

A unit whose output is zero gives its outgoing weights no gradient. While those are zero, none
reaches its incoming weights or its bias either. So all that was padded stays as it was.
"""

from functools import cache

import numpy as np

from msaeclust.activations import ACTIVATIONS
from msaeclust.layers import Architecture, Network, Weights

FAR = 2.0**30  # float32 holds its square exactly


@cache
def silent_bias(activation: str) -> float | None:
    """A bias at which a unit gives zero and leaves its layer's other units alone, if there is one.

    It is 0 for ReLU and tanh, and far below for a sigmoid or a softmax.
    """
    function, others = ACTIVATIONS[activation], np.array([-0.7, 0.2], np.float32)
    for bias in (0.0, -FAR, FAR):
        outputs = function(np.append(others, np.float32(bias)))
        if outputs[-1] == 0 and np.allclose(outputs[:-1], function(others)):
            return bias
    return None


def can_pad(architecture: Architecture) -> bool:
    layers = architecture.layers()
    read = {layer.reads for layer in layers}
    return all(silent_bias(layer.activation) is not None for layer in layers if layer.name in read)


def pad(network: Network, wider: Architecture) -> Weights:
    """The network's weights, with silent units after each layer's own."""
    padded = []
    for (_, kernel, bias), layer in zip(network.layers(), wider.layers(), strict=True):
        more_inputs, more_units = layer.inputs - len(kernel), layer.units - len(bias)
        silent = silent_bias(layer.activation) if more_units else 0.0
        padded.append(np.pad(kernel, ((0, more_inputs), (0, more_units))))
        padded.append(np.pad(bias, (0, more_units), constant_values=silent or 0.0))
    return padded


def cut(padded: Weights, architecture: Architecture) -> Network:
    """The inverse of `pad`."""
    weights = []
    for layer, kernel, bias in zip(architecture.layers(), padded[::2], padded[1::2], strict=True):
        weights += [kernel[: layer.inputs, : layer.units].copy(), bias[: layer.units].copy()]
    return Network(architecture, weights)
