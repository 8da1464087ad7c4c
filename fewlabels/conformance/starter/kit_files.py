"""Read the kit's files and write a port's answers. There is nothing to fill in here."""

import argparse
import json
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

type Values = dict[str, Any]  # Arrays, numbers and switches, under the kit's names.
type Steps = Iterator[tuple[str, Values]]


def only(values: Values, names: str) -> Values:
    """The entries with these names, which are parted by spaces."""
    return {name: values[name] for name in names.split()}


def as_arrays(value: Any) -> Any:
    """JSON's lists of numbers as NumPy arrays, wherever they are."""
    if isinstance(value, dict):
        return {key: as_arrays(item) for key, item in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [as_arrays(item) for item in value]
    return np.array(value) if isinstance(value, list) else value


def as_lists(arrays: Values) -> Values:
    """A copy that JSON can hold, and that a later change to the arrays leaves alone."""
    return {name: np.asarray(array).tolist() for name, array in arrays.items()}


def whole_runs(inputs: Values, fit: Callable[[Values, np.random.Generator], Values]) -> Steps:
    for seed, labels in enumerate(inputs["labels"]):
        yield f"run {seed + 1}", fit(inputs | {"labels": labels}, np.random.default_rng(seed))


def collect(name: str, steps: Steps) -> list[Values]:
    """The steps as far as the port goes. Say what stopped it, if anything did."""
    done: list[Values] = []
    try:
        for step, arrays in steps:
            done.append({"name": step, "arrays": as_lists(arrays)})
    except NotImplementedError as error:
        unwritten = traceback.extract_tb(error.__traceback__)[-1].name
        print(f"{name}: {len(done)} steps written. Next, fill in {unwritten}()")
    else:
        print(f"{name}: all {len(done)} steps written")
    return done


def save(path: Path, key: str, items: list[Values]) -> None:
    """Write an answer. With nothing to say, leave the case unattempted."""
    if items:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({key: items}), encoding="utf-8")
    else:
        path.unlink(missing_ok=True)


def main(
    kinds: dict[str, Callable[[Values], Steps]],
    fit: Callable[[Values, np.random.Generator], Values],
) -> None:
    """Answer each case by the function for the first word of its name, and the target by `fit`."""
    parser = argparse.ArgumentParser(description="Answer the cases of a conformance kit.")
    parser.add_argument("kit", type=Path, help="the folder that `conformance write` made")
    parser.add_argument("answers", type=Path, help="the folder for this port's answers")
    parser.add_argument("names", nargs="*", help="only the cases whose names start with these")
    given = parser.parse_args()

    cases = sorted(given.kit.glob("*.json"))
    paths = [*cases, *given.kit.glob("targets/*.json")]
    if not cases or not all(map(is_from_kit, paths)):
        parser.error(f"{given.kit} is not a kit: name the folder of `conformance write` first")
    if any(map(is_from_kit, given.answers.glob("*.json"))):
        parser.error(f"{given.answers} holds a kit: name another folder for the answers")
    if any(path.stem.partition("-")[0] not in kinds for path in cases):
        parser.error(f"{given.kit} is the kit of another method, or of another release")
    if not (paths := [path for path in paths if path.stem.startswith(tuple(given.names) or "")]):
        parser.error(f"no case's name starts with {' or '.join(given.names)}")

    for path in paths:
        inputs = as_arrays(json.loads(path.read_bytes())["inputs"])
        answer = given.answers / path.relative_to(given.kit)
        if path in cases:
            save(answer, "steps", collect(path.stem, kinds[path.stem.partition("-")[0]](inputs)))
        else:
            runs = collect(path.stem, whole_runs(inputs, fit))
            save(answer, "runs", [run["arrays"] for run in runs])


def is_from_kit(path: Path) -> bool:
    return b'"inputs"' in path.read_bytes()
