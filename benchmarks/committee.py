"""The default `fit` on sixteen tables, beside a random forest. docs/committee.md has the method.

    python benchmarks/committee.py FOLDER    # of ecoli.csv and the seven other ordinary tables
    python benchmarks/committee.py           # only print the stored figures

Each fit is stored as it ends, and a second run goes on from there. To measure anew, delete
benchmarks/results/committee.jsonl.
"""

import argparse
import json
import re
import tempfile
from functools import cache
from itertools import product
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd
from click.testing import CliRunner
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier

from fewlabels.committee.flags import NEW_CLASS
from msaeclust.experiments.datasets import load_dataset

RESULTS = Path(__file__).parent / "results" / "committee.jsonl"
ORDINARY = ["penguins", "glass", "ecoli", "titanic", "german", "segment", "hypothyroid", "telco"]
PAPERS = ["wine", "digits", "landsat", "letter", "spambase", "mushroom", "splice", "usps"]
MOST_ROWS = 3_000  # of each of PAPERS
PER_CLASS, ROUNDS, PER_ROUND = 10, 5, 10
SURE = 0.95
KEY = ["command", "table", "draw", "stage"]  # A stage is "start", "hidden" or "round N".


@cache
def load(name, folder):
    """The table that `fit` gets, the forest's features, and the true class codes."""
    if name in ORDINARY:
        table = pd.read_csv(folder / f"{name}.csv", dtype=str, keep_default_na=False)
        typed = pd.read_csv(folder / f"{name}.csv", na_values=["?", " "]).drop(columns="class")
        X = pd.get_dummies(typed.fillna(typed.median(numeric_only=True))).to_numpy(float)
        classes = table.pop("class")
    else:
        bundled = getattr(datasets, f"load_{name}", None)
        X, classes = bundled(return_X_y=True) if bundled else load_dataset(name)
        rows = np.random.RandomState(0).permutation(len(X))[:MOST_ROWS]
        X, classes = X[rows], classes[rows]
        table = pd.DataFrame(X).add_prefix("x")
    return table, X, np.unique(classes, return_inverse=True)[1]


