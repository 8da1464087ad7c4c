"""The conformance kit: recorded steps, the first at which a port departs, and scores to reach."""

from fewlabels.conformance.cases import Case, Inputs, Step, read_steps, write_case
from fewlabels.conformance.command import conformance_command
from fewlabels.conformance.compare import Divergence, first_divergence
from fewlabels.conformance.targets import Target

__all__ = [
    "Case",
    "Divergence",
    "Inputs",
    "Step",
    "Target",
    "conformance_command",
    "first_divergence",
    "read_steps",
    "write_case",
]
