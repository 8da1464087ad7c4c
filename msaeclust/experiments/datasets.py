"""The six datasets of Table I, read from their publishers' files."""

import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pooch
from sklearn import datasets

from fewlabels.errors import InputError
from msaeclust.multiresolution import unit_scale

UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases"
ESL = "https://hastie.su.domains/ElemStatLearn/datasets"


class Source(NamedTuple):
    """Where a publisher keeps a file, and the file's SHA-256."""

    folder_url: str
    sha256: str


SOURCES = {
    "splice.data": Source(
        f"{UCI}/molecular-biology/splice-junction-gene-sequences",
        "ebbae10c85d3c285e2a2489a37e42bc2ee8d91d15005e391a9962fa3389a114f",
    ),
    "sat.trn": Source(
        f"{UCI}/statlog/satimage",
        "e896dc88a960fa2404160fc4c3cb3dc53fcf4afd80ba920bf2d261bd42d12613",
    ),
    "agaricus-lepiota.data": Source(
        f"{UCI}/mushroom", "e65d082030501a3ebcbcd7c9f7c71aa9d28fdfff463bf4cf4716a3fe13ac360e"
    ),
    "spambase.data": Source(
        f"{UCI}/spambase", "b1ef93de71f97714d3d7d4f58fc9f718da7bbc8ac8a150eff2778616a8097b12"
    ),
    "letter-recognition.data": Source(
        f"{UCI}/letter-recognition",
        "2b89f3602cf768d3c8355267d2f13f2417809e101fc2b5ceee10db19a60de6e2",
    ),
    "zip.train.gz": Source(ESL, "66ebf231ab51f2cf6ac1a892d0f98ccffee1079d7a5db638c1f11f366046ca16"),
    "zip.test.gz": Source(ESL, "8dacc3c6e136af6c3488de9e5113a7daf140c8c2f1f0b61c54ee02f03f1a962f"),
}


def fetch(file_name: str) -> Path:
    """The checked file: in the folder MSAECLUST_DATA if that is set, else downloaded once."""
    source = SOURCES[file_name]
    if folder := os.environ.get("MSAECLUST_DATA"):
        path = Path(folder).expanduser() / file_name
        origin = f"{source.folder_url}/{file_name}"
        if not path.is_file():
            raise FileNotFoundError(f"MSAECLUST_DATA has no {path}: download it from {origin}")
        if pooch.file_hash(str(path)) != source.sha256:
            raise InputError(f"{path} differs from {origin} (were its line ends converted?)")
        return path
    cache = pooch.create(
        pooch.os_cache("msaeclust"), f"{source.folder_url}/", registry={file_name: source.sha256}
    )
    return Path(cache.fetch(file_name))


def _read(*file_names: str, separator: str = ",", label: int = 0) -> tuple[pd.DataFrame, pd.Series]:
    parts = [
        pd.read_csv(fetch(name), sep=separator, header=None, skipinitialspace=True)
        for name in file_names
    ]
    table = pd.concat(parts, ignore_index=True)
    labels = table.pop(table.columns[label])
    return table, labels


def _splice() -> tuple[pd.DataFrame, pd.Series]:
    table, labels = _read("splice.data")
    return pd.DataFrame([list(sequence.strip()) for sequence in table[2]]), labels


def _usps() -> tuple[pd.DataFrame, pd.Series]:
    table, labels = _read("zip.train.gz", "zip.test.gz", separator=r"\s+")
    return table, labels.astype(int)


_READERS: dict[str, Callable[[], tuple[pd.DataFrame, pd.Series]]] = {
    "splice": _splice,
    "landsat": lambda: _read("sat.trn", separator=r"\s+", label=-1),
    "mushroom": lambda: _read("agaricus-lepiota.data"),
    "spambase": lambda: _read("spambase.data", label=-1),
    "letter": lambda: _read("letter-recognition.data"),
    "usps": _usps,
}
DATASETS = tuple(_READERS)
CATEGORICAL = ("splice", "mushroom")


def load_dataset(
    name: str, encoding: Literal["one-hot", "integer"] = "one-hot"
) -> tuple[np.ndarray, np.ndarray]:
    """The unscaled features and the true classes of one dataset of Table I.

    The paper doesn't say how it turns the symbols of Splice and Mushroom into numbers. "one-hot"
    gives a column to each symbol seen; "integer" numbers a column's symbols alphabetically.
    """
    if name not in _READERS:
        raise InputError(f"unknown dataset {name!r}: choose from {', '.join(DATASETS)}")
    if encoding not in ("one-hot", "integer"):
        raise InputError(f"encoding must be 'one-hot' or 'integer', not {encoding!r}")
    table, labels = _READERS[name]()
    if name in CATEGORICAL and encoding == "one-hot":
        table = pd.get_dummies(table)
    elif name in CATEGORICAL:
        table = table.apply(lambda column: column.astype("category").cat.codes)
    return np.ascontiguousarray(table, dtype=float), np.array(labels.tolist())


@lru_cache(maxsize=2)
def scaled_dataset(data: str) -> tuple[np.ndarray, np.ndarray]:
    """The [0, 1] matrix that every method gets, and the true classes."""
    name, _, encoding = data.partition("-")
    if name in ("iris", "wine", "digits"):
        X, truth = getattr(datasets, f"load_{name}")(return_X_y=True)
    else:
        X, truth = load_dataset(name, "integer" if encoding == "integer" else "one-hot")
    return unit_scale(X, X.min(axis=0), X.max(axis=0)), truth
