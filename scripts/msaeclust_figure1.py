"""Fig. 1 of the MSAEClust paper: an autoencoder (a) and a semi-supervised one (b)."""

from msaeclust.layers import Architecture, Widths
from msaeclust.ssae import autoencoder_of, build_ssae

# Landsat has 36 features and 6 classes. Its members have widths in [18, 36) and [9, 18).
ssae = build_ssae(Architecture(n_features=36, widths=Widths([27, 13]), n_classes=6))

print("(a) The encoder (Theta_1) narrows to the bottleneck, and the decoder (Theta_2) mirrors it.")
autoencoder_of(ssae).summary()

print("(b) The same layers, and a classifier (Theta_3) that reads the bottleneck.")
ssae.summary()
