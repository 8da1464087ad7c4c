"""What fit, predict and check do. Each checks all of its input before it loads the method."""

from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from fewlabels.commands.options import Method, Options
from fewlabels.commands.outputs import check_fit_outputs, save_all, say
from fewlabels.errors import InputError
from fewlabels.files import check_outputs
from fewlabels.labels import UNLABELLED, encode_labels
from fewlabels.model_files import storage
from fewlabels.model_files.archive import blaming, read_model
from fewlabels.tables.encode.label_column import LabelColumn, read_labels
from fewlabels.tables.encode.recipe import Features, Recipe, told_kinds
from fewlabels.tables.read import Layout, read_table
from fewlabels.tables.table import Table, counted
from fewlabels.tables.writing import carried_names, check_writable, write_results

if TYPE_CHECKING:
    from fewlabels.committee.estimator import Committee

LONG_SECONDS = 10


class Prepared(NamedTuple):
    table: Table
    recipe: Recipe
    features: Features
    labels: LabelColumn
    summary: list[str]


def fit(method: Method, options: Options) -> None:
    output, model_path, report = options["output"], options["model"], options["report"]
    check_fit_outputs(options["table"], output, model_path, report)
    table, recipe, features, labels, summary = _prepare(method, options)
    check_writable(output, table)
    model = _build(method, options, labels)
    from fewlabels.commands.outcome import outcome

    say(summary)
    _announce(_forecast(model, features, labels, saved=bool(model_path)))
    model.fit(features.X, labels.y)
    model.recipe_ = recipe
    say(outcome(model))

    def save_results() -> None:
        _write(output, table, recipe, features, model.results())

    def save_model() -> None:
        if model_path:
            model.save(model_path)
            say([f"Wrote the model to {model_path}"])

    def save_report() -> None:
        if report:
            from fewlabels.report import write_report

            write_report(report, model, table, features.X.to_numpy(), labels.y, summary)
            say([f"Wrote the report to {report}"])

    save_all([save_results, save_model, save_report])


def predict(method: Method, options: Options) -> None:
    output = options["output"]
    check_outputs([output], [options["model"], options["table"]])
    check_writable(output)
    stored = read_model(options["model"], method.name)
    with blaming(stored.path):
        layout = storage.recipe_of(stored.header).layout()
    table = _read(options, layout)
    recipe = storage.recipe_of(stored.header, table)
    check_writable(output, table)
    features = recipe.apply(table, options["decimal"], options["missing"])
    model = resolve_name(method.estimator).from_file(stored)
    from fewlabels.commands.outcome import flagged

    say([_size(table), *table.notes, *features.notes])
    results = model.results(features.X)
    if "flag" in results:  # A model of the method alone has none.
        say(flagged(results["flag"].to_numpy()))
    _write(output, table, recipe, features, results)


def check(method: Method, options: Options) -> None:
    table, _, features, labels, summary = _prepare(method, options)
    codes = encode_labels(labels.y, len(labels.y), None).codes
    sizes = np.bincount(codes[codes != UNLABELLED])
    if (sizes > 1).sum() < 2:
        raise InputError("To hide labels, check needs two classes with two or more labels each")
    model = _build(method, options, labels)
    from fewlabels.commands.advice import summarise
    from fewlabels.commands.check import run_trial

    say(summary)
    n_fits = min(options["folds"], int(sizes[sizes > 1].sum())) + 1
    _announce(n_fits * _forecast(model, features, labels))
    trial = run_trial(model, features.X.to_numpy(), codes, options["folds"], options["seed"])
    say(["", *summarise(trial, table.rows)])


def _read(options: Options, layout: Layout) -> Table:
    if options["no_header"] and options["header_row"]:
        raise InputError("Give --header-row or --no-header, not both")
    header_row = 0 if options["no_header"] else options["header_row"]
    layout = replace(layout, header_row=header_row, sheet=options["sheet"])
    layout = replace(layout, separator=options["separator"], encoding=options["encoding"])
    return read_table(options["table"], layout)


def _prepare(method: Method, options: Options) -> Prepared:
    table = _read(options, Layout(label=options["label"]))
    label = None if options["label"] is None else table.find([options["label"]])[0]
    if len(table.rows) < 2:
        raise InputError(f"{table.source} has one row, and clustering needs more")
    kinds = told_kinds(table, label, options["numeric"], options["categorical"], options["ignore"])
    labels = read_labels(table, label, options["unlabelled"], options["label_case"])

    def check_width(n_features: int) -> None:
        estimator = _build(method, options, labels).method
        try:
            estimator.check_size(len(table.rows), max(n_features, 1), labels.n_classes)
        except InputError as error:
            shape = counted(len(table.columns), "column")
            raise InputError(
                f"Even a part of the {shape} of {table.source} is too much. {error}"
            ) from error

    recipe = Recipe.learn(table, label, kinds, options["decimal"], options["missing"], check_width)
    features = recipe.apply(table, options["decimal"])
    summary = [_size(table), *table.notes, *recipe.summary(), *features.notes, *labels.notes]
    return Prepared(table, recipe, features, labels, summary)


def _build(method: Method, options: Options, labels: LabelColumn) -> Committee:
    from fewlabels.committee.estimator import Committee

    parameters = {
        option.name: options.get(option.name) for option in method.parameters if option.name
    }
    estimator = resolve_name(method.estimator)(
        **parameters, unlabelled=labels.marker, progress=True, random_state=options["seed"]
    )
    classes = options.get("classes", "committee")
    model = Committee(estimator, classes=classes, random_state=options["seed"])
    model.check_parameters()
    return model


def _write(
    path: Path, table: Table, recipe: Recipe, features: Features, results: pd.DataFrame
) -> None:
    results = results.astype({"cluster": int, "confidence": float}).round({"confidence": 4})
    columns = dict(zip(results, pa.Table.from_pandas(results).columns, strict=True))
    arrays = {name: cells.combine_chunks() for name, cells in columns.items()}
    write_results(path, table, recipe.label, features.numbers, arrays)
    renamed = carried_names(table, recipe.label, arrays).items()
    say(f"The input's {old!r} is {new!r} in the output." for old, new in renamed if old != new)
    say([f"Wrote {counted(len(table.rows), 'row')} to {path}"])


def _size(table: Table) -> str:
    shape = f"{counted(len(table.rows), 'row')} and {counted(len(table.columns), 'column')}"
    return f"Read {shape} from {table.source}."


def _forecast(
    model: Committee, features: Features, labels: LabelColumn, saved: bool = False
) -> float:
    """The seconds of a fit. One that is too large is refused."""
    n_rows, n_features = features.X.shape
    model.method.check_size(n_rows, n_features, labels.n_classes, saved)
    return model.expected_seconds(n_rows, n_features, labels.n_classes)


def _announce(seconds: float) -> None:
    if seconds >= LONG_SECONDS:
        unit, length = next(
            (unit, length)
            for unit, length in [("hour", 3600), ("minute", 60), ("second", 1)]
            if seconds >= 2 * length
        )
        rounded = round(seconds / length, -1 if unit == "second" else 0)
        say([f"This should take about {counted(int(rounded), unit)}."])
