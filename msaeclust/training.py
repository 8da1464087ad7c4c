"""Algorithm 1 as it is printed, with `Model.fit`: engine="fit"."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

import keras
import numpy as np

from msaeclust.layers import Network
from msaeclust.member import Member, Settings, Trained
from msaeclust.rmsprop import RMSProp2018
from msaeclust.ssae import autoencoder_of, classification_loss, reconstruction_loss, ssae_with

type Callbacks = Sequence[keras.callbacks.Callback]


def compile_phases(ssae: keras.Model, settings: Settings) -> keras.Model:
    """Compile `ssae` for Eq. 3 and return its autoencoder, compiled for Eq. 4.

    They share layers. Each has an optimiser of its own, as in the authors' program.
    """
    squared_error = partial(reconstruction_loss, reduction=settings.reconstruction)
    autoencoder = autoencoder_of(ssae)
    autoencoder.compile(RMSProp2018(settings), squared_error)
    ssae.compile(
        RMSProp2018(settings),
        [squared_error, classification_loss],
        loss_weights=[1.0, settings.classification_weight],
    )
    return autoencoder


def descend_all(
    autoencoder: keras.Model,
    rows: np.ndarray,
    settings: Settings,
    epoch: int = 0,
    callbacks: Callbacks = (),
) -> float:
    """Lines 5-6: one pass over the rows, in the order given, for Theta_1 and Theta_2."""
    return _fit_once(autoencoder, rows, rows, settings.batch_size, epoch, callbacks)


def descend_labelled(
    ssae: keras.Model,
    rows: np.ndarray,
    labels: np.ndarray,
    settings: Settings,
    epoch: int = 0,
    callbacks: Callbacks = (),
) -> float:
    """Lines 7-8: one pass over the labelled rows, for Theta_1, Theta_2 and Theta_3."""
    one_hot = np.eye(ssae.get_layer("classifier").units, dtype=np.float32)[labels]
    return _fit_once(ssae, rows, [rows, one_hot], settings.supervised_batch_size, epoch, callbacks)


def train_ssae(
    X: np.ndarray,
    member: Member,
    settings: Settings,
    callbacks: Callbacks = (),
    on_epoch: Callable[[], object] = lambda: None,
) -> Trained:
    """Algorithm 1. X (line 2) holds all rows, scaled to [0, 1]."""
    ssae = ssae_with(member.network())  # line 3
    autoencoder = compile_phases(ssae, settings)
    loss_all, loss_labelled = [], []
    orders = islice(member.orders, keras.config.max_epochs())  # all, unless Keras is told to stop
    for i, (everyone, labelled) in enumerate(orders):  # lines 1, 4 and 9
        loss_all.append(descend_all(autoencoder, X[everyone], settings, i, callbacks))  # lines 5-6
        if len(labelled):  # lines 7-8
            rows, labels = X[labelled], member.labels[labelled]
            loss_labelled.append(descend_labelled(ssae, rows, labels, settings, i, callbacks))
        on_epoch()
    network = Network(member.architecture, ssae.get_weights())
    return Trained(network, np.array(loss_all), np.array(loss_labelled))  # line 11


def train_in_turn(
    X: np.ndarray,
    members: Sequence[Member],
    settings: Settings,
    callbacks: Callbacks = (),
    on_epoch: Callable[[], object] = lambda: None,
) -> list[Trained]:
    """The literal engine: Algorithm 1 for one member after another, in this process."""
    X = np.asarray(X, dtype=np.float32)
    return [train_ssae(X, member, settings, callbacks, on_epoch) for member in members]


def _fit_once(
    model: keras.Model,
    rows: np.ndarray,
    targets: np.ndarray | list[np.ndarray],
    batch_size: int,
    epoch: int,
    callbacks: Callbacks,
) -> float:
    """The mean loss of one epoch of `Model.fit`, which `callbacks` see under its own number."""
    run = model.fit(
        rows,
        targets,
        batch_size,
        initial_epoch=epoch,
        epochs=epoch + 1,
        callbacks=list(callbacks),
        shuffle=False,
        verbose=0,
    )
    return run.history["loss"][0]
