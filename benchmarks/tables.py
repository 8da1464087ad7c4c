"""The cost of the work around a fit, beside plain pandas, and how it grows.

Each case reads a table, encodes it and writes it again with results. The peer is the shortest
pandas script for that job: it is told the format, and checks and escapes nothing.
"""

import json
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from timing import cpu_seconds

from fewlabels.tables.encode.label_column import read_labels
from fewlabels.tables.encode.recipe import Recipe
from fewlabels.tables.read import Layout, read_table
from fewlabels.tables.writing import write_results

SHAPES = [(200, 4), (20_000, 4), (200_000, 4), (200, 800), (2_000, 800)]
WORKBOOK_CELLS = 200_000
# Name: extension and pandas options.
FORMATS = {
    "csv": ("csv", {}),
    "csv with decimal commas": ("csv", {"sep": ";", "decimal": ","}),
    "parquet": ("parquet", {}),
    "xlsx": ("excel", {}),
}


def make_table(n_rows, n_columns):
    """Three groups in numeric columns and one category, with an identifier and 30 labels."""
    rng = np.random.default_rng(0)
    group = np.arange(n_rows) % 3
    numbers = rng.normal(size=(n_rows, n_columns - 1)) + 4 * group[:, None]
    return (
        pd.DataFrame(numbers.round(4))
        .add_prefix("x")
        .assign(
            colour=rng.choice(["red", "green", "blue"], n_rows),
            id=[f"row-{number}" for number in range(n_rows)],
            label=np.where(np.arange(n_rows) < 30, np.array(["a", "b", "c"])[group], None),
        )
    )


def ours(source, target):
    table = read_table(source, Layout(label="label"))
    read_labels(table, "label")
    features = Recipe.learn(table, "label", {}).apply(table)
    results = {"cluster": pa.array(np.zeros(len(table.rows), dtype=int))}
    write_results(target, table, "label", features.numbers, results)


def plain_pandas(source, target, kind, options):
    engine = {"engine": "openpyxl"} if kind == "excel" else {}
    table = getattr(pd, f"read_{kind}")(source, **options, **engine)
    X = pd.get_dummies(table.drop(columns=["id", "label"]), dtype=float)
    X.fillna(X.median()).to_numpy()
    getattr(table.assign(cluster=0), f"to_{kind}")(target, index=False, **options)


def least_seconds(function, *args):
    """The least of up to three runs."""
    times = []
    while len(times) < 3 and sum(times) < 1:
        times.append(cpu_seconds(function, *args))
    return min(times)


def time_formats(folder):
    for n_rows, n_columns in SHAPES:
        table = make_table(n_rows, n_columns)
        for name, (kind, options) in FORMATS.items():
            if kind == "excel" and n_rows * n_columns > WORKBOOK_CELLS:
                continue
            source, target = (folder / f"{stem}.{name.split()[0]}" for stem in ("in", "out"))
            getattr(table, f"to_{kind}")(source, index=False, **options)
            seconds = least_seconds(ours, source, target)
            peer = least_seconds(plain_pandas, source, target, kind, options)
            yield {
                "format": name,
                "rows": n_rows,
                "columns": n_columns,
                "cpu_seconds": round(seconds, 3),
                "microseconds_a_cell": round(1e6 * seconds / table.size, 2),
                "times_faster_than_pandas": round(peer / seconds, 2),
            }


def wall_seconds(folder, line, status=0):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", *line.split()], cwd=folder, capture_output=True)
    assert done.returncode == status, done.stderr
    return round(time.perf_counter() - start, 2)


def time_verbs(folder):
    """Whole commands, start-up included, with a model so small that the rest shows."""
    small = "--label label --n-components 3 --n-factors 1"
    for n_rows, n_columns in SHAPES[::2]:
        make_table(n_rows, n_columns).to_csv(folder / "t.csv", index=False)
        lines = {
            "fit": f"fit t.csv {small} -o out.csv --model m --report r.html",
            "predict": "predict m t.csv -o out.csv",
            "check": f"check t.csv {small} --folds 2",
        }
        yield {
            "rows": n_rows,
            "columns": n_columns,
            **{verb: wall_seconds(folder, f"classtering {line}") for verb, line in lines.items()},
            "help": wall_seconds(folder, "msaeclust fit --help"),
            "wrong_column": wall_seconds(folder, "msaeclust fit t.csv --label no -o out.csv", 1),
            "wrong_parameter": wall_seconds(folder, "msaeclust fit t.csv --epochs 0 -o out.csv", 2),
        }


def main():
    warnings.filterwarnings("ignore", module="__main__")  # pandas on wide and sparse tables
    with tempfile.TemporaryDirectory() as folder:
        results = {
            "formats": list(time_formats(Path(folder))),
            "wall_seconds_of_commands": list(time_verbs(Path(folder))),
        }
    for name, rows in results.items():
        print(name, pd.DataFrame(rows).to_string(index=False), sep="\n", end="\n\n")
    path = Path(__file__).parent / "results" / "tables.json"
    path.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
