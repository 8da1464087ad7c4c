"""The table of layers of Fig. 1b (Section III-D), and a network as plain arrays.

The Keras model, the engine's stacks, the NumPy encoder, model files and the export all read
`Architecture.layers`, so a change there reaches them all.
"""

from collections.abc import Iterator
from itertools import batched
from typing import Literal, NamedTuple

import numpy as np

from msaeclust.activations import ACTIVATIONS

type Weights = list[np.ndarray]  # each layer's kernel (inputs x units), then its bias
type Part = Literal["encoder", "decoder", "classifier"]  # Theta_1, Theta_2 and Theta_3


class Widths(tuple[int, ...]):
    """The sizes of the encoder's layers. The paper has two: fl_size and b_size."""

    @property
    def first(self) -> int:
        return self[0]

    @property
    def bottleneck(self) -> int:
        return self[-1]

    @classmethod
    def of(cls, weights: Weights) -> Widths:
        depth = len(weights) // 4  # as many layers encode as decode, and one classifies
        return cls(len(bias) for bias in weights[1 : 2 * depth : 2])


class Layer(NamedTuple):
    """A dense layer. `reads` names the layer before it, which has `inputs` units."""

    part: Part
    name: str
    reads: str
    inputs: int
    units: int
    activation: str


class Architecture(NamedTuple):
    """What sets one semi-supervised autoencoder apart from another, besides its weights."""

    n_features: int
    widths: Widths
    n_classes: int
    activation: str = "relu"

    def layers(self) -> list[Layer]:
        """Fig. 1b. The decoder mirrors the encoder, and the classifier reads the bottleneck."""
        *hidden, bottleneck = self.widths
        table: list[Layer] = []

        def add(part: Part, name: str, units: int, activation: str, reads: str = "") -> None:
            sizes = {"rows": self.n_features} | {layer.name: layer.units for layer in table}
            reads = reads or list(sizes)[-1]
            numbered = f"{name}_{sum(layer.part == part for layer in table) + 1}"
            name = numbered if name in sizes else name
            table.append(Layer(part, name, reads, sizes[reads], units, activation))

        for units in hidden:
            add("encoder", "encoder", units, self.activation)
        add("encoder", "bottleneck", bottleneck, self.activation)
        for units in reversed(hidden):
            add("decoder", "decoder", units, self.activation)
        add("decoder", "reconstruction", self.n_features, "sigmoid")
        add("classifier", "classifier", self.n_classes, "linear", reads="bottleneck")
        return table

    def weight_names(self) -> list[str]:
        return [f"{layer.name}_{kind}" for layer in self.layers() for kind in ("kernel", "bias")]

    def count_weights(self) -> int:
        """The entries of the kernels. The biases are few beside them."""
        return sum(layer.inputs * layer.units for layer in self.layers())


class Network(NamedTuple):
    """A semi-supervised autoencoder as arrays, which needs no Keras to run."""

    architecture: Architecture
    weights: Weights

    @classmethod
    def of(cls, weights: Weights, activation: str) -> Network:
        sizes = len(weights[0]), Widths.of(weights), len(weights[-1])
        return cls(Architecture(*sizes, activation), weights)

    def layers(self) -> Iterator[tuple[Layer, np.ndarray, np.ndarray]]:
        """Each layer, with its kernel and its bias."""
        pairs = batched(self.weights, 2, strict=True)
        for layer, (kernel, bias) in zip(self.architecture.layers(), pairs, strict=True):
            yield layer, kernel, bias

    def run(self, part: Part, values: np.ndarray) -> np.ndarray:
        """What one part makes of its input.

        The sums are in float64, so that a row's float32 result doesn't depend on the other rows.
        """
        for layer, kernel, bias in self.layers():
            if layer.part == part:
                values = ACTIVATIONS[layer.activation](values @ kernel.astype(np.float64) + bias)
        return values

    def named_weights(self) -> dict[str, np.ndarray]:
        return dict(zip(self.architecture.weight_names(), self.weights, strict=True))
