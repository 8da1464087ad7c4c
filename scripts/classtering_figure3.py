"""Fig. 3 of the Classtering report: Cake with 20 labels a class, which reach every quarter."""

import numpy as np
from matplotlib.figure import Figure

from classtering import Classtering
from classtering.cli.demo import narrate_fit
from classtering.drawing import draw_fit
from classtering.experiments.synthetic import cake
from fewlabels.experiments import draw_labels

X, truth = cake()
y = draw_labels(truth, per_class=20, seed=0)  # -1 marks the rows of Y' (Eq. 3)

# The method as printed. A birth is kept if it raises F (Eq. 2-3).
model = Classtering(search="authors", spread_labels=False)
narrate_fit(model, X, y, truth)

# Each quarter needs a component, and each component a label.
quarters = 2 * (X[:, 0] > 0) + (X[:, 1] > 0)
print("Labels in each quarter:", np.bincount(quarters[y >= 0], minlength=4))

figure = Figure(figsize=(6, 6), layout="constrained")
draw_fit(figure.add_subplot(aspect="equal"), model, X, y)
figure.savefig("classtering-figure3.png")
print("Saved classtering-figure3.png")
