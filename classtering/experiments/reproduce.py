"""`classtering reproduce`."""

from pathlib import Path

from classtering.experiments.claims import CLAIMS
from classtering.experiments.datasets import DATA
from classtering.experiments.evidence import evidence_of
from classtering.experiments.figures import FIGURES
from classtering.experiments.protocol import SENTINELS, cell_of, tolerance
from classtering.experiments.tables import background, tables
from classtering.experiments.trials import SEARCHES
from fewlabels.experiments.command import reproduce_command
from fewlabels.experiments.paper import Paper, Preset, option_name

PLOTTED = ("gauss", "exposed", "chain", "ring", "manifold", "chooses-s", "ard")
PAPER = Paper(
    name="classtering",
    claims=CLAIMS,
    headlines=(*PLOTTED, "cake-improves", "tight", "one-class"),
    plotted=PLOTTED,
    readings=SEARCHES,
    datasets=list(map(option_name, DATA)),
    presets={"quick": Preset(follows_claims=False), "published": Preset(), "paper": Preset((100,))},
    cell_of=cell_of,
    evidence=evidence_of,
    background=background,
    sentinels=SENTINELS,
    tolerance=tolerance,
    figures=FIGURES,
    tables=tables,
    shipped=Path(__file__).with_name("results"),
)
command = reproduce_command(PAPER)
