"""What the commands, the committee, the report and the model files ask of a method."""

from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Self

import numpy as np

from fewlabels.assignment import Assignment
from fewlabels.base import FewLabelsModel
from fewlabels.committee.panel import Panel
from fewlabels.model_files import storage
from fewlabels.model_files.archive import ModelFile, blaming, read_model
from fewlabels.model_files.records import rebuild

__all__ = ["Assignment", "FewLabelsEstimator"]


class FewLabelsEstimator(FewLabelsModel):
    """A method that clusters rows of which a few are labelled.

    Its parameters include `unlabelled`, `progress` and `random_state`. `fit(X, y)` also sets
    `cluster_classes_` and `unreached_`: each cluster's class, and whether no label reached it.
    """

    @abstractmethod
    def training_curves(self) -> dict[str, np.ndarray]:
        """The fit's objective or losses, one value a step, under names fit for a legend."""

    @abstractmethod
    def _restore_state(self, arrays: Mapping[str, np.ndarray]) -> None:
        """The inverse of `_export_state`, called once the common attributes are set."""

    def check_size(self, n_rows: int, n_features: int, n_classes: int, saved: bool = False) -> None:
        """Raise InputError if a fit would lack memory or, with `saved`, outgrow a model file."""

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open a file from `save` or `fit --model`. The latter's preprocessing is in `recipe_`.

        If the file holds a committee, `predict_table` uses it. The other methods don't.
        """
        return cls.from_file(read_model(Path(path), cls.__name__))

    @classmethod
    def from_file(cls, stored: ModelFile) -> Self:
        """The estimator in a model file that has been read."""
        with blaming(stored.path):
            model, state = storage.restore(cls, stored)
            model._restore_state(state)
            if panel := rebuild(Panel, stored.arrays, storage.PANEL):
                # Arrays that don't fit together show at once, and not as a bug in a later call.
                model.panel_ = panel
                model._judge(model._named(panel.fences.low[None]))
        return model
