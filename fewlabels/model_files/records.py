"""Nested named tuples of arrays and numbers, as a model file's flat arrays and back."""

from collections.abc import Mapping
from typing import get_args, get_type_hints

import numpy as np


def flatten(record: tuple, prefix: str) -> dict[str, np.ndarray]:
    """Each array under its path of field names. A field that is None is left out."""
    arrays: dict[str, np.ndarray] = {}
    for name, value in zip(get_type_hints(type(record)), record, strict=True):
        if isinstance(value, tuple):
            arrays |= flatten(value, f"{prefix}{name}/")
        elif value is not None:
            arrays[prefix + name] = np.asarray(value)
    return arrays


def rebuild[Record: tuple](
    kind: type[Record], arrays: Mapping[str, np.ndarray], prefix: str
) -> Record | None:
    """The inverse of `flatten`, or None if nothing is stored under `prefix`."""
    if not any(name.startswith(prefix) for name in arrays):
        return None
    fields: list[object] = []
    for name, hint in get_type_hints(kind).items():
        inner, *optional = get_args(hint) or [hint]
        if not issubclass(inner, tuple):
            fields.append(
                arrays[prefix + name] if inner is np.ndarray else inner(arrays[prefix + name])
            )
        elif (field := rebuild(inner, arrays, f"{prefix}{name}/")) or optional:
            fields.append(field)
        else:
            raise KeyError(prefix + name)
    return kind(*fields)  # type: ignore[arg-type]
