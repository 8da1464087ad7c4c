"""`classtering conformance`: the kit that docs/porting-classtering.md specifies.

inputs.py    each case's inputs, made so that every branch of the literal engine matters
answers.py   the steps that the literal engine takes from them
target.py    a table, and the scores that a whole port should reach on it
starter/     a port to fill in
"""

from collections.abc import Iterator

from classtering.conformance.answers import answer
from classtering.conformance.inputs import all_inputs
from classtering.conformance.target import target
from fewlabels.conformance import Case, conformance_command

FLOAT32_TOLERANCE = 2e-4
SEARCH_TOLERANCE = 1e-7  # Rounding adds up over hundreds of sweeps.


def cases() -> Iterator[Case]:
    for name, inputs in all_inputs().items():
        case = Case(name, inputs, list(answer(name, inputs)), FLOAT32_TOLERANCE)
        yield case._replace(float64_tolerance=SEARCH_TOLERANCE) if "search" in name else case


command = conformance_command("classtering", cases, target)
