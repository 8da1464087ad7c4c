from collections import Counter

import numpy as np
import pytest
from msaeclust.experiments.trials import changed_defaults, competitor, ensemble, scaled_dataset
from scipy.stats import entropy

from fewlabels.experiments import draw_labels
from msaeclust import MSAEClust
from msaeclust.experiments.measures import nmi, picture
from msaeclust.experiments.protocol import (
    COUNTS,
    DATA,
    NARROW,
    RIVALS,
    SIZES,
    TABLE_I,
    TODAY,
    VARIANTS,
    WIDE,
    cells_of,
)


def ensembles(preset):
    return [cell.settings for cell in cells_of(preset) if cell.function is ensemble]


def count_draws(preset, size):
    return Counter(
        (cell["data"], cell["per_class"])
        for cell in ensembles(preset)
        for _ in cell["draws"]
        if size in cell["sizes"] and not cell["changes"]
    )


def test_the_paper_preset_is_section_v():
    assert count_draws("paper", 30) == {(d, c): 30 for d in NARROW + WIDE for c in COUNTS}
    for size in SIZES:
        assert all(count_draws("paper", size)[data, 10] >= 10 for data in TABLE_I)
    assert {cell["clusterings"] for cell in ensembles("paper")} == {30}


def test_the_published_preset_has_the_draws_that_the_docs_state():
    expected = {(data, count): 5 for data in NARROW for count in COUNTS}
    expected |= {(data, count): 3 for data in WIDE for count in (10, 30, 50)}
    assert count_draws("published", 30) == expected
    assert count_draws("published", 50) == {(data, 10): 3 for data in TABLE_I}


@pytest.mark.parametrize("preset", ["quick", "published", "paper"])
def test_no_cell_is_listed_twice(preset):
    keys = [cell.key for cell in cells_of(preset)]
    assert len(set(keys)) == len(keys)


@pytest.mark.parametrize("data", DATA)
def test_the_protocol_knows_each_datasets_size(data, data_folder, monkeypatch):
    monkeypatch.setenv("MSAECLUST_DATA", str(data_folder))
    X, truth = scaled_dataset(data)
    assert (*X.shape, len(set(truth))) == DATA[data][1:]
    assert (X.min(), X.max()) == (0, 1)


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


def test_each_variant_changes_the_training(monkeypatch):
    class Started(Exception):
        pass

    def spy(X, members, settings, progress):
        orders = [tuple(everyone) for everyone, _ in members[0].orders]
        raise Started(settings, tuple(m.weights[2].shape for m in members), len(set(orders)))

    monkeypatch.setattr("msaeclust.experiments.trials.train_members", spy)
    seen = set()
    for changes in [{}, *(changes for changes, _ in VARIANTS.values())]:
        with pytest.raises(Started) as started:
            ensemble("iris", 10, [0], [3], 1, changes, False)
        seen.add(started.value.args)
    assert len(seen) == len(VARIANTS) + 1


def test_the_arithmetic_mean_never_raises_nmi():
    assert -0.01 < changed_defaults("iris", 0)["arithmetic NMI"] <= 0
