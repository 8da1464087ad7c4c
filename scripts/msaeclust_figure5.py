"""Fig. 5 of the MSAEClust paper: the embeddings of ITML and MSAEClust (Section V-F)."""

from msaeclust.experiments.figures import figure_5
from msaeclust.experiments.protocol import DATA, OURS, PICTURED
from msaeclust.experiments.reproduce import PAPER

# Each embedding, learnt from 10 labels a class, went through PCA to 10 columns and then t-SNE.
readings = PAPER.published().evidence

# The paper judges by eye. We count how many of a point's ten neighbours are of its class.
for name, evidence in readings.items():
    for data in PICTURED:
        for method in ("ITML", OURS):
            share = evidence.level(data, method, 10, "purity")
            print(f"{name:8} {DATA[data].title:8} {method:10} {share:.2f}")

figure_5(readings).savefig("msaeclust-figure5.png")
print("The projections are in msaeclust-figure5.png")
