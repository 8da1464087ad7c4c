import importlib
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner


class Shell:
    """Runs a command in this process, and holds it to the contract on errors."""

    def __init__(self, main):
        self.main = main

    def invoke(self, line, charset="utf-8"):
        return CliRunner(charset).invoke(self.main, shlex.split(line), catch_exceptions=False)

    def __call__(self, line):
        result = self.invoke(line)
        assert result.exit_code == 0, result.output
        return result.output

    def error(self, line):
        result = self.invoke(line)
        assert result.exit_code != 0
        (message,) = result.stderr.splitlines()
        return message

    def results(self, table, options=""):
        """The three result columns of a fit to the shop's labels."""
        self(f"fit {table} --label kind -o out.csv {options}")
        return self.written("out.csv")

    def written(self, path):
        return pd.read_csv(path)[["cluster", "predicted_class", "confidence"]]


@pytest.fixture
def nearest_mean(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return importlib.import_module("nearest_mean")


@pytest.fixture
def shell(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return Shell


@pytest.fixture
def run(shell, nearest_mean):
    return shell(nearest_mean.main)


@pytest.fixture
def shop(shell):
    """A table with every kind of column, also saved as shop.csv. Rows 0, 3, ... are apples."""
    rng, n = np.random.default_rng(0), 60
    group = np.arange(n) % 3
    table = pd.DataFrame(
        {
            "id": [f"{number:05}" for number in rng.permutation(n) * 7],
            "sold": pd.date_range("2024-01-01", periods=n).strftime("%Y-%m-%d"),
            "weight": (4 * group + rng.normal(0, 0.5, n)).round(2),
            "price": (1200 + 3 * group + rng.normal(0, 0.5, n)).round(2),
            "origin": np.array(["Köln", "Århus", "São Paulo"])[group],
            "remark": [f"crate {number}, picked early; fine" for number in range(n)],
            "kind": np.where(np.arange(n) < 15, np.array(["apple", "pêche", "plum"])[group], ""),
        }
    )
    table.loc[20, "weight"] = np.nan
    table.to_csv("shop.csv", index=False)
    return table
