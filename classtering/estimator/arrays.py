"""A model as named arrays, for model files and for comparing with a port."""

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING

import numpy as np

from classtering.model import Dirichlet, Gamma, Loadings, Model, Priors

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


def to_arrays(prefix: str, part: DataclassInstance) -> dict[str, np.ndarray]:
    """The fields of a dataclass, each named `prefix.field`."""
    return {f"{prefix}.{f.name}": np.asarray(getattr(part, f.name)) for f in fields(part)}


def from_arrays[Part: DataclassInstance](
    prefix: str, kind: type[Part], arrays: Mapping[str, np.ndarray]
) -> Part:
    """The inverse of `to_arrays`."""
    return kind(*(arrays[f"{prefix}.{f.name}"][()] for f in fields(kind)))


def model_to_arrays(model: Model) -> dict[str, np.ndarray]:
    """Every array of q(Theta) and every hyperparameter."""
    parts = (to_arrays(f.name, getattr(model, f.name)) for f in fields(model))
    return {name: array for part in parts for name, array in part.items()}


def model_from_arrays(arrays: Mapping[str, np.ndarray]) -> Model:
    """The inverse of `model_to_arrays`."""
    return Model(
        from_arrays("loadings", Loadings, arrays),
        from_arrays("nu", Gamma, arrays),
        from_arrays("pi", Dirichlet, arrays),
        from_arrays("beta", Dirichlet, arrays),
        from_arrays("priors", Priors, arrays),
    )
