"""`msaeclust reproduce`."""

from pathlib import Path

from fewlabels.experiments.command import reproduce_command
from fewlabels.experiments.paper import Paper, Preset
from msaeclust.experiments.claims import CLAIMS
from msaeclust.experiments.datasets import DATASETS
from msaeclust.experiments.evidence import evidence_of
from msaeclust.experiments.figures import FIGURES
from msaeclust.experiments.protocol import SENTINELS, cell_of, tolerance
from msaeclust.experiments.readings import READINGS
from msaeclust.experiments.tables import background, tables

PLOTTED = ("best-on-five", "above-kmeans", "itml-spambase-only", "varied-widths", "labels-help")
PAPER = Paper(
    name="msaeclust",
    claims=CLAIMS,
    headlines=(*PLOTTED, "mpck-leads", "ensemble-size", "varied-are-diverse"),
    plotted=PLOTTED,
    readings={name: reading.title for name, reading in READINGS.items()},
    datasets=DATASETS,
    presets={"quick": Preset(follows_claims=False), "published": Preset(), "paper": Preset((30,))},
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
