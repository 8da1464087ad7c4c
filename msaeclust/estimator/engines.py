"""The engine that the estimator's parameters choose for Algorithm 2."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from fewlabels.progress import progress_bar
from msaeclust.engine.loading import load_keras
from msaeclust.engine.workers import train_members
from msaeclust.member import Engine, Member, Settings, Trained


def choose_engine(
    name: str, n_jobs: int | None, progress: bool, callbacks: Sequence[object]
) -> Engine:
    def literal(X: np.ndarray, members: Sequence[Member], settings: Settings) -> list[Trained]:
        load_keras()
        from msaeclust.training import train_in_turn

        with progress_bar("Training", len(members) * settings.epochs, progress) as bar:
            return train_in_turn(X, members, settings, callbacks, bar.update)

    return literal if name == "fit" else partial(train_members, n_jobs=n_jobs, progress=progress)
