"""The semi-supervised autoencoder of Fig. 1b, and its losses (Eq. 1-5)."""

from typing import Any

import keras
from keras import ops

from msaeclust.layers import Architecture, Network
from msaeclust.member import Reduction, Settings

type Tensor = Any  # the backends' tensors have no class in common
type Outputs = Tensor | tuple[Tensor, Tensor]  # an autoencoder's, or an SSAE's two


def connect_layers(architecture: Architecture, rows: Tensor, dtype: str) -> list[Tensor]:
    """The reconstruction and the class logits of `rows`, by the table's layers, of zero weights."""
    outputs = {"rows": rows}
    for layer in architecture.layers():
        dense = keras.layers.Dense(
            layer.units, layer.activation, kernel_initializer="zeros", dtype=dtype, name=layer.name
        )
        outputs[layer.name] = dense(outputs[layer.reads])
    return [outputs["reconstruction"], outputs["classifier"]]


def build_ssae(architecture: Architecture, dtype: str = "float32") -> keras.Model:
    """Fig. 1b: rows to their reconstruction and their class logits."""
    rows = keras.Input((architecture.n_features,), dtype=dtype, name="rows")
    return keras.Model(rows, connect_layers(architecture, rows, dtype), name="ssae")


def ssae_with(network: Network, dtype: str = "float32") -> keras.Model:
    """The Keras model that has this network's layers and weights."""
    ssae = build_ssae(network.architecture, dtype)
    ssae.set_weights(network.weights)
    return ssae


def autoencoder_of(ssae: keras.Model) -> keras.Model:
    """Fig. 1a: the same layers, shared with `ssae`, without the classifier."""
    return keras.Model(ssae.input, ssae.outputs[0], name="autoencoder")


def reconstruction_loss(rows: Tensor, reconstruction: Tensor, reduction: Reduction) -> Tensor:
    """Each row's term of Eq. 1 and 4. The authors' program takes the mean over features."""
    over_features = ops.sum if reduction == "sum" else ops.mean
    return over_features(ops.square(rows - reconstruction), axis=-1)


def classification_loss(one_hot: Tensor, logits: Tensor) -> Tensor:
    """Each row's term of Eq. 2 and 5. The network's softmax is here, where its log is exact."""
    return -ops.sum(one_hot * ops.log_softmax(logits), axis=-1)


def row_losses(
    rows: Tensor, outputs: Outputs, classes: Tensor | None, settings: Settings
) -> Tensor:
    """Each row's loss: Eq. 4 on an autoencoder's output or, given classes, Eq. 3 on an SSAE's."""
    if classes is None:
        return reconstruction_loss(rows, outputs, settings.reconstruction)
    reconstruction, logits = outputs
    one_hot = ops.one_hot(classes, logits.shape[-1], dtype=logits.dtype)
    l_ae = reconstruction_loss(rows, reconstruction, settings.reconstruction)
    return l_ae + settings.classification_weight * classification_loss(one_hot, logits)
