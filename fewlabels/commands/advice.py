"""What `check` says of its trial, and what to do about it."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import binomtest

from fewlabels.commands.check import Trial

SIGNIFICANCE = 0.05
SURE = 0.9
SUSPECTS_SHOWN = 10
LABEL_MORE = "Label the rows that fit puts first in label_next"


def summarise(trial: Trial, row_numbers: np.ndarray) -> Iterator[str]:
    """A table of accuracies, and what it shows. `row_numbers` are those of the user's file."""
    folds, width = np.unique(trial.fold), max(map(len, trial.correct))
    yield f"Accuracy on {len(trial.fold):,} hidden labels, and its range over {len(folds)} folds:"
    for name, right in trial.correct.items():
        each = [right[trial.fold == number].mean() for number in folds]
        yield f"  {name:{width}}  {right.mean():6.1%}  ({min(each):.0%} to {max(each):.0%})"
    yield from ("", _on_chance(trial), _on_rivals(trial), _on_labels(trial), _on_confidence(trial))
    suspect = ~trial.correct["committee"] & (trial.confidence > SURE)
    if suspect.any():
        rows = trial.row[suspect][np.argsort(-trial.confidence[suspect])][:SUSPECTS_SHOWN]
        numbers = ", ".join(map(str, row_numbers[rows]))
        yield f"Look again at these rows, whose label the committee is sure is wrong: {numbers}."


def _lead(one: np.ndarray, other: np.ndarray, n_comparisons: int = 1) -> int:
    """+1 or -1 where a sign test on the rows that they disagree on finds a winner, or else 0."""
    wins, losses = int((one & ~other).sum()), int((other & ~one).sum())
    clear = wins != losses and binomtest(wins, wins + losses).pvalue < SIGNIFICANCE / n_comparisons
    return int(np.sign(wins - losses)) if clear else 0


def _scores(one: np.ndarray, other: np.ndarray) -> str:
    return f"{one.mean():.1%} against {other.mean():.1%}"


def _on_chance(trial: Trial) -> str:
    ours, chance = trial.correct["committee"], trial.correct["chance"]
    if _lead(ours, chance) > 0:
        return f"The committee beats chance: {_scores(ours, chance)}."
    return (
        f"These labels cannot show that the committee beats chance: {_scores(ours, chance)}. "
        f"{LABEL_MORE}, or add columns that bear on the class."
    )


def _on_rivals(trial: Trial) -> str:
    (_, ours), (name, own), _, *rivals, _ = trial.correct.items()
    if _lead(own, ours) > 0:
        return f"Fit with --classes method: {name} alone does better, {_scores(own, ours)}."
    rival, theirs = max(rivals, key=lambda pair: pair[1].mean())
    if _lead(ours, theirs, len(rivals)) < 0:
        return (
            f"The committee falls behind {rival}: {_scores(ours, theirs)}. {LABEL_MORE}, and "
            "leave out columns that cannot bear on the class (--ignore)."
        )
    return "Keep fit's default: nothing here does clearly better than the committee."


def _on_labels(trial: Trial) -> str:
    _, (name, with_labels), (_, without), *_ = trial.correct.items()
    scores = f"{with_labels.mean():.1%} with them against {without.mean():.1%} without"
    return {
        1: f"Your labels helped {name}: {scores}.",
        -1: f"Your labels did harm to {name}: {scores}. Look for wrong ones.",
        0: f"Your labels made no clear difference to {name}: {scores}.",
    }[_lead(with_labels, without)]


def _on_confidence(trial: Trial) -> str:
    right = trial.correct["committee"]
    high = trial.confidence >= np.median(trial.confidence)
    if high.all():
        high = trial.confidence > trial.confidence.min()
    if not high.any():
        return "Confidence was the same for every hidden label."
    return (
        f"The committee's more confident guesses were right {right[high].mean():.0%} of the time, "
        f"and the rest {right[~high].mean():.0%}."
    )
