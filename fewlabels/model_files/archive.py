"""The model file: a zip of one JSON header and plain arrays. Opening one runs no code."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np

from fewlabels.errors import InputError
from fewlabels.files import atomic_path
from fewlabels.limits import MAX_MODEL_BYTES, refuse_over
from fewlabels.tables.encode.recipe import StoredRecipe

FORMAT = "fewlabels-model"
VERSION = 2
_HEADER = "model.json"


class Header(TypedDict):
    """What the file says of its model. docs/model-files.md explains each key."""

    method: str
    parameters: dict[str, object]
    described_parameters: dict[str, str]
    n_features: int
    feature_names: list[str] | None
    recipe: StoredRecipe | None


class ModelFile(NamedTuple):
    path: Path
    header: Header
    arrays: dict[str, np.ndarray]


def write_model(path: Path, header: Header, arrays: Mapping[str, np.ndarray]) -> None:
    """Equal models give equal bytes."""
    size = sum(array.nbytes for array in arrays.values())
    refuse_over(MAX_MODEL_BYTES, size, "bytes of model")
    with atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        text = json.dumps({"format": FORMAT, "version": VERSION, **header}, indent=1)
        archive.writestr(zipfile.ZipInfo(_HEADER), text)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def is_model_file(path: Path) -> bool:
    """Whether this is a model of any method and format version."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return _HEADER in archive.namelist()
    return False


def read_model(path: Path, method: str | None = None) -> ModelFile:
    """Read a file that the estimator class named `method` wrote, or that any did."""
    with path.open("rb") as file:
        with blaming(path):
            archive = zipfile.ZipFile(file)
        size = sum(member.file_size for member in archive.infolist())
        refuse_over(MAX_MODEL_BYTES, size, f"bytes in {path.name}")
        with blaming(path):
            header = json.loads(archive.read(_HEADER))
            if header["format"] != FORMAT:
                raise InputError(header["format"])
            newer, written_by = header["version"] > VERSION, str(header["method"])
        if newer:
            raise InputError(
                f"{path.name} has format version {header['version']}, and this release reads up "
                f"to {VERSION}. Upgrade the package"
            )
        if method not in (None, written_by):
            raise InputError(f"{path.name} holds a model of {written_by!r}, not of {method}")
        with blaming(path):
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(
                    archive.open(name), allow_pickle=False
                )
                for name in archive.namelist()
                if name != _HEADER
            }
    return ModelFile(path, header, arrays)


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Whatever goes wrong while a file's content is interpreted is the file's fault."""
    try:
        yield
    except Exception as error:
        raise InputError(f"{path.name} is not a model file, or is cut short or damaged") from error
