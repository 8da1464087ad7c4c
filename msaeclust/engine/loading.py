"""Load Keras, or say why it can't be loaded."""

import importlib
import sys
from collections.abc import Iterable

from fewlabels.errors import InputError


def load_keras(hidden: Iterable[str] = ()) -> None:
    """Import it as if the `hidden` modules weren't installed. Afterwards they import as usual."""
    absent = [name for name in hidden if name not in sys.modules]
    sys.modules.update(dict.fromkeys(absent))  # type: ignore[arg-type]
    try:
        importlib.import_module("keras")
    except (ImportError, ValueError) as error:
        raise InputError(
            f"Keras can't load its backend ({error}). MSAEClust trains on TensorFlow, or on JAX "
            "with the `jax` extra: set KERAS_BACKEND=tensorflow"
        ) from error
    finally:
        for name in absent:
            del sys.modules[name]
