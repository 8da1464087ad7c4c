"""Section V of the paper: datasets, protocol, claims and figures."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def verdicts() -> pd.DataFrame:
    """A row for each claim and reading, judged on the results that ship with the package."""
    from fewlabels.experiments.reporting import verdicts_frame
    from msaeclust.experiments.reproduce import PAPER

    return verdicts_frame(PAPER.published())