def first_labels(truth, draw):
    """Which rows have a label: ten of each class, and at most half of it."""
    order, given = np.random.RandomState(draw).permutation(len(truth)), np.zeros(len(truth), bool)
    for code in range(truth.max() + 1):
        rows = order[truth[order] == code]
        given[rows[: min(PER_CLASS, len(rows) // 2)]] = True
    return given


def fit(command, table, truth, given, draw):
    """What the command makes of the rows without a label."""
    names = np.char.add("class ", truth.astype(str))
    with tempfile.TemporaryDirectory() as folder:
        source, output = f"{folder}/in.parquet", f"{folder}/out.parquet"
        table.assign(label=np.where(given, names, "")).to_parquet(source)
        arguments = ["fit", source, "--label", "label", "-o", output, "--seed", str(draw)]
        arguments += ["--n-jobs", "1"]  # It never changes the result.
        run = CliRunner().invoke(
            resolve_name(f"{command}.cli:main"), arguments, catch_exceptions=False
        )
        assert run.exit_code == 0, run.output
        out = pd.read_parquet(
            output, columns=["predicted_class", "confidence", "flag", "label_next"]
        )
    right, sure = (out.predicted_class == names)[~given], (out.confidence > SURE)[~given]
    stated = re.search(r"Expected accuracy: (\d+)% \((\d+)% to (\d+)%\)", run.output)
    new, hidden = out.flag == NEW_CLASS, ~np.isin(truth, truth[given])
    return {
        "accuracy": right.mean(),
        "sure": sure.mean(),
        "sure_and_wrong": (sure & ~right).mean(),
        "expected": [int(percent) / 100 for percent in stated.groups()] if stated else None,
        "flagged": int(new.sum()),
        "flagged_and_hidden": int((new & hidden).sum()),
        "hidden": int(hidden.sum()),
        "classes": int(truth.max() + 1),
        "next": out.label_next.dropna().nsmallest(PER_ROUND).index.tolist(),
    }


def forest(X, truth, given, draw):
    """scikit-learn's default forest, which asks for the rows that it is least sure of."""
    trees = RandomForestClassifier(random_state=draw).fit(X[given], truth[given])
    proba = trees.predict_proba(X[~given])
    least_sure = np.argsort(proba.max(axis=1), kind="stable")[:PER_ROUND]
    return {
        "accuracy": np.mean(trees.classes_[proba.argmax(axis=1)] == truth[~given]),
        "next": np.flatnonzero(~given)[least_sure].tolist(),
    }


def stored():
    lines = RESULTS.read_text().splitlines() if RESULTS.exists() else []
    return {tuple(record[name] for name in KEY): record for record in map(json.loads, lines)}


def measure(folder, command, measures, draws, tables):
    """Every table's first draw comes before any second one."""
    done = stored()

    def once(who, name, draw, stage, given):
        if (key := (who, name, draw, stage)) not in done:
            table, X, truth = load(name, folder)
            found = (
                forest(X, truth, given, draw)
                if who == "forest"
                else fit(who, table, truth, given, draw)
            )
            found = {k: round(v, 5) if isinstance(v, float) else v for k, v in found.items()}
            done[key] = dict(zip(KEY, key, strict=True)) | found
            with RESULTS.open("a") as file:
                print(json.dumps(done[key]), file=file)
        return done[key]

    for what, draw, name in product(measures, range(draws), tables):
        truth = load(name, folder)[2]
        given = first_labels(truth, draw)
        if what == "hidden":
            full = np.flatnonzero(np.bincount(truth[given]) == PER_CLASS)
            hidden = np.random.RandomState(0).permutation(full)[draw % len(full)]
            once(command, name, draw, "hidden", given & (truth != hidden))
            continue
        for who in ("forest", command):
            record, grown = once(who, name, draw, "start", given), given.copy()
            for number in range(1, ROUNDS + 1) if what == "loop" else ():
                grown[record["next"]] = True
                record = once(who, name, draw, f"round {number}", grown)


def figures(records, command):
    """Each measure, and the number of fits behind it. Every table weighs the same."""

    def stage(name):
        ours, theirs = (
            records[(records.command == who) & (records.stage == name)].set_index(["table", "draw"])
            for who in (command, "forest")
        )
        return ours.assign(forest=theirs.accuracy.reindex(ours.index))

    def mean(values):
        return values.groupby("table").mean().mean()

    start, hidden, last = stage("start"), stage("hidden"), stage(f"round {ROUNDS}")
    lead = (start.accuracy - start.forest).groupby("table").mean()
    expected, low, high = (start.expected.str[index] for index in range(3))
    found = (hidden.flagged_and_hidden > hidden.flagged / 2).rename("found")
    mostly = found & (hidden.flagged_and_hidden > hidden.hidden / 2)
    return {
        "fits": f"{len(start)} at the start, {len(hidden)} with a hidden class, {len(last)} loops",
        "accuracy; the forest's": f"{mean(start.accuracy):.3f}; {mean(start.forest):.3f}",
        "lead over the forest": f"{lead.mean():+.4f}",
        "worst table": f"{lead.min():+.4f} on {lead.idxmin()}",
        "rows that are sure": f"{mean(start.sure):.1%}",
        "wrong among those": f"{mean(start.sure_and_wrong) / mean(start.sure):.1%}",
        "accuracy inside its range": f"{mean(start.accuracy.between(low, high)):.1%}",
        "expected accuracy; its range": f"{mean(expected):.3f}; {mean(high - low):.3f} wide",
        "false alarm of a new class": f"{mean(start.flagged > 0):.1%}",
        "hidden class found": f"{mean(found):.1%}",
        "  among three or more classes": f"{mean(found[hidden.classes > 2]):.1%}",
        "  and most of its rows flagged": f"{mean(mostly[hidden.classes > 2]):.1%}",
        "after the loop; the forest's": f"{mean(last.accuracy):.3f}; {mean(last.forest):.3f}",
        "  and expected": f"{mean(last.expected.str[0]):.3f}",
    }


def show():
    records = pd.DataFrame(stored().values())
    ends = records[records.stage.isin(["start", f"round {ROUNDS}"])]
    print(ends.pivot_table("accuracy", "table", ["stage", "command"]).round(3).to_string())
    for command in sorted(set(records.command) - {"forest"}):
        print(f"\n{command} fit")
        for name, figure in figures(records, command).items():
            if "nan" not in figure:  # not measured for this command
                print(f"  {name:32}{figure}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--command", choices=["classtering", "msaeclust"], default="classtering")
    every = ["start", "hidden", "loop"]
    parser.add_argument("--measures", nargs="+", choices=every, default=every)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--tables", nargs="+", choices=ORDINARY + PAPERS, default=ORDINARY + PAPERS)
    options = parser.parse_args()
    if options.folder:
        measure(options.folder, options.command, options.measures, options.draws, options.tables)
    show()
