"""The `conformance` command of MSAEClust."""

from collections.abc import Iterator

from fewlabels.conformance import Case, conformance_command
from msaeclust.conformance.answers import answer
from msaeclust.conformance.competitors import competitor_cases
from msaeclust.conformance.inputs import all_inputs
from msaeclust.conformance.target import target

TRAINING_TOLERANCE = 2e-5  # In float32. A step moves a weight by only a thousandth of its size.


def cases() -> Iterator[Case]:
    for name, inputs in all_inputs().items():
        case = Case(name, inputs, list(answer(name, inputs)))
        yield case._replace(float32_tolerance=TRAINING_TOLERANCE) if "algorithm1" in name else case
    yield from competitor_cases()


command = conformance_command("msaeclust", cases, target)
