import numpy as np
import pytest
from scipy.stats import entropy, ortho_group

from fewlabels.experiments import draw_labels
from fewlabels.experiments.cells import Record
from fewlabels.experiments.paper import Selection, Study
from fewlabels.experiments.reporting import verdicts_frame
from fewlabels.experiments.store import Results
from msaeclust import MSAEClust
from msaeclust.experiments.datasets import scaled_dataset
from msaeclust.experiments.ensembles import ensemble, similarity
from msaeclust.experiments.inverted_itml import inverted_transform
from msaeclust.experiments.measures import cka, nmi, picture
from msaeclust.experiments.protocol import COUNTS, DEVIATIONS, RIVALS, SIX, TODAY
from msaeclust.experiments.reproduce import PAPER
from msaeclust.experiments.rivals import changed_defaults, competitor


def test_the_paper_preset_is_section_v():
    study = Study(PAPER, Results(), Selection(readings=["printed"], preset="paper"))
    cells = [cell.settings for cell in study.background() if cell.function is ensemble]
    trained = {
        (cell["data"], cell["per_class"], *cell["draws"])
        for cell in cells
        if 30 in cell["sizes"] and cell["data"] in SIX
    }
    assert trained == {(data, count, n) for data in SIX for count in COUNTS for n in range(30)}
    assert {cell["clusterings"] for cell in cells} == {30}


@pytest.mark.parametrize(
    ("data", "shape"),
    [
        ("splice-integer", (3190, 60, 3)),
        ("splice-one-hot", (3190, 287, 3)),
        ("landsat", (4435, 36, 6)),
        ("mushroom-integer", (8124, 22, 2)),
        ("mushroom-one-hot", (8124, 117, 2)),
        ("spambase", (4601, 57, 2)),
        ("letter", (20000, 16, 26)),
        ("usps", (9298, 256, 10)),
    ],
)
def test_the_protocol_knows_each_datasets_size(data, shape, data_folder, monkeypatch):
    monkeypatch.setenv("MSAECLUST_DATA", str(data_folder))
    X, truth = scaled_dataset(data)
    assert (*X.shape, len(set(truth))) == shape
    assert (X.min(), X.max()) == (0, 1)


def test_cka_is_the_alignment_of_centred_gram_matrices():
    rng = np.random.default_rng(0)
    one, other, centre = rng.random((30, 4)), rng.random((30, 7)), np.eye(30) - 1 / 30
    a, b = (centre @ rows @ rows.T @ centre for rows in (one, other))
    assert cka(one, other) == pytest.approx(np.sum(a * b) / np.sqrt(np.sum(a * a) * np.sum(b * b)))
    assert cka(one, 3 * one @ ortho_group.rvs(4, random_state=rng) + 5) == pytest.approx(1)


def test_the_old_itml_shrinks_the_column_that_tells_the_classes_apart():
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    X = np.column_stack([0.3 * y + rng.normal(0, 0.02, 40), rng.normal(0, 1, 40)])
    telling, noise = np.linalg.norm(inverted_transform(X, y, rng), axis=0)
    assert telling < 0.5 < 1 < noise


def test_nmi_is_that_of_strehl_and_ghosh():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=200)
    clusters = 3 * truth + rng.integers(5, size=200)
    h_truth, h_clusters, h_joint = (
        entropy(np.bincount(codes)) for codes in (truth, clusters, 2 * clusters + truth)
    )
    expected = (h_truth + h_clusters - h_joint) / np.sqrt(h_truth * h_clusters)
    assert nmi(truth, clusters) == pytest.approx(expected)


def test_a_picture_keeps_separate_classes_apart():
    truth = np.arange(60) % 2
    found = picture(np.random.default_rng(0).normal(size=(60, 30)) + 5 * truth[:, None], truth, 0)
    assert found["purity"] == 1
    assert found["points"]["1"].shape == (30, 2)


@pytest.mark.parametrize("method", ["k-means", *RIVALS, *TODAY])
def test_every_competitor_clusters_iris(method):
    assert min(competitor("iris", method, 10, 0, 2, False)["nmi"]) > 0.7


def test_a_cell_is_what_the_estimator_does():
    X, truth = scaled_dataset("iris")
    model = MSAEClust(ensemble_size=3, epochs=4, random_state=1).fit(X, draw_labels(truth, 10, 1))
    _, row = ensemble("iris", 10, [1], [2, 3], 2, {"epochs": 4}, False)
    assert row["nmi"][0] == round(nmi(truth, model.labels_), 5)
    assert MSAEClust().ensemble_size == 30


def test_each_variant_changes_the_training():
    ablations = [{"equal_widths": True}, {"classification_weight": 0.0}]
    variants = [{}, *ablations, *(changes for changes, _ in DEVIATIONS.values())]
    short = {"epochs": 3, "learning_rate": 0.02, "decay": 0.01}
    outcomes = {tuple(similarity("iris", 0, short | changes).values()) for changes in variants}
    assert len(outcomes) == len(variants)


def test_the_arithmetic_mean_never_raises_nmi():
    assert -0.01 < changed_defaults("iris", 0)["arithmetic NMI"] <= 0


def test_the_quick_preset_is_judged_though_it_has_no_pictures():
    quick, scores = Selection(preset="quick"), {"nmi": [0.5], "nmi_labelled": [0.5]}

    def record(cell):
        value = scores
        if cell.experiment == "ensemble":
            value = [{"draw": cell.settings["draws"][0], "size": 10} | scores]
        return Record(cell.experiment, cell.settings, value, 0, "", {}, cell.revision)

    results = Results(map(record, Study(PAPER, Results(), quick).background()))
    table = verdicts_frame(Study(PAPER, results, quick)).set_index(["id", "reading"])
    assert table.loc[("above-kmeans", "program"), "draws"] == 2
    assert table.loc[("separation", "program"), "draws"] == 0
