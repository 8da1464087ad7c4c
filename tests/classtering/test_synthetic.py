"""The generators and the pictures."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread
from scipy.spatial.distance import cdist

from classtering import Classtering
from classtering.cli.demo import run_demo
from classtering.drawing import draw_ellipse, draw_fit
from classtering.experiments.synthetic import GENERATORS, atom, chain, gauss, ring
from fewlabels.experiments import draw_labels


@pytest.mark.parametrize("generate", GENERATORS.values())
def test_a_seed_gives_one_sample_with_two_even_classes(generate):
    X, classes = generate(501, seed=1)
    assert len(X) == len(classes) == 501
    assert 0.4 < classes.mean() < 0.6
    np.testing.assert_array_equal(X, generate(501, seed=1)[0])
    assert not np.array_equal(X, generate(501, seed=2)[0])


@pytest.mark.parametrize(("generate", "gap"), [(chain, 0.8), (ring, 17.5), (atom, 35)])
def test_the_classes_are_apart(generate, gap):
    X, classes = generate()
    assert gap < cdist(X[classes == 0], X[classes == 1]).min() < 1.2 * gap


def test_an_ellipse_is_at_two_standard_deviations():
    axes, covariance = Figure().subplots(), np.array([[4.0, 1.5], [1.5, 1]])
    draw_ellipse(axes, np.zeros(2), covariance)
    outline = axes.patches[0].get_patch_transform().transform([[1, 0], [0.6, 0.8], [0, -1]])
    np.testing.assert_allclose(np.vecdot(outline @ np.linalg.inv(covariance), outline), 4)


def test_unreached_components_are_dashed():
    X, truth = gauss(300)
    y = draw_labels(truth, 1)
    axes, model = Figure().subplots(), Classtering().fit(X, y)
    draw_fit(axes, model, X, y)
    assert [patch.get_linestyle() == "--" for patch in axes.patches] == model.unreached_.tolist()
    assert model.unreached_.any()


def test_the_demo_prints_and_draws(tmp_path, capsys):
    run_demo(tmp_path / "demo.png", seed=0)
    assert "unlabelled rows: 100.0%" in capsys.readouterr().out
    assert imread(tmp_path / "demo.png").std() > 0.05
