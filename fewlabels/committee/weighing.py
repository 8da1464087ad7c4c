"""How much each voice counts, and the accuracy that the result can be expected to have."""

from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import betaincinv, log_softmax, softmax

# In the order of `Voices`. The labels move the weights away from these.
PRIOR_WEIGHTS = {
    "method": 0.25,
    "random forest": 0.55,
    "extra trees": 0.4,
    "logistic regression": 0.2,
    "Gaussian classes": 0.2,
    "label spreading": 0.25,
}
# Of the prior, against the summed log loss. The method's test is never quite blind.
STIFFNESS = np.array([8, 2.5, 2.5, 2.5, 2.5, 2.5])
VETO_FLOOR = 0.1  # Spread over the classes, it keeps one voice from ruling a class out.
SHIFT = 0.4  # how far class shares move from the labels' to the table's
CONFIDENCE_AS_LABELS = 10  # what the mean confidence is worth, in held-out labels
TAIL = 0.025


class Accuracy(NamedTuple):
    """The share of unlabelled rows expected to be right, its 95% range, and the labels tested."""

    mean: float
    low: float
    high: float
    n_tested: int

    def __str__(self) -> str:
        return f"{self.mean:.0%} ({self.low:.0%} to {self.high:.0%})"


class Pool(NamedTuple):
    """Probabilities are the softmax of the voices' weighted logarithms and the classes' offsets."""

    weights: np.ndarray
    offsets: np.ndarray

    @classmethod
    def weigh(cls, held_out: list[np.ndarray], truth: np.ndarray, n_labels: np.ndarray) -> Self:
        """The weights, none negative, that best predict the held-out labels."""
        # Voices that learnt from a label or two a class agree with one another too readily.
        prior = np.array(list(PRIOR_WEIGHTS.values())) * 1.05 / (1 + 0.5 / n_labels.mean())
        logs = np.stack([_floored_log(opinion) for opinion in held_out], axis=-1)
        own = np.arange(len(truth)), truth

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            log_p, strain = log_softmax(logs @ weights, axis=1), weights - prior
            slope = np.tensordot(np.exp(log_p), logs) - logs[own].sum(axis=0)
            return STIFFNESS @ strain**2 - log_p[own].sum(), slope + 2 * STIFFNESS * strain

        bounds, options = [(0, None)] * len(prior), {"ftol": 1e-5}
        best = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        return cls(best.x, np.zeros(len(n_labels)))

    def shifted(self, proba: np.ndarray, n_labels: np.ndarray) -> Self:
        """Lean towards the classes that are commoner among the unlabelled rows than the labelled.

        This is the EM of Saerens, Latinne and Decaestecker (2002), held back by `SHIFT`.
        """
        given, ratio = n_labels / n_labels.sum(), np.ones(len(n_labels))
        for _ in range(20 if len(proba) else 0):
            found = ratio * ((1 / (proba @ ratio)) @ proba) + given * len(given)
            ratio = 1 - SHIFT + SHIFT * found / found.sum() / given
        return self._replace(offsets=np.log(ratio))

    def combine(self, opinions: list[np.ndarray]) -> np.ndarray:
        logs = (weight * _floored_log(p) for weight, p in zip(self.weights, opinions, strict=True))
        return softmax(sum(logs) + self.offsets, axis=1)


def expect_accuracy(held_out: np.ndarray, truth: np.ndarray, unlabelled: np.ndarray) -> Accuracy:
    """From the probabilities of the tested labels, and of a sample of the unlabelled rows.

    Each class counts by its share of the unlabelled rows, so a few labels of a common class
    may decide the result. The range is Clopper and Pearson's, for that many labels.
    """
    rows = unlabelled if len(unlabelled) else held_out
    if not len(truth):
        return Accuracy(float(rows.max(axis=1).mean()) if len(rows) else np.nan, 0.0, 1.0, 0)
    weights = (rows.mean(axis=0)[truth] + 1e-12) / np.bincount(truth)[truth]
    n = weights.sum() ** 2 / (weights @ weights)
    tested = np.average(held_out.argmax(axis=1) == truth, weights=weights)
    tested = np.clip(tested + _ease(held_out.max(axis=1), weights, n, rows.max(axis=1)), 0, 1)
    mean = np.average([tested, rows.max(axis=1).mean()], weights=[n, CONFIDENCE_AS_LABELS])
    n = 1 / (1 / n + (1 / len(unlabelled) if len(unlabelled) else 0))  # Those rows vary too.
    right, wrong = n * mean + 1e-9, n * (1 - mean) + 1e-9
    low, high = betaincinv([right, right + 1], [wrong + 1, wrong], [TAIL, 1 - TAIL])
    return Accuracy(float(mean), float(min(low, mean)), float(max(high, mean)), len(truth))


def _ease(tested: np.ndarray, weights: np.ndarray, n: float, others: np.ndarray) -> float:
    """How much more confident the other rows are than the tested ones, beyond a standard error.

    Rows from the queue were labelled because they are hard, and alone would understate accuracy.
    """
    mean = np.average(tested, weights=weights)
    gap, error = (
        others.mean() - mean,
        np.sqrt(np.average((tested - mean) ** 2, weights=weights) / n),
    )
    return float(np.sign(gap) * max(abs(gap) - error, 0))


def counting_voices(weights: dict[str, float]) -> str:
    """The voices with a twentieth of the weight or more, and their shares, the largest first."""
    shares = {name: weight / (sum(weights.values()) or 1) for name, weight in weights.items()}
    names = sorted((name for name in shares if shares[name] >= 0.05), key=lambda n: -shares[n])
    return ", ".join(f"{name} {shares[name]:.0%}" for name in names) or "none"


def _floored_log(proba: np.ndarray) -> np.ndarray:
    return np.log(proba + VETO_FLOOR / proba.shape[1])
