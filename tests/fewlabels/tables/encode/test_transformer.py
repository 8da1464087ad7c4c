"""TableEncoder."""

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from fewlabels import Committee, TableEncoder
from fewlabels.errors import InputError


@parametrize_with_checks([TableEncoder()])
def test_scikit_learns_contract(estimator, check):
    check(estimator)


def test_a_pipeline_gives_the_commands_result(run, shop, nearest_mean):
    frame = pd.read_csv("shop.csv")
    model = Committee(nearest_mean.NearestMean())
    pipeline = make_pipeline(TableEncoder(), model).fit(frame, frame.kind)
    results = run.results("shop.csv")
    assert pipeline[-1].transduction_.tolist() == results.predicted_class.tolist()
    np.testing.assert_allclose(pipeline[-1].confidence_, results.confidence, atol=1e-4)
    assert "Left out (free text): 'remark'." in pipeline[0].summary_
    with pytest.raises(InputError, match="different indexes"):
        pipeline.fit(frame, frame.kind[::-1])


def test_new_rows_take_the_fits_medians_and_categories():
    old = pd.DataFrame({"x": [1, 2, 9, -999], "site": pd.Categorical([7, 7, 7, 8])})
    new = pd.DataFrame({"site": [8, 5], "extra": 0, "x": [None, "4"]}, index=["p", "q"])
    encoder = TableEncoder(missing=-999).set_output(transform="pandas").fit(old)
    assert encoder.transform(new).to_dict("index") == {
        "p": {"x": 2, "site=7": 0, "site=8": 1},
        "q": {"x": 4, "site=7": 0.75, "site=8": 0.25},
    }


def test_parameters_override_the_cells():
    rows = [[1, "1,234", 0.5], [2, "950", 0.7], [1, "7", 0.1]]
    encoder = TableEncoder(categorical=0, ignore=[2], decimal=",")
    assert encoder.fit_transform(rows).tolist() == [[1, 0, 1.234], [0, 1, 950], [1, 0, 7]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "'heavy' where a number should be. Mend it, or use categorical=, ignore= or missing="),
        ({"ignore": "hue"}, "no column 'hue'"),
        ({"decimal": ";"}, "decimal must be"),
    ],
)
def test_mistakes_name_the_parameters(options, cause):
    with pytest.raises(InputError, match=cause):
        TableEncoder(**options).fit(pd.DataFrame({"x": [1.5, 2.5, "heavy"]}))
