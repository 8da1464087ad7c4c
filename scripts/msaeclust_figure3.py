"""Fig. 3 of the MSAEClust paper: NMI over the labelled rows alone (Section V-D)."""

from msaeclust.experiments.figures import figure_3
from msaeclust.experiments.protocol import OURS, RIVALS, SPAMBASE
from msaeclust.experiments.reproduce import PAPER

readings = PAPER.published().evidence

# The paper says that on Spambase MSAEClust fits the labels best, without doing best on all rows.
print("Spambase, 30 labels a class: NMI on the labelled rows, and on all")
for method in (OURS, *RIVALS):
    levels = (readings["printed"].level(SPAMBASE, method, 30, m) for m in ("nmi_labelled", "nmi"))
    print(method.ljust(14), *(f"{level.mean:5.2f}" for level in levels))

figure_3(readings).savefig("msaeclust-figure3.png")
print("All datasets are in msaeclust-figure3.png")
