"""Labels, in the estimators and in tables."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fewlabels.errors import InputError
from fewlabels.labels import encode_labels
from fewlabels.tables.encode.label_column import read_labels
from fewlabels.tables.read import read_table


def column(cells, **options):
    return read_labels(read_table(pd.DataFrame({"y": cells})), "y", **options)


@pytest.mark.parametrize("nothing", [-1, "-1", None, np.nan, pd.NA, ""], ids=repr)
@pytest.mark.parametrize("holder", [list, np.array, lambda y: np.array(y, dtype=object), pd.Series])
def test_every_way_to_say_no_label(nothing, holder):
    classes, codes = encode_labels(holder(["a", nothing, "b"]), 3)
    assert (classes.tolist(), codes.tolist()) == (["a", "b"], [0, -1, 1])


@given(st.lists(st.none() | st.integers(0, 9), min_size=1))
def test_codes_lead_back_to_the_labels(y):
    classes, codes = encode_labels(y, len(y))
    assert [None if code < 0 else classes[code] for code in codes] == y


@pytest.mark.parametrize("y", [[-1, 1, 1], [-1, 0, 1, None]])
def test_minus_one_is_never_lost_silently(y):
    with pytest.raises(ValueError, match="unlabelled="):
        encode_labels(y, len(y))
    with pytest.raises(ValueError, match="--unlabelled"):
        column(y)
    assert encode_labels(y, len(y), None).classes[0] == column(y, unlabelled="").y[0] == -1
    assert encode_labels(y, len(y), -1).codes[0] == -1
    assert column(y, unlabelled="-1").y[0] is None


@pytest.mark.parametrize(
    ("cells", "y"),
    [
        (["a", "", "?", " b ", "-1"], ["a", None, None, "b", None]),
        (["-1", "1", ""], [-1, 1, None]),
        (["0", "1.0", "1", "-1"], [0, 1, 1, None]),
        (["1.1", "1.10", "01"], ["1.1", "1.10", "01"]),
        (["+", "-", ""], ["+", "-", None]),
        (["é", "e\u0301"], ["é", "é"]),
        (["spam", "Spam", "spam", "SPAM", "no", "no", "No"], ["spam"] * 4 + ["no"] * 3),
    ],
)
def test_a_label_column(cells, y):
    assert column(cells).y.tolist() == y


def test_merged_spellings_are_reported_and_can_be_kept():
    assert "'Spam', 'spam' are one class" in column(["Spam", "spam"]).notes[1]
    assert column(["Spam", "spam"], case="keep").n_classes == 2


@pytest.mark.parametrize(
    "cells",
    [["a", "A"], ["AA", "Aa", "aa"], ["AAA", "Aaa"], ["AaBb", "aaBb"], ["type a", "type A"]],
)
def test_case_that_may_carry_meaning_needs_the_option(cells):
    with pytest.raises(ValueError, match="--label-case"):
        column(cells)
    assert column(cells, case="keep").y.tolist() == cells
    assert column(cells, case="merge").n_classes == 1


def in_python(cells, **options):
    classes, codes = encode_labels(cells, len(cells), **options)
    return [None if code < 0 else classes[code] for code in codes]


@pytest.mark.parametrize("word", ["unlabeled", "Unlabelled", "no label", "NOT_LABELED", "?"])
def test_a_plain_word_is_no_label_however_rare(word):
    cells, y = ["a", "a", "b", word, ""], ["a", "a", "b", None, None]
    assert column(cells).y.tolist() == in_python(cells) == in_python(cells, unlabelled=-1) == y
    assert word in in_python(cells, unlabelled=None)


@pytest.mark.parametrize("word", ["Unknown", "none", "NA", "n/a", "<NA>", "-"])
def test_a_doubtful_word_is_no_label_where_it_stands_for_the_blanks(word):
    cells, y = ["a", "b", *[word] * 3], ["a", "b", None, None, None]
    assert column(cells).y.tolist() == y
    assert f"{word!r} fills most" in column(cells).notes[-1]
    with pytest.warns(UserWarning, match="fills most"):
        assert in_python(cells) == y
    assert column(cells, unlabelled="").y.tolist() == in_python(cells, unlabelled=None) == cells


@pytest.mark.parametrize("others", [[], ["NA", "NA", "NA", ""], ["NA", "NA", "NA", "unlabeled"]])
def test_elsewhere_a_doubtful_word_needs_the_option(others):
    cells = ["EU", "NA", *others]
    with pytest.raises(InputError, match=r"row 2.*--unlabelled 'NA'"):
        column(cells)
    with pytest.raises(InputError, match="unlabelled='NA'"):
        in_python(cells)
    assert column(cells, unlabelled="NA").y.tolist()[:2] == ["EU", None]
    assert column(cells, unlabelled="").y.tolist()[:2] == ["EU", "NA"]


def test_a_second_doubtful_word_is_not_swept_away():
    cells = ["mild", "none", *["NA"] * 5]
    with pytest.raises(InputError, match="'none', which could be a class"):
        column(cells)
    assert column(cells, unlabelled="NA").n_classes == 2


@pytest.mark.parametrize(
    ("word", "present"),
    [("unlabelled", "unlabeled"), ("NA", "N/A"), ("pending", "Pending"), ("-99", "-999")],
)
def test_a_word_that_nearly_matches_is_an_error(word, present):
    with pytest.raises(InputError, match=f"Did you mean {present!r}"):
        column(["1", "2", present], unlabelled=word)
    assert column(["1", "2"], unlabelled=word).n_classes == 2


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint64])
def test_minus_one_in_an_unsigned_type(dtype, nearest_mean):
    y, expected = np.array([0, 1, -1]).astype(dtype), [0, 1, None]
    assert in_python(y) == in_python(pd.Series(y), unlabelled=-1) == expected
    assert in_python(list(y)) == column(y).y.tolist() == expected
    with_blank = pd.array(y).take([0, 1, 2, -1], allow_fill=True)
    assert in_python(with_blank, unlabelled=-1) == [*expected, None]
    assert nearest_mean.NearestMean().fit([[0], [1], [2]], y).score([[0], [1], [2]], y) == 1


@pytest.mark.parametrize("y", [[0, 255], [1, 255], range(256)])
def test_255_may_be_a_class(y):
    with pytest.raises(InputError, match="unlabelled=255"):
        in_python(np.array(y, dtype=np.uint8))
    assert in_python(np.array(y, dtype=np.uint8), unlabelled=None) == list(y)


@pytest.mark.parametrize(("y", "cause"), [([1, 2], "3 rows"), ([1, np.inf, 2], "infinity")])
def test_bad_labels(y, cause):
    with pytest.raises(ValueError, match=cause):
        encode_labels(y, 3)


def test_score_counts_labelled_rows_only(nearest_mean):
    X = [[0], [1], [9], [10]]
    model = nearest_mean.NearestMean().fit(X, ["a", None, None, "b"])
    assert model.score(X, ["a", -1, "a", "unknown"]) == 0.5
    assert model.score(X, ["a", "new", "b", "b"]) == 0.75
    with pytest.warns(UndefinedMetricWarning):
        assert model.score(X, [None] * 4) == 0


def test_labels_reach_a_pipeline_and_a_search(nearest_mean):
    X, truth = make_blobs(200, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    y = np.where(np.arange(200) % 5 == 0, truth, -1)
    pipeline = make_pipeline(StandardScaler(), nearest_mean.NearestMean())
    assert np.mean(pipeline.fit_predict(X, y) == truth) > 0.9
    assert GridSearchCV(pipeline, {"nearestmean__seconds": [0, 1]}).fit(X, y).best_score_ == 1
