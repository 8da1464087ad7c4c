"""The competitors where memory is short, or where nothing can be written."""

import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from fewlabels.errors import InputError
from msaeclust.competitors import ITML, ITMLKMeans, MPCKMeans, PCKMeans, SeededKMeans, bregman

MODELS = [
    SeededKMeans(max_iter=3),
    PCKMeans(max_iter=3),
    MPCKMeans(max_iter=3),
    ITML(max_iter=2),
    ITMLKMeans(itml=ITML(max_iter=2, n_pairs=100), n_init=1, max_iter=3),
]


def table(n_rows, n_columns, n_classes):
    rows = np.arange(n_rows)
    X = np.random.default_rng(0).random((n_rows, n_columns))
    return X, np.where(rows < 4 * n_classes, rows % n_classes, -1)


def peak_of(model, X, y):
    model.fit(*table(20, 3, 2))  # compiles
    tracemalloc.start()
    try:
        model.fit(X, y)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("shape", [(20_000, 10, 100), (300, 900, 3)], ids=["long", "wide"])
@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_a_fit_is_refused_without_the_memory_that_it_takes(model, shape, monkeypatch):
    X, y = table(*shape)
    peak = peak_of(model, X, y)
    monkeypatch.setattr("fewlabels.memory.free_memory", lambda: 10 * peak)
    model.fit(X, y)
    monkeypatch.setattr("fewlabels.memory.free_memory", lambda: 0.6 * peak)
    with pytest.raises(InputError, match=r"MB is free. Lower n_"):
        model.fit(X, y)


def test_itml_keeps_no_row_for_each_pair():
    model, (X, y) = ITML(max_iter=1), table(400, 100, 100)
    peak = peak_of(model, X, y)
    assert len(model.pairs_) == 400 * 399 / 2
    assert peak < len(model.pairs_) * X[0].nbytes / 4


def test_itml_s_batches_change_nothing(monkeypatch):
    X, y = table(60, 4, 5)
    whole = ITML().fit(X, y).metric_
    monkeypatch.setattr(bregman, "BATCH", bregman.BLOCK)
    np.testing.assert_array_equal(ITML().fit(X, y).metric_, whole)


def test_loops_compile_where_no_cache_can_be_written(tmp_path):
    """Rights don't bind root, so the only cache folder on offer lies under a plain file."""
    (tmp_path / "file").touch()
    nowhere = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache"),
    }
    code = """
from msaeclust.competitors import SeededKMeans, centres
print(SeededKMeans().fit_predict([[0], [1], [8], [9]], [0, -1, -1, 1]), centres.sum_by.stats[0])
"""
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | nowhere)
    assert printed.strip() == b"[0 0 1 1] None"
