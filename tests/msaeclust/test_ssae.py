"""The table of layers, the Keras model that it makes, and the losses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import log_loss, mean_squared_error

from msaeclust.activations import ACTIVATIONS
from msaeclust.layers import Architecture, Network, Widths
from msaeclust.member import initial_weights

RNG = np.random.default_rng


def test_network_is_that_of_figure_1b():
    from msaeclust.ssae import autoencoder_of, build_ssae

    ssae = build_ssae(Architecture(8, Widths([6, 3]), 2))
    found = {layer.name: (layer.units, layer.activation.__name__) for layer in ssae.layers[1:]}
    assert found == {
        "encoder": (6, "relu"),
        "bottleneck": (3, "relu"),
        "decoder": (6, "relu"),
        "reconstruction": (8, "sigmoid"),
        "classifier": (2, "linear"),
    }
    assert autoencoder_of(ssae).layers[1:] == ssae.layers[1:-1]


def test_losses_are_equations_4_and_5():
    from scipy.special import softmax

    from msaeclust.ssae import classification_loss, reconstruction_loss

    rows, rebuilt, logits = RNG(0).random((3, 9, 4), dtype=np.float32)
    classes = np.arange(9) % 4
    mean = mean_squared_error(rows, rebuilt)
    assert np.mean(reconstruction_loss(rows, rebuilt, "mean")) == pytest.approx(mean, 1e-5)
    assert np.mean(reconstruction_loss(rows, rebuilt, "sum")) == pytest.approx(4 * mean, 1e-5)
    ours = classification_loss(np.eye(4, dtype=np.float32)[classes], logits)
    assert np.mean(ours) == pytest.approx(log_loss(classes, softmax(logits, axis=1)), 1e-5)


def test_a_deeper_decoder_mirrors_its_encoder():
    layers = Architecture(40, Widths([32, 16, 8]), 3, "tanh").layers()
    assert [(layer.name, layer.inputs, layer.units, layer.activation) for layer in layers] == [
        ("encoder", 40, 32, "tanh"),
        ("encoder_2", 32, 16, "tanh"),
        ("bottleneck", 16, 8, "tanh"),
        ("decoder", 8, 16, "tanh"),
        ("decoder_2", 16, 32, "tanh"),
        ("reconstruction", 32, 40, "sigmoid"),
        ("classifier", 8, 3, "linear"),
    ]


@pytest.mark.parametrize("widths", [[3], [6, 3], [5, 7, 4, 2]], ids=str)
def test_numpy_and_keras_run_one_network(widths):
    from msaeclust.ssae import ssae_with

    architecture, rng = Architecture(8, Widths(widths), 2, "elu"), RNG(0)
    weights = [rng.normal(size=array.shape) for array in initial_weights(architecture, rng)]
    network, X = Network.of(weights, "elu"), rng.random((5, 8))
    assert network.architecture == architecture
    embedding = network.run("encoder", X)
    for part, expected in zip(("decoder", "classifier"), ssae_with(network)(X), strict=True):
        assert_allclose(network.run(part, embedding), expected, atol=1e-4)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_an_activation_is_that_of_keras(name):
    import keras

    x = np.float32(RNG(0).normal(size=(40, 7)) * np.geomspace(0.05, 8, 40)[:, None])
    expected = keras.activations.get(name)(keras.ops.convert_to_tensor(x))
    assert_allclose(ACTIVATIONS[name](x.astype(float)), expected, rtol=1e-5, atol=1e-5)


def test_every_activation_that_fits_a_dense_layer_is_there():
    import keras

    names = {name for name in dir(keras.activations) if not name.startswith("_")}
    assert names - ACTIVATIONS.keys() == {"glu", "threshold", "get", "serialize", "deserialize"}
