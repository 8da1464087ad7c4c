"""MSAEClust: Ienco and Pensa, "Semi-Supervised Clustering with Multiresolution Autoencoders"."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from msaeclust.estimator.clusterer import MSAEClust

__all__ = ["MSAEClust"]


def __getattr__(name: str) -> type[MSAEClust]:
    if name != "MSAEClust":  # on demand, so that `--help` doesn't wait for scikit-learn
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from msaeclust.estimator.clusterer import MSAEClust

    return MSAEClust
