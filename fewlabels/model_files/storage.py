"""Move a fitted estimator into a model file and back."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fewlabels.errors import InputError
from fewlabels.markers import marker_beside
from fewlabels.model_files.archive import Header, ModelFile, write_model
from fewlabels.tables.encode.columns import Number
from fewlabels.tables.encode.recipe import Recipe
from fewlabels.tables.table import Table

if TYPE_CHECKING:  # The commands check their input before they load scikit-learn.
    from sklearn.base import BaseEstimator

type Arrays = Mapping[str, np.ndarray]
_COMMON = ("classes_", "labels_", "transduction_", "confidence_", "cluster_classes_", "unreached_")
_STATE, PANEL = "state/", "committee/"


def describe(model: BaseEstimator, recipe: Recipe | None) -> Header:
    """A model's header. A parameter that JSON cannot hold is recorded by its repr alone."""
    parameters, described = {}, {}
    for name, value in model.get_params(deep=False).items():
        try:
            parameters[name] = json.loads(json.dumps(value, default=_plain, allow_nan=False))
        except TypeError, ValueError:
            described[name] = repr(value)
    names = list(model.feature_names_in_) if hasattr(model, "feature_names_in_") else None
    # A later fit on other columns leaves the recipe behind.
    current = recipe is not None and recipe.feature_names() == names
    return {
        "method": type(model).__name__,
        "parameters": parameters,
        "described_parameters": described,
        "n_features": int(model.n_features_in_),
        "feature_names": names,
        "recipe": recipe.to_json() if recipe and current else None,
    }


def save(path: Path, header: Header, model: BaseEstimator, state: Arrays, panel: Arrays) -> None:
    """Write the attributes that every method has, this one's own `state`, and any committee."""
    arrays = {name: getattr(model, name) for name in _COMMON}
    arrays |= {_STATE + name: array for name, array in state.items()} | dict(panel)
    write_model(path, header, {name: np.asarray(a) for name, a in arrays.items()})


def restore[Model: BaseEstimator](
    kind: type[Model], stored: ModelFile
) -> tuple[Model, dict[str, np.ndarray]]:
    """The inverse of `save`: a model with the common attributes, and the state that it lacks."""
    header, arrays = stored.header, stored.arrays
    model = kind(**header["parameters"])
    for name in _COMMON:
        setattr(model, name, arrays[name])
    model.n_features_in_ = int(header["n_features"])
    if header["feature_names"] is not None:
        model.feature_names_in_ = np.array(header["feature_names"], dtype=object)
    if header["recipe"] is not None:
        model.recipe_ = Recipe.from_json(header["recipe"])
        if model.unlabelled is None:  # As release 0.1.0's commands saved, whatever the labels.
            model.unlabelled = marker_beside(model.classes_)
    return model, {k.removeprefix(_STATE): v for k, v in arrays.items() if k.startswith(_STATE)}


def recipe_of(header: Header, table: Table | None = None) -> Recipe:
    """The stored recipe. A model fitted in Python takes its numeric columns as they are.

    If they had no names, they are those of `table`, in order.
    """
    if header["recipe"] is not None:
        return Recipe.from_json(header["recipe"])
    names = header["feature_names"] or (list(table.columns) if table else [])
    if table and len(names) != header["n_features"]:
        raise InputError(
            f"The model was fitted on {header['n_features']} columns without names, "
            f"and {table.source} has {len(names)}"
        )
    return Recipe([Number(name, fill=np.nan) for name in names])


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(type(value))
