"""The one way to check an estimator's parameters, and to turn `random_state` into a seed."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np

from fewlabels.errors import InputError

type RandomState = int | np.random.RandomState | np.random.Generator | None


class Rule(NamedTuple):
    """The values that a parameter may take, as a test and in words."""

    allows: Callable[[object], bool]
    text: str


def check_parameters(parameters: Mapping[str, object], rules: Mapping[str, Rule]) -> None:
    """Raise InputError for the first parameter that breaks its rule."""
    for name, rule in rules.items():
        if not rule.allows(parameters[name]):
            raise InputError(f"{name} must be {rule.text}, not {parameters[name]!r}")


def one_seed(random_state: RandomState) -> int:
    """The seed of a whole fit. None takes fresh entropy, and leaves NumPy's global state alone."""
    return int(np.random.default_rng(random_state).integers(2**32))


def whole_from(least: float, text: str) -> Rule:
    def allows(value: object) -> bool:
        return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least

    return Rule(allows, text)


def finite_from(least: float, text: str) -> Rule:
    def allows(value: object) -> bool:
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        return is_number and least <= float(value) < math.inf  # type: ignore[arg-type]

    return Rule(allows, text)


def one_of(*choices: str) -> Rule:
    text = " or ".join(map(repr, choices))
    return Rule(lambda value: isinstance(value, str) and value in choices, text)


def optional(rule: Rule) -> Rule:
    return Rule(lambda value: value is None or rule.allows(value), f"{rule.text}, or None")


def _is_seed(value: object) -> bool:
    generators = np.random.RandomState | np.random.Generator
    return whole_from(0, "").allows(value) or isinstance(value, generators)


def _is_n_jobs(value: object) -> bool:
    return whole_from(-math.inf, "").allows(value) and value != 0


COUNT = whole_from(1, "a whole number of at least 1")
AMOUNT = finite_from(0, "a finite number of at least 0")
POSITIVE = finite_from(math.ulp(0), "a finite number above 0")
SWITCH = Rule(lambda value: isinstance(value, bool | np.bool_), "True or False")
SEED = optional(Rule(_is_seed, "a whole number of at least 0, a NumPy generator"))
N_JOBS = optional(Rule(_is_n_jobs, "a whole number but 0"))
