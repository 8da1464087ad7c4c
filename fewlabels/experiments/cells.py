"""A cell is the unit of an experiment: one call that is run, stored and resumed as a whole."""

import json
import os
import platform
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "keras", "tensorflow", "jax")
COMMIT_STAMP = Path(__file__).with_name("COMMIT")  # written by setup.py


type Json = Any  # whatever JSON can hold; each experiment knows its own shape


class Record(NamedTuple):
    """A finished cell, with what it took to compute."""

    experiment: str
    settings: dict[str, Json]
    value: Json
    seconds: float
    commit: str
    versions: dict[str, str]
    revision: int = 1

    @property
    def key(self) -> str:
        return cell_key(self.experiment, self.settings, self.revision)


@dataclass(frozen=True)
class Cell:
    """The call `function(**settings, **inputs)`, expected to take `seconds`.

    The function's name, the settings and the method's revision identify the result, so everything
    that decides it, the seed included, belongs in `settings`. They and the returned value are JSON,
    or NumPy values. `inputs` are objects for which `settings` holds a fingerprint.
    """

    function: Callable[..., Json]
    settings: dict[str, Json]
    seconds: float = 1.0
    revision: int = 1
    inputs: dict[str, object] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        if not getattr(self.function, "__qualname__", "").isidentifier():
            raise ValueError(f"a cell needs a module-level function, not {self.function!r}")
        object.__setattr__(self, "settings", json.loads(to_json(self.settings)))

    @property
    def experiment(self) -> str:
        return self.function.__name__

    @cached_property
    def key(self) -> str:
        return cell_key(self.experiment, self.settings, self.revision)

    def __str__(self) -> str:
        given = (f"{name}={value}" for name, value in self.settings.items() if value or value == 0)
        return f"{self.experiment}({', '.join(given)})"

    def compute(self) -> Record:
        """Run the cell here and now."""
        start = time.perf_counter()
        # BLAS and OpenMP sum in an order that depends on their number of threads.
        with threadpool_limits(1):
            value = json.loads(to_json(self.function(**self.settings, **self.inputs)))
        seconds = round(time.perf_counter() - start, 3)
        origin = commit(), versions(), self.revision
        return Record(self.experiment, self.settings, value, seconds, *origin)


def cell_key(experiment: str, settings: dict[str, Json], revision: int) -> str:
    """The text that is equal for two cells exactly when they are the same call of the same code."""
    return f"{experiment} r{revision} {json.dumps(settings, sort_keys=True)}"


def distinct(cells: Iterable[Cell]) -> list[Cell]:
    """Each cell once, in order."""
    return list({cell.key: cell for cell in cells}.values())


def total_seconds(cells: Iterable[Cell]) -> float:
    return sum(cell.seconds for cell in distinct(cells))


def to_json(value: object) -> str:
    """One compact line of JSON."""
    return json.dumps(value, separators=(",", ":"), default=_from_numpy)


def _from_numpy(value: object) -> Json:
    if not isinstance(value, np.ndarray | np.generic):
        raise TypeError(f"a {type(value).__name__} can't be stored as JSON")
    return value.tolist()


def commit() -> str:
    """The commit that the installed wheel was built from."""
    return COMMIT_STAMP.read_text().strip() if COMMIT_STAMP.exists() else "unknown"


@cache
def versions() -> dict[str, str]:
    """The versions of Python and the numerical libraries, and Keras's backend if one was chosen."""
    installed = {
        found.name: found.version for name in LIBRARIES for found in distributions(name=name)
    }
    chosen = {name: value for name, value in os.environ.items() if name == "KERAS_BACKEND"}
    return {"python": platform.python_version()} | installed | chosen
