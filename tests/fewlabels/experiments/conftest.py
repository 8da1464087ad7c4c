import importlib
import time
from pathlib import Path

import pytest


@pytest.fixture
def toy(monkeypatch, tmp_path):
    """The toy paper, importable in child processes too, with `tmp_path` as working folder."""
    monkeypatch.syspath_prepend(Path(__file__).parent)
    monkeypatch.chdir(tmp_path)
    return importlib.import_module("toy_paper")


class Calls:
    """The calls of the toy experiment so far, in any process."""

    def __init__(self, path):
        self.path = path
        path.touch()

    def pairs(self):
        return [tuple(map(int, line.split())) for line in self.path.read_text().splitlines()]

    def seeds(self):
        return [seed for seed, _ in self.pairs()]

    def wait_until_hanging(self, seed):
        """The id of the process that hangs in this seed's cell."""
        deadline = time.monotonic() + 100
        while self.path.with_name(f"hang-{seed}").exists():
            assert time.monotonic() < deadline, f"cell {seed} never started"
            time.sleep(0.02)
        return next(pid for called, pid in self.pairs() if called == seed)


@pytest.fixture
def cluster(toy):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        yield cluster


@pytest.fixture
def calls(tmp_path):
    return Calls(tmp_path / "calls")
