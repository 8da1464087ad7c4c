"""Our extension: births, deaths and refits, each judged first on the rows that it concerns."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from classtering.engine.hidden import project, row_evidence
from classtering.extensions.groups import seeded_groups
from classtering.hyperparameters import update_ard_prior
from classtering.model import Data, Loadings, Model
from classtering.starts import Groups, components_from, halves, replace_components
from classtering.sweeps import Settings, State, converge

BIRTH_SWEEPS = 8
LONE_SWEEPS = 2  # One component has no rows to share out, and settles at once.
TOLERANCE_PER_ROW = 1e-3
MIN_ROWS_TO_SPLIT = 6
NEAR_MISS = 10.0  # Nats that a move may lose locally, and still win once its neighbours adjust.
MIN_SHARED_ROWS = 0.1
SHARE_THAT_MOVES_NOISE = 0.4  # A move of this share of the rows is judged with its own Psi.

type Kind = Literal["death", "birth", "refit"]


@dataclass(frozen=True)
class Move:
    """Replace the components `old`, of which the first is the move's subject, by those of `new`."""

    old: list[int]
    new: Model
    gain: float  # In F, on their rows alone.


@dataclass(frozen=True)
class Proposer:
    """The moves that one model can make. `clusters` and `overlap` come from `partition`."""

    data: Data
    model: Model
    clusters: np.ndarray
    overlap: np.ndarray
    settings: Settings
    rng: np.random.RandomState

    def promising(self, kind: Kind, subjects: list[int]) -> list[Move]:
        """The moves of these components that deserve a trial on all rows."""
        if kind == "death":
            partner = self.neighbours()
            pairs = {frozenset((s, partner[s])): [s, partner[s]] for s in subjects}
            moves = [self.death(pair) for members, pair in pairs.items() if len(members) == 2]
        else:
            moves = [self.birth(s) if kind == "birth" else self.refit(s) for s in subjects]
        least = 0 if kind == "refit" else -NEAR_MISS
        return [move for move in moves if move is not None and move.gain > least]

    def birth(self, parent: int) -> Move | None:
        """The better split of a component: along its principal axis, or between its classes."""
        own = self._rows_of([parent])
        if len(own) < MIN_ROWS_TO_SPLIT:
            return None
        splits = [halves(own, np.arange(len(own)))]
        if len(set(own.codes[own.labelled])) > 1:
            splits.append(seeded_groups(own, 1, self.rng))
        choices = [self._fresh(own, [parent], groups) for groups in splits if len(groups) > 1]
        return self._judge(own, [parent], choices, BIRTH_SWEEPS) if choices else None

    def death(self, pair: list[int]) -> Move | None:
        """One component in place of two: the larger of them, or a new one for the rows of both."""
        own = self._rows_of(pair)
        if not len(own):
            return None
        larger = self.model.select([max(pair, key=lambda s: self.model.pi.counts[s])])
        merged = self._fresh(own, pair, [np.arange(len(own))])
        return self._judge(own, pair, [larger, merged], LONE_SWEEPS)

    def refit(self, component: int) -> Move | None:
        """A new component, if the rows show more factors than it has: no sweep revives one."""
        own = self._rows_of([component])
        if not len(own):
            return None
        new = self._fresh(own, [component], [np.arange(len(own))])
        above_noise = new.loadings.mean[0, :, :-1].T ** 2 @ (1 / new.priors.psi) > 1
        if above_noise.sum() <= self.model.select([component]).effective_dimensions[0]:
            return None
        return self._judge(own, [component], [new], LONE_SWEEPS)

    def neighbours(self) -> list[int]:
        """The component that each shares most rows with, or else that best explains its mean."""
        _, evidence = row_evidence(Data.of(self.model.means), project(self.model))
        np.fill_diagonal(evidence, -np.inf)
        touches = self.overlap.max(axis=1) > MIN_SHARED_ROWS
        return np.where(touches, self.overlap.argmax(axis=1), evidence.argmax(axis=0)).tolist()

    def _rows_of(self, components: list[int]) -> Data:
        return self.data.take(np.flatnonzero(np.isin(self.clusters, components)))

    def _fresh(self, own: Data, old: list[int], groups: Groups) -> Model:
        new = components_from(own, groups, self.model.n_factors, self.model.priors)
        after = apply_moves(_without_loadings(self.model), [Move(old, _without_loadings(new), 0)])
        return replace(new, priors=after.priors)

    def _judge(self, own: Data, old: list[int], choices: list[Model], max_sweeps: int) -> Move:
        """Fit the old components and each choice to these rows alone, and take the best choice."""
        settings = replace(
            self.settings,
            learn_noise=len(own) > SHARE_THAT_MOVES_NOISE * len(self.data),
            learn_mean_prior=False,
            learn_concentrations=False,
            deaths=False,
            after_sweep=None,
        )

        def fit(components: Model, max_sweeps: int, rival: float | None) -> State:
            alone = replace(components, priors=replace(components.priors, alpha_star=1.0))
            return converge(own, alone, settings, TOLERANCE_PER_ROW * len(own), max_sweeps, rival)

        before = fit(self.model.select(old), 1, None)
        after = fit(choices[0], max_sweeps, before.F)
        for choice in choices[1:]:
            other = fit(choice, max_sweeps, max(before.F, after.F))
            after = other if other.F > after.F else after
        return Move(old, after.model, after.F - before.F)


def _without_loadings(model: Model) -> Model:
    """The model with mu in place of Lambda~: all that its priors need, and far less to copy."""
    q = model.loadings
    return replace(model, loadings=Loadings(q.mean[..., -1:], q.cov[..., -1:, -1:], q.log_det))


def compatible(moves: list[Move]) -> list[Move]:
    """The moves, best first, without those that need a component that a better one replaces."""
    chosen: list[Move] = []
    taken: set[int] = set()
    for move in sorted(moves, key=lambda move: -move.gain):
        if taken.isdisjoint(move.old):
            chosen.append(move)
            taken.update(move.old)
    return chosen


def apply_moves(model: Model, moves: list[Move]) -> Model:
    """The model after the moves, with a* and b* refitted lest they switch new factors off."""
    old = [component for move in moves for component in move.old]
    model = replace_components(model, old, *(move.new for move in moves))
    a_star, b_star = update_ard_prior(model.nu)
    return replace(model, priors=replace(model.priors, a_star=a_star, b_star=b_star))
