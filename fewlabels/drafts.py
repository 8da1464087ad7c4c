"""A fit that is whole or absent."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager

from sklearn.base import BaseEstimator


@contextmanager
def drafting[Model: BaseEstimator](model: Model) -> Iterator[Model]:
    """An unfitted copy to fit. `model` becomes it if the block ends normally.

    So an error, Ctrl-C or an abandoned generator leaves the earlier fit whole.
    """
    draft = copy.copy(model)
    draft.__dict__ = {k: v for k, v in vars(model).items() if not k.endswith("_")}
    yield draft
    model.__dict__ = dict(vars(draft))
