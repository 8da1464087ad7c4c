"""Section 3 of the report: sets, claims and figures."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def verdicts() -> pd.DataFrame:
    """A row for each claim and search, judged on the results that ship with the package."""
    from classtering.experiments.reproduce import PAPER
    from fewlabels.experiments.reporting import verdicts_frame

    return verdicts_frame(PAPER.published())
