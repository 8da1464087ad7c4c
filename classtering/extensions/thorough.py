"""Our extension: a search with several starts, and many births or deaths at a time."""

import math
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import get_args

import numpy as np

from classtering.extensions.acceptance import (
    improves,
    keeps_labels,
    label_errors,
    overtakes,
    owned_classes,
)
from classtering.extensions.groups import exactly, seeded_groups
from classtering.extensions.moves import Kind, Proposer, apply_moves, compatible
from classtering.extensions.overlap import partition
from classtering.model import Data, Model
from classtering.search import Stage
from classtering.starts import Groups, groups_of, k_means_groups, labelled_groups, start_from
from classtering.sweeps import Settings, State, converge

TOLERANCE_PER_ENTRY = 5e-5  # Nats a sweep, for each entry of the table.
FIRST_NOISE_SHARE = 0.9  # The first start tries few factors, and the others many.
LATER_NOISE_SHARE = 0.1
START_SWEEPS = 25
TRIAL_SWEEPS = 20
FINAL_SWEEPS = 40
MAX_ROUNDS = 24
MIN_ROUND_GAIN = 5  # In tolerances.
MAX_FAILURES = 2  # Single moves that may fail in a row.
SETTLED_SHARE = 0.9  # Of a component's rows, past which its move is not tried again.
MAX_COMPONENTS = 300
ROWS_PER_SEED = 50
MAX_K_MEANS_GROUPS = 40
SMALL_TABLE_ROWS = 2000  # Up to here, every start is followed, and the winner is shaken.
MAX_SURPLUS = 2.5  # Times the components of the best model so far.
MIXED_SHARE = 0.15  # Of the given labels that a model gets wrong, past which it mixes classes.
SAMPLE_ROWS = 20_000  # Past twice this, the starts compete on a sample.
ROUNDS_AFTER_SAMPLE = 3  # On all rows, for small groups that the sample has missed.
ENOUGH_AFTER_SAMPLE = 80  # Components, past which those rounds would only refine, and slowly.

type Stages = Generator[Stage, None, State]


