"""A case of the kit, and its JSON file. docs/porting.md gives the format."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fewlabels.errors import InputError
from fewlabels.files import atomic_path

FORMAT = 1

type Inputs = Mapping[str, Any]  # Arrays, numbers, switches and lists, as a JSON object has them.


class Step(NamedTuple):
    """The arrays that one step computes, in the order in which it computes them."""

    name: str
    arrays: Mapping[str, object]


class Case(NamedTuple):
    """Inputs, and the steps that follow from them with no further randomness."""

    name: str
    inputs: Inputs
    steps: list[Step]
    float32_tolerance: float = 1e-4
    float64_tolerance: float = 1e-9


def write_case(case: Case, folder: Path) -> None:
    document = {
        "format": FORMAT,
        "tolerance": {"float32": case.float32_tolerance, "float64": case.float64_tolerance},
        "inputs": case.inputs,
        "steps": [step._asdict() for step in case.steps],
    }
    write_json(document, folder / f"{case.name}.json")


def write_json(document: Mapping[str, object], path: Path) -> None:
    text = json.dumps(document, allow_nan=False, default=lambda array: np.asarray(array).tolist())
    with atomic_path(path) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not JSON: {error}") from None


def read_steps(path: Path) -> list[Step]:
    """The steps in a case's file, or in a port's answer to it."""
    try:
        steps = read_json(path)["steps"]
        return [Step(str(step["name"]), dict(step["arrays"].items())) for step in steps]
    except KeyError, TypeError, AttributeError:
        layout = '{"steps": [{"name": "...", "arrays": {...}}, ...]}'
        raise InputError(f"{path} must have the layout {layout}") from None


def read_tolerance(path: Path, precision: str) -> float:
    match read_json(path):
        case {"format": version, "tolerance": dict(tolerances)} if version == FORMAT:
            return float(tolerances[precision])
    raise InputError(f"{path} is not a case of kit format {FORMAT}: name the kit's folder first")
