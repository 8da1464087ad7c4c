"""Fig. 6 of the Classtering report: Gauss with 20 labels a class, some near the boundary."""

import numpy as np
from matplotlib.figure import Figure

from classtering import Classtering
from classtering.cli.demo import narrate_fit
from classtering.drawing import draw_fit
from classtering.experiments.synthetic import gauss
from fewlabels.experiments import draw_labels

X, truth = gauss()
y = draw_labels(truth, per_class=20, seed=0)  # -1 marks the rows of Y' (Eq. 3)

# The method as printed. A birth is kept if it raises F (Eq. 2-3).
model = Classtering(search="authors", spread_labels=False)
narrate_fit(model, X, y, truth)

# The boundary between the classes halves the topmost Gaussian.
top = X[:, 1] > 5.5
print(f"The topmost Gaussian has {np.sum(top & (y >= 0))} labels.")
print(f"It lies in the components {np.unique(model.labels_[top])}.")

figure = Figure(figsize=(6, 6), layout="constrained")
draw_fit(figure.add_subplot(aspect="equal"), model, X, y)
figure.savefig("classtering-figure6.png")
print("Saved classtering-figure6.png")
