"""Fig. 4 of the MSAEClust paper: NMI against the size of the ensemble (Section V-E)."""

from fewlabels.experiments.intervals import mean_interval
from msaeclust.experiments.figures import figure_4
from msaeclust.experiments.protocol import DATA, SIX
from msaeclust.experiments.reproduce import PAPER

# Each draw trained 50 members. A smaller ensemble is the first 10, 20, 30 or 40 of them.
readings = PAPER.published().evidence
nmi_of = readings["printed"].of_size

print("What 40 more members add to the NMI of the first 10:")
for data in SIX:
    gains = [nmi_of(data, 50, draw) - nmi_of(data, 10, draw) for draw in range(5)]
    print(f"{DATA[data].title:10} {mean_interval(gains):+.3f}")

figure_4(readings).savefig("msaeclust-figure4.png")
print("Every size is in msaeclust-figure4.png")
