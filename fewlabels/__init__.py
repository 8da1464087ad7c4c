"""What both methods need: labels, tables, the committee, model files, reports and commands."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fewlabels.committee.estimator import Committee
    from fewlabels.folds import LabelledKFold
    from fewlabels.tables.encode.transformer import TableEncoder

__all__ = ["Committee", "LabelledKFold", "TableEncoder"]
# Loaded on first use, so that a command's --help needs no scikit-learn.
_MODULES = {
    "Committee": "fewlabels.committee.estimator",
    "LabelledKFold": "fewlabels.folds",
    "TableEncoder": "fewlabels.tables.encode.transformer",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{_MODULES[name]}:{name}")
