"""Classtering's variational sweep: each update raises the bound F of Eq. 2-3, here on Gauss.

The report gives the bound and no updates. docs/derivation.md derives them.
"""

from dataclasses import replace

import numpy as np

from classtering.bound import lower_bound
from classtering.experiments.synthetic import gauss
from classtering.hyperparameters import update_mean_prior, update_psi
from classtering.model import Data
from classtering.scaling import Scaling
from classtering.starts import k_means_groups, start_from
from classtering.sweeps import Settings
from classtering.updates import update_beta, update_hidden, update_loadings, update_nu, update_pi
from fewlabels.experiments import draw_labels

# Y with its labels C (Eq. 2), and Y' without (Eq. 3), which -1 marks.
X, truth = gauss()
data = Data.of(Scaling.of(X).apply(X), draw_labels(truth, per_class=2), n_classes=2)

# Eq. 1, with S = 5 analysers of one factor. `model` is q(Theta), and `sums` stands for q(H).
groups = k_means_groups(data, 5, np.random.RandomState(0))
model = start_from(data, groups, k=1, settings=Settings())
sums = update_hidden(data, model)

columns = ("q(Lambda~)", "q(nu)", "q(pi)", "q(beta)", "priors", "q(x), q(I)")
print("F after each update\nsweep", *(f"{name:>11}" for name in columns))
for number in range(1, 9):
    F = []
    # Eq. 2, second and last lines: regress the rows on their factors, for Lambda and mu at once.
    model = replace(model, loadings=update_loadings(sums, model.nu, model.priors))
    F.append(lower_bound(model, sums).total)

    # Second line: a short column of Lambda gets a high precision, which is ARD.
    model = replace(model, nu=update_nu(model.loadings, model.priors))
    F.append(lower_bound(model, sums).total)

    # First and third lines: count each component's rows, and then its rows of each class.
    model = replace(model, pi=update_pi(sums, model.priors))
    F.append(lower_bound(model, sums).total)
    model = replace(model, beta=update_beta(sums, model.priors))
    F.append(lower_bound(model, sums).total)

    # Psi, mu* and nu* have no posterior. They take the values that maximise F.
    psi = update_psi(sums, model.loadings)
    mu_star, nu_star = update_mean_prior(model.loadings)
    model = replace(model, priors=replace(model.priors, psi=psi, mu_star=mu_star, nu_star=nu_star))
    F.append(lower_bound(model, sums).total)

    # The sums over rows in Eq. 2 and 3: each row's factors, then its component and class.
    sums = update_hidden(data, model)
    F.append(lower_bound(model, sums).total)
    print(f"{number:5}", *(f"{value:11.3f}" for value in F))

print("\nThe terms of F, in the order of Eq. 2")
for name, term in lower_bound(model, sums)._asdict().items():
    print(f"{name:16} {term.sum():9.2f}")

print("\nrows  labelled  E[beta]")
for size, labelled, beta in zip(sums.sizes, sums.labelled, model.beta.mean, strict=True):
    print(f"{size:4.0f}  {labelled.sum():8.0f}  {beta.round(2)}")
print("Where no row is labelled, E[beta] only echoes its start: the nearest label's class.")
