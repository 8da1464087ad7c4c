"""A fit takes the memory and the cores that it may, or is refused before it starts."""

import threading
import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from classtering import Classtering
from classtering.engine import hidden
from classtering.estimator import forecast
from fewlabels.errors import InputError
from fewlabels.experiments import draw_labels


def peak_bytes(function, *arguments):
    tracemalloc.start()
    try:
        function(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_too_little_memory_is_refused_before_any_work(monkeypatch):
    monkeypatch.setattr("fewlabels.memory.free_memory", lambda: 5e8)
    monkeypatch.delattr("classtering.scaling.Scaling.of")
    with pytest.raises(InputError, match=r"300 x 19,000.* GB of memory.* 500 MB.*n_factors"):
        Classtering().fit(np.zeros((300, 19_000)))


def test_the_shape_alone_can_show_that_memory_is_short(monkeypatch):
    monkeypatch.setattr("fewlabels.memory.free_memory", lambda: 5e8)
    Classtering().check_size(300, 1_000, 3)
    with pytest.raises(InputError, match="300 x 19,000"):
        Classtering().check_size(300, 19_000, 3)


def test_a_search_that_outgrows_the_memory_ends_in_a_message(monkeypatch):
    free = iter([1e9])
    monkeypatch.setattr("fewlabels.memory.free_memory", lambda: next(free, 0))
    monkeypatch.setattr(forecast, "WORTH_CHECKING", 0)
    with pytest.raises(InputError, match="2 components"):
        Classtering(search="authors").fit(make_blobs(random_state=0)[0])


def test_the_forecast_covers_the_memory_of_a_wide_fit(monkeypatch):
    X, group = make_blobs(100, 400, random_state=0)
    model = Classtering(n_jobs=1)
    peak = peak_bytes(model.fit, X, draw_labels(group, 3))
    monkeypatch.setattr(forecast, "THREAD_BYTES", 0)
    monkeypatch.setattr("fewlabels.memory.free_memory", lambda: peak)
    with pytest.raises(InputError, match="memory"):
        model.fit(X, draw_labels(group, 3))
    monkeypatch.setattr("fewlabels.memory.free_memory", lambda: 3 * peak)
    assert model.fit(X, draw_labels(group, 3)).n_components_ == 3


def test_predict_holds_few_rows_of_class_probabilities():
    X = np.random.default_rng(0).normal(size=(20_000, 2))
    model = Classtering(n_components=1).fit(X[:1000], np.arange(1000))
    assert peak_bytes(model.predict, X) < 8 * 20_000 * 1000 / 4


def test_a_wide_table_is_forecast_to_be_slow():
    assert Classtering().expected_seconds(150, 4, 3) < 1
    assert Classtering().expected_seconds(300, 19_000, 3) > 30


@pytest.mark.parametrize(("n_jobs", "cores", "most"), [(None, 3, 3), (8, 2, 2), (1, 2, 1)])
def test_threads_change_no_bit_and_never_outnumber_the_cores(monkeypatch, n_jobs, cores, most):
    X, group = make_blobs(300, random_state=0)
    y = draw_labels(group, 3)
    monkeypatch.setattr(hidden, "BLOCK_ENTRIES", 1)
    monkeypatch.setattr(hidden, "MIN_BLOCK_ROWS", 50)
    alone = Classtering(n_components=3, n_jobs=1).fit(X, y)
    used, sum_block, before = set(), hidden.sum_block, set(threading.enumerate())

    def watched(*arguments):
        used.add(threading.current_thread())
        return sum_block(*arguments)

    monkeypatch.setattr(hidden, "sum_block", watched)
    monkeypatch.setattr("joblib.cpu_count", lambda **options: cores)
    monkeypatch.setattr("multiprocessing.parent_process", lambda: None)
    shared = Classtering(n_components=3, n_jobs=n_jobs).fit(X, y)
    np.testing.assert_array_equal(shared.history_, alone.history_)
    np.testing.assert_array_equal(shared.confidence_, alone.confidence_)
    assert len(used) <= most
    assert (used <= before) == (most == 1)
    assert not any(thread.is_alive() for thread in used - before)
