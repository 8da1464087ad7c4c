"""The semi-supervised autoencoder of Fig. 1b, and its losses (Eq. 1-5)."""

from typing import Any

import keras
from keras import ops

from msaeclust.member import Reduction, Settings, Shape, Weights

type Tensor = Any


def build_ssae(shape: Shape, dtype: str = "float32") -> keras.Model:
    """Rows to their reconstruction and their class logits (Section III-D), with zero weights."""

    def dense(units: int, activation: str | None, name: str) -> keras.Layer:
        return keras.layers.Dense(
            units, activation, kernel_initializer="zeros", dtype=dtype, name=name
        )

    rows = keras.Input((shape.n_features,), dtype=dtype, name="rows")
    hidden = dense(shape.first, "relu", "encoder")(rows)  # Theta_1
    embedding = dense(shape.bottleneck, "relu", "bottleneck")(hidden)
    hidden = dense(shape.first, "relu", "decoder")(embedding)  # Theta_2
    reconstruction = dense(shape.n_features, "sigmoid", "reconstruction")(hidden)
    logits = dense(shape.n_classes, None, "classifier")(embedding)  # Theta_3
    return keras.Model(rows, [reconstruction, logits], name="ssae")


def ssae_with(weights: Weights) -> keras.Model:
    """The network that has these weights."""
    ssae = build_ssae(Shape.of(weights))
    ssae.set_weights(weights)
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


def row_losses(rows: Tensor, outputs: Any, classes: Tensor | None, settings: Settings) -> Tensor:
    """Each row's loss: Eq. 4 on an autoencoder's output or, given classes, Eq. 3 on an SSAE's."""
    if classes is None:
        return reconstruction_loss(rows, outputs, settings.reconstruction)
    reconstruction, logits = outputs
    one_hot = ops.one_hot(classes, logits.shape[-1], dtype=logits.dtype)
    l_ae = reconstruction_loss(rows, reconstruction, settings.reconstruction)
    return l_ae + settings.classification_weight * classification_loss(one_hot, logits)
