"""What both methods need: labels, tables, model files, reports, result stores and commands."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fewlabels.tables.encode.transformer import TableEncoder

__all__ = ["TableEncoder"]
# Loaded on first use, so that a command's --help needs no scikit-learn.
_MODULES = {"TableEncoder": "fewlabels.tables.encode.transformer"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{_MODULES[name]}:{name}")
