"""Fig. 9 of the Classtering report: Ring with 2 labels a class, on a ring around a disc."""

from matplotlib.figure import Figure

from classtering import Classtering
from classtering.cli.demo import narrate_fit
from classtering.drawing import draw_fit
from classtering.experiments.synthetic import ring
from fewlabels.experiments import draw_labels

X, truth = ring()
y = draw_labels(truth, per_class=2, seed=0)  # -1 marks the rows of Y' (Eq. 3)

# The method as printed. A birth is kept if it raises F (Eq. 2-3).
model = Classtering(search="authors", spread_labels=False)
narrate_fit(model, X, y, truth)

# Most components hold no label. They keep the q(beta) that they inherited at birth.
print(f"{model.unreached_.sum()} of the {model.n_components_} components hold no label.")

figure = Figure(figsize=(6, 6), layout="constrained")
draw_fit(figure.add_subplot(aspect="equal"), model, X, y)
figure.savefig("classtering-figure9.png")
print("Saved classtering-figure9.png. A grey, dashed component holds no label.")
