"""A trained member as a Keras model that stands alone."""

import keras
import numpy as np

from msaeclust.member import Weights
from msaeclust.multiresolution import unit_scale
from msaeclust.ssae import ssae_with


def standalone_model(weights: Weights, low: np.ndarray, high: np.ndarray) -> keras.Model:
    """Raw rows to their reconstruction in [0, 1] and their class probabilities.

    It has built-in layers only, so it saves and exports as any other model does.
    """
    ssae = ssae_with(weights)
    rows = keras.Input((len(low),), dtype="float32", name="rows")
    offset = unit_scale(np.zeros_like(low), low, high)
    scale = np.divide(1, high - low, out=np.zeros_like(low), where=high > low)
    scaled = keras.layers.Rescaling(scale.tolist(), offset.tolist(), name="unit_scale")(rows)
    layer = ssae.get_layer
    embedding = layer("bottleneck")(layer("encoder")(scaled))
    reconstruction = layer("reconstruction")(layer("decoder")(embedding))
    probabilities = keras.layers.Softmax(name="softmax")(layer("classifier")(embedding))
    return keras.Model(rows, [reconstruction, probabilities], name="ssae")
