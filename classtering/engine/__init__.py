"""The costly updates of `classtering.updates`, fast. The results are the same up to rounding."""

from classtering.engine.hidden import infer, update_hidden
from classtering.engine.loadings import update_loadings
from classtering.updates import Engine

FAST = Engine(update_hidden, update_loadings, infer)
