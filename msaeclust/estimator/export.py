"""A trained member as a Keras model that stands alone."""

import keras
import numpy as np

from msaeclust.layers import Network
from msaeclust.multiresolution import unit_scale
from msaeclust.ssae import connect_layers


def standalone_model(network: Network, low: np.ndarray, high: np.ndarray) -> keras.Model:
    """Raw rows to their reconstruction in [0, 1] and their class probabilities.

    It has built-in layers only, so it saves and exports as any other model does.
    """
    rows = keras.Input((len(low),), dtype="float32", name="rows")
    offset = unit_scale(np.zeros_like(low), low, high)
    scale = np.divide(1, high - low, out=np.zeros_like(low), where=high > low)
    rescale = keras.layers.Rescaling(
        scale.tolist(), offset.tolist(), dtype="float32", name="unit_scale"
    )
    reconstruction, logits = connect_layers(network.architecture, rescale(rows), "float32")
    probabilities = keras.layers.Softmax(dtype="float32", name="softmax")(logits)
    model = keras.Model(rows, [reconstruction, probabilities], name="ssae")
    for layer, kernel, bias in network.layers():
        model.get_layer(layer.name).set_weights([kernel, bias])
    return model
