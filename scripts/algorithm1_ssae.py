"""Algorithm 1 of the MSAEClust paper: train one semi-supervised autoencoder, on the wine data."""

import numpy as np
from sklearn.datasets import load_wine

from fewlabels.experiments import draw_labels
from msaeclust.layers import Architecture, Network, Widths
from msaeclust.member import Settings, initial_weights
from msaeclust.multiresolution import extract_embedding, unit_scale
from msaeclust.ssae import ssae_with
from msaeclust.training import compile_phases, descend_all, descend_labelled

# Require: X^u and X^l, N_EPOCHS, fl_size, b_size.
raw, truth = load_wine(return_X_y=True)
y = draw_labels(truth, per_class=10, seed=0)  # -1 marks the rows of X^u
labelled = np.flatnonzero(y >= 0)
fl_size, b_size = 10, 5
# The paper takes 200 epochs at a tenth of this rate. This is quicker to watch.
settings = Settings(epochs=20, learning_rate=5e-3)
rng = np.random.default_rng(0)

# Line 2: X holds every row, labelled or not. The sigmoid output needs it in [0, 1].
X = unit_scale(raw, raw.min(axis=0), raw.max(axis=0))

# Line 3: initSSAE(fl_size, b_size). The autoencoder shares all its layers with the SSAE.
architecture = Architecture(X.shape[1], Widths([fl_size, b_size]), n_classes=3)
ssae = ssae_with(Network(architecture, initial_weights(architecture, rng)))
autoencoder = compile_phases(ssae, settings)

print("epoch    Eq. 4    Eq. 3    accuracy on X^u")
for epoch in range(1, settings.epochs + 1):  # lines 1, 4 and 9
    # Lines 5-6: descend the reconstruction loss (Eq. 4) on all rows.
    l_ae = descend_all(autoencoder, X[rng.permutation(len(X))], settings)

    # Lines 7-8: descend reconstruction plus lambda times cross-entropy (Eq. 3) on X^l.
    order = rng.permutation(labelled)
    l_ssae = descend_labelled(ssae, X[order], y[order], settings)

    _, logits = ssae(X[y < 0])
    accuracy = np.mean(np.argmax(logits, axis=1) == truth[y < 0])
    print(f"{epoch:5}  {l_ae:7.3f}  {l_ssae:7.3f}    {accuracy:.2f}")

# Line 11: return the weights. Algorithm 2 keeps only what Theta_1 makes of the rows.
embedding = extract_embedding(Network(architecture, ssae.get_weights()), X)
for name in range(3):
    print(f"Mean bottleneck output of class {name}: {embedding[truth == name].mean(0).round(2)}")
