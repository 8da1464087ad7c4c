"""Fig. 2 of the MSAEClust paper: NMI over all rows, as labels are added (Section V-D)."""

from msaeclust.experiments.claims import COMPETITORS
from msaeclust.experiments.figures import figure_2
from msaeclust.experiments.protocol import COUNTS, OURS, SPAMBASE
from msaeclust.experiments.reproduce import PAPER

# The stored results of `msaeclust reproduce`. All methods had the same labelled rows.
readings = PAPER.published().evidence

# The paper dwells on Spambase, where it says that MSAEClust falls off after 30 labels.
for evidence in readings.values():
    print(evidence.reading.title.ljust(24), *(f"{count:5}" for count in COUNTS))
    for method in (OURS, *COMPETITORS):
        levels = (evidence.level(SPAMBASE, method, count) for count in COUNTS)
        print(f"  {method:22}", *(f"{level.mean:5.2f}" for level in levels))

figure_2(readings).savefig("msaeclust-figure2.png")
print("All datasets are in msaeclust-figure2.png")
