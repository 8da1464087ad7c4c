"""Fig. 8 of the Classtering report: Chain with 2 labels a class, on two interlocked circles."""

from matplotlib.figure import Figure

from classtering import Classtering
from classtering.cli.demo import narrate_fit
from classtering.drawing import draw_fit
from classtering.experiments.synthetic import chain
from classtering.experiments.trials import CHAIN_VIEW
from fewlabels.experiments import draw_labels

X, truth = chain()
y = draw_labels(truth, per_class=2, seed=0)  # -1 marks the rows of Y' (Eq. 3)

# The method as printed. A birth is kept if it raises F (Eq. 2-3).
model = Classtering(search="authors", spread_labels=False)
narrate_fit(model, X, y, truth)

# Most components hold no label. They keep the q(beta) that they inherited at birth.
print(f"{model.unreached_.sum()} of the {model.n_components_} components hold no label.")

figure = Figure(figsize=(6, 6), layout="constrained")
draw_fit(figure.add_subplot(aspect="equal"), model, X, y, CHAIN_VIEW)
figure.savefig("classtering-figure8.png")
print("Saved classtering-figure8.png. A grey, dashed component holds no label.")