def fineness(n: int, K: int) -> tuple[int, int]:
    """The most groups of a class in the second start, and the groups of the third."""
    per_class = min(n // ROWS_PER_SEED, MAX_COMPONENTS) // K
    return per_class, min(math.isqrt(n) // 2, MAX_K_MEANS_GROUPS)


@dataclass(frozen=True)
class ThoroughSearch:
    """The steps of the search. Each yields the stages that it tries and returns its best state."""

    data: Data
    k: int
    settings: Settings
    rng: np.random.RandomState
    n_components: int | None = None  # If given, there are no births or deaths.
    start: int = 0  # The number of the start that is being followed.

    def run(self) -> Stages:
        """The whole search."""
        if len(self.data) > max(2 * SAMPLE_ROWS, 10 * (self.n_components or 0)):
            best = self.fit(self.search_sample(), TRIAL_SWEEPS)
            yield Stage("start", best, True)
            return (yield from self.improve(best, ROUNDS_AFTER_SAMPLE, ENOUGH_AFTER_SAMPLE))
        line, best = yield from self.compare(self.starts())
        if len(self.data) <= SMALL_TABLE_ROWS and not self.n_components:
            best = yield from line.shake(best)
        polished = line.fit(best.model, FINAL_SWEEPS, precision=5)
        best = polished if line.accepts(polished, best) else replace(best, earlier=())
        yield Stage("refit", best, True, line.start)
        return best

    def fit(
        self, model: Model, max_sweeps: int, rival: float | None = None, precision: float = 1
    ) -> State:
        """Sweep over all rows, and give up if the `rival` value of F is out of reach."""
        tolerance = TOLERANCE_PER_ENTRY * self.data.Y.size / precision
        settings = replace(self.settings, deaths=self.n_components is None)
        return converge(self.data, model, settings, tolerance, max_sweeps, rival)

    def accepts(self, trial: State, best: State) -> bool:
        """Whether to go on from the trial.

        The later starts may begin by memorising the labels, so they answer for them only at the
        end, against the first.
        """
        return improves(trial, best) and (self.start > 0 or keeps_labels(self.data, trial, best))

    def starts(self) -> Iterator[Groups]:
        """One group a class; one a labelled row, as far as the rows allow; and k-means."""
        data, n, K = self.data, len(self.data), self.data.n_classes
        if count := self.n_components:
            if count >= K:
                yield exactly(data, seeded_groups(data, count // K, self.rng), count)
            for _ in range(2):
                yield exactly(data, k_means_groups(data, count, self.rng), count)
            return
        yield (groups := seeded_groups(data, 1, self.rng))
        per_class, count = fineness(n, K)
        if len(data.labelled) > K and per_class > 1:
            yield (groups := seeded_groups(data, per_class, self.rng))
        if count > len(groups):
            yield k_means_groups(data, count, self.rng)

    def compare(
        self, starts: Iterable[Groups]
    ) -> Generator[Stage, None, tuple[ThoroughSearch, State]]:
        """Fit each start, improve those with promise, and return the best with its search."""
        winner, best = self, None
        seen: list[tuple[int, float]] = []  # The size and F of each accepted model.
        for number, groups in enumerate(starts):
            line = replace(self, start=number)
            noise_share = LATER_NOISE_SHARE if number else FIRST_NOISE_SHARE
            model = start_from(self.data, groups, self.k, self.settings, noise_share)
            rival = self.entry_bar(len(groups), best, seen)
            trial = line.fit(model, START_SWEEPS, rival)
            followed = best is None or rival < trial.F or owned_classes(trial) > owned_classes(best)
            first = Stage("start", trial, followed, number)
            for stage in chain([first], line.improve(trial, MAX_ROUNDS if followed else 0)):
                yield stage
                if stage.accepted:
                    trial = stage.state
                    seen.append((trial.model.n_components, trial.F))
            if best is None or overtakes(self.data, trial, best):
                winner, best = line, trial
        assert best is not None
        return winner, best

    def entry_bar(self, size: int, best: State | None, seen: list[tuple[int, float]]) -> float:
        """The F that a start of this size must pass to be followed.

        On a large table it is what the earlier starts reached with no more components. But where
        the best model mixes classes, a somewhat finer start may part them, and gets its chance.
        """
        if best is None or len(self.data) <= SMALL_TABLE_ROWS:
            return -math.inf
        finer = 1 < size / best.model.n_components <= MAX_SURPLUS
        if finer and label_errors(self.data, best) > MIXED_SHARE * len(self.data.labelled):
            return -math.inf
        return max((F for S, F in seen if size >= S), default=-math.inf)

    def shake(self, best: State) -> Stages:
        """Start again from the best model's clusters, with many factors and then with few.

        In a small cluster each row bends the factors towards itself, and so stays where the start
        put it. Other factors let it go.
        """
        trial = best
        for noise_share, rival in ((LATER_NOISE_SHARE, None), (FIRST_NOISE_SHARE, best.F)):
            groups = groups_of(partition(self.data, trial.model, self.settings.engine)[0])
            model = start_from(self.data, groups, self.k, self.settings, noise_share)
            trial = self.fit(model, START_SWEEPS, rival)
        accepted = improves(trial, best) and keeps_labels(self.data, trial, best)
        yield Stage("refit", trial, accepted, self.start)
        return trial if accepted else best

    def improve(self, best: State, max_rounds: int, enough: float = math.inf) -> Stages:
        """Repeat a kind of move while it raises F, then turn to another, until none does."""
        worthwhile = MIN_ROUND_GAIN * TOLERANCE_PER_ENTRY * self.data.Y.size
        settled = {kind: np.zeros(len(self.data), dtype=bool) for kind in get_args(Kind.__value__)}
        kinds = list(get_args(Kind.__value__))
        for _ in range(0 if self.n_components else max_rounds):
            if best.model.n_components > enough:
                break
            before = best
            for kind in kinds:
                best = yield from self.try_moves(kind, best, settled)
                gain = best.F - before.F
                if gain > worthwhile:
                    kinds = [kind, *(other for other in get_args(Kind.__value__) if other != kind)]
                    break
            else:
                break
        return best

    def try_moves(self, kind: Kind, best: State, settled_by_kind: dict[Kind, np.ndarray]) -> Stages:
        """Make all promising moves at once. If the exact F does not rise, try fewer, then others.

        A component whose move fails has its rows marked as settled, and is not tried again
        until it has gained other rows.
        """
        model, settled = best.model, settled_by_kind[kind]
        clusters, overlap = partition(self.data, model, self.settings.engine)
        sizes = np.bincount(clusters, minlength=model.n_components)
        done = np.bincount(clusters[settled], minlength=model.n_components)
        subjects = np.flatnonzero(done <= SETTLED_SHARE * sizes).tolist()
        proposer = Proposer(self.data, model, clusters, overlap, self.settings, self.rng)
        promising = proposer.promising(kind, subjects)
        settled |= ~np.isin(clusters, [s for move in promising for s in move.old])
        moves = compatible(promising)
        if kind == "birth":
            moves = moves[: max(MAX_COMPONENTS - model.n_components, 0)]
        count, failures = max(sum(move.gain > 0 for move in moves), 1), 0
        while moves and failures < MAX_FAILURES:
            trial = self.fit(apply_moves(model, moves[:count]), TRIAL_SWEEPS, best.F)
            accepted = self.accepts(trial, best)
            yield Stage(kind, trial, accepted, self.start)
            if accepted:
                changed = np.isin(clusters, [s for move in moves[:count] for s in move.old])
                settled_by_kind["death"][changed] = settled_by_kind["refit"][changed] = False
                return trial
            if count == 1:
                settled |= clusters == moves.pop(0).old[0]
                failures += 1
            count = max(count // 2, 1)
        settled[:] = True
        return best

    def search_sample(self) -> Model:
        """The result of the search on a sample, which favours the labelled rows."""
        size = max(SAMPLE_ROWS, 5 * (self.n_components or 0))
        priority = self.rng.uniform(size=len(self.data))
        for rows in labelled_groups(self.data) if len(self.data.labelled) else []:
            priority[self.rng.permutation(rows)[: max(size // 2 // self.data.n_classes, 1)]] = -1
        sample = self.data.take(np.sort(np.argpartition(priority, size)[:size]))
        for stage in replace(self, data=sample).run():
            model = stage.state.model
        return model
