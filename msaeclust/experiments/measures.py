"""What the experiments measure: agreement with the classes, and the pictures of Fig. 5."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

from fewlabels.experiments.cells import Json
from fewlabels.experiments.sampling import nmi
from fewlabels.labels import UNLABELLED
from msaeclust.drawing import by_class
from msaeclust.experiments.readings import READINGS

PRINCIPAL_COMPONENTS = 10  # Section V-F
NEIGHBOURS = 10


def scores(truth: np.ndarray, labels: np.ndarray, runs: list[np.ndarray]) -> dict[str, list[float]]:
    """Each run's NMI over all rows (Fig. 2) and over the labelled rows (Fig. 3)."""
    given = labels != UNLABELLED
    return {
        "nmi": [round(nmi(truth, clusters), 5) for clusters in runs],
        "nmi_labelled": [round(nmi(truth[given], clusters[given]), 5) for clusters in runs],
    }


def project(embedding: np.ndarray, seed: int) -> np.ndarray:
    """Section V-F: PCA to ten dimensions, then t-SNE to two."""
    reduced = PCA(min(PRINCIPAL_COMPONENTS, *embedding.shape), random_state=seed)
    return TSNE(random_state=seed).fit_transform(reduced.fit_transform(embedding))


def purity(points: np.ndarray, truth: np.ndarray) -> float:
    """The share of each point's ten nearest neighbours that are of its class."""
    nearest = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(points).kneighbors(return_distance=False)
    return float(np.mean(truth[nearest] == truth[:, None]))


def picture(embedding: np.ndarray, truth: np.ndarray, draw: int) -> dict[str, Json]:
    """How well the projection separates the classes and, for a first draw, each class's points."""
    points = project(embedding, draw)
    found: dict[str, Json] = {"purity": round(purity(points, truth), 5)}
    if draw in (reading.first_draw for reading in READINGS.values()):
        found["points"] = by_class(points.astype(float).round(1), truth)
    return found


def cka(one: np.ndarray, other: np.ndarray) -> float:
    """Linear centred kernel alignment: 1 for embeddings that differ by a rotation and a scale."""
    a, b = (rows - rows.mean(axis=0, dtype=np.float64) for rows in (one, other))
    size = np.linalg.norm(a.T @ a) * np.linalg.norm(b.T @ b)
    return float(np.sum((a.T @ b) ** 2) / size) if size else 0.0  # A dead one resembles nothing.
