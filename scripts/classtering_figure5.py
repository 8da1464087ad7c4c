"""Fig. 5 of the Classtering report: Gauss with 2 labels a class, and clusters that hold none."""

from matplotlib.figure import Figure

from classtering import Classtering
from classtering.cli.demo import narrate_fit
from classtering.drawing import draw_fit
from classtering.experiments.synthetic import gauss
from fewlabels.experiments import draw_labels

X, truth = gauss()
y = draw_labels(truth, per_class=2, seed=0)  # -1 marks the rows of Y' (Eq. 3)

# The method as printed. A birth is kept if it raises F (Eq. 2-3).
model = Classtering(search="authors", spread_labels=False)
narrate_fit(model, X, y, truth)

# A component without a label may be a new class. Only another label can tell.
for mean in model.means_[model.unreached_]:
    print(f"No label reaches the cluster at {mean.round(1)}.")

figure = Figure(figsize=(6, 6), layout="constrained")
draw_fit(figure.add_subplot(aspect="equal"), model, X, y)
figure.savefig("classtering-figure5.png")
print("Saved classtering-figure5.png. A grey, dashed component holds no label.")
