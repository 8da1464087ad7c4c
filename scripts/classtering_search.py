"""Classtering's birth and death search: F chooses the number of components (Section 2), on Gauss.

The report leaves the search to Ghahramani and Beal. This is that of the authors' program.
"""

import numpy as np
from matplotlib.figure import Figure

from classtering.experiments.synthetic import gauss
from classtering.model import Data
from classtering.scaling import Scaling
from classtering.search import splits
from classtering.starts import k_means_groups, labelled_groups, start_from
from classtering.sweeps import Settings, converge
from fewlabels.experiments import draw_labels

X, truth = gauss()
data = Data.of(Scaling.of(X).apply(X), draw_labels(truth, per_class=2), n_classes=2)
settings, tolerance, max_sweeps = Settings(), 0.01, 300

# Start with one component a class, from the labelled rows, and sweep until F (Eq. 2-3) settles.
start = start_from(data, labelled_groups(data), k=1, settings=settings)
best = converge(data, start, settings, tolerance, max_sweeps)
tried = [(best, True)]
print(f"start    S = {best.model.n_components}  F = {best.F:8.1f}")

born = True
while born:
    born = False
    # Birth: halve a parent along its longest axis. Both children inherit its q(beta).
    for proposal in splits(data, best):  # The parents come worst F per row first.
        # Death: during these sweeps, a component that holds less than a row is removed.
        trial = converge(data, proposal, settings, tolerance, max_sweeps)
        # F pays for each component through its KL terms, so it compares models of any S.
        born = tolerance < trial.F - best.F
        tried.append((trial, born))
        outcome = "kept" if born else "undone"
        print(f"split    S = {trial.model.n_components}  F = {trial.F:8.1f}  {outcome}")
        if born:
            best = trial
            break
print(f"No split raises F, so the search ends with S = {best.model.n_components}.")
print("Where a split left S as it was, a child died and the sweeps only polished the rest.")

# Deaths are easier to see from the other side: start with too many, and only sweep.
crowd = start_from(data, k_means_groups(data, 20, np.random.RandomState(0)), 1, settings)
thinned = converge(data, crowd, settings, tolerance, max_sweeps)
print(f"From S = 20, deaths alone leave S = {thinned.model.n_components}, F = {thinned.F:.1f}.")

figure = Figure(figsize=(8, 4), layout="constrained")
axes, done = figure.subplots(), 0
for state, kept in tried:
    axes.plot(done + np.arange(len(state.history)), state.history, color="C0" if kept else "0.7")
    done += len(state.history)
axes.set(xlabel="Sweeps", ylabel="F", title="Splits that are kept (blue) and undone (grey)")
axes.set_ylim(tried[0][0].F - 100, best.F + 100)
figure.savefig("classtering-search.png")
print("F along the search is in classtering-search.png")
