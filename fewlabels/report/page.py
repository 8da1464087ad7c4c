"""Fill the report's template."""

from collections import Counter
from pathlib import Path

import jinja2
import numpy as np

from fewlabels.committee.estimator import Committee
from fewlabels.committee.flags import FAR, NEW_CLASS
from fewlabels.committee.weighing import counting_voices
from fewlabels.files import atomic_path
from fewlabels.labels import UNLABELLED, encode_held_out
from fewlabels.report import drawing, findings
from fewlabels.tables.table import Table, as_text, counted, shorten

FLAGGED_SHOWN, QUEUED_SHOWN = 5, 10
COLUMNS_SHOWN = 4

type Entry = dict[str, object]


def write_report(
    path: Path, model: Committee, table: Table, X: np.ndarray, y: np.ndarray, summary: list[str]
) -> None:
    """One page with no script and no outside resource, on a model fitted to `X` and `y`."""
    given = encode_held_out(y, len(y), model.classes_, None)
    predicted = encode_held_out(model.transduction_, len(y), model.classes_, "auto")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"colour": drawing.colour, "counted": counted, "shorten": shorten}
    method, tame = model.method_, model.panel_.fences.clip(X)
    flags = dict(sorted(Counter(model.flags_[model.flags_ != ""]).items()))
    flagged = [
        row for flag in flags for row in np.flatnonzero(model.flags_ == flag)[:FLAGGED_SHOWN]
    ]
    queued = np.flatnonzero(model.label_next_)
    queued = queued[np.argsort(model.label_next_[queued])][:QUEUED_SHOWN]
    curves = method.training_curves().items()
    page = environment.get_template("template.html").render(
        method=type(method).__name__,
        parameters=method.get_params(deep=False),
        source=table.source,
        summary=summary,
        n_rows=len(y),
        n_labelled=int((given != UNLABELLED).sum()),
        accuracy=model.expected_accuracy_,
        voices=counting_voices(model.weights_),
        names=list(map(str, model.classes_)),
        classes=_classes(model, given, predicted),
        flags=flags,
        new_class=NEW_CLASS in flags,
        flagged=[_row(model, table, X, int(row)) for row in flagged],
        queued=[_row(model, table, X, row) for row in queued.tolist()],
        clusters=_clusters(model, tame, given, predicted),
        curves=[drawing.curve(name, values) for name, values in curves if len(values)],
        **_map(model, table, tame, given, predicted),
    )
    with atomic_path(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")


def _classes(model: Committee, given: np.ndarray, predicted: np.ndarray) -> list[Entry]:
    classes: list[Entry] = []
    for code, size in _commonest(predicted):
        guessed = model.confidence_[(predicted == code) & (given == UNLABELLED)]
        confidence = guessed.mean() if len(guessed) else None
        n_labels = size - len(guessed)
        classes.append({"code": code, "size": size, "n_labels": n_labels, "confidence": confidence})
    return classes


def _clusters(
    model: Committee, X: np.ndarray, given: np.ndarray, predicted: np.ndarray
) -> list[Entry]:
    traits = findings.traits(X, model.labels_, model.recipe_)
    return [
        {
            "number": number,
            "size": size,
            "classes": _commonest(predicted[model.labels_ == number]),
            "labels": _commonest(given[model.labels_ == number]),
            "traits": traits[number],
        }
        for number, size in _commonest(model.labels_)
    ]


def _commonest(codes: np.ndarray) -> list[tuple[int, int]]:
    """Each code with its count, the largest first."""
    counts = enumerate(np.bincount(codes[codes != UNLABELLED]).tolist())
    return sorted((pair for pair in counts if pair[1]), key=lambda pair: -pair[1])


def _map(
    model: Committee, table: Table, X: np.ndarray, given: np.ndarray, predicted: np.ndarray
) -> Entry:
    rows = drawing.map_rows(model.labels_, given != UNLABELLED)
    embedding = getattr(model.method_, "embedding_", None)
    space = model.panel_.space.view(X[rows]).position if embedding is None else embedding[rows]
    plane, clusters = drawing.project(space).round(1), model.labels_[rows]
    shown = np.where(model.flags_[rows] == "", predicted[rows], UNLABELLED)
    columns = (*plane.T, table.rows[rows], clusters, shown, given[rows])
    return {
        "embedded": embedding is not None,
        "points": list(zip(*(column.tolist() for column in columns), strict=True)),
        "centres": drawing.place_labels(plane, clusters),
    }


def _row(model: Committee, table: Table, X: np.ndarray, row: int) -> Entry:
    """A row with its identifier and first cells or, if it is far from the others, its oddest."""
    names = [name for name, _ in model.recipe_.features()]
    if model.flags_[row] == FAR:
        scaler = model.panel_.space.scaler
        oddness = np.abs(scaler.apply(scaler.fences.unit(X[row])))
        names = [names[index] for index in np.argsort(-oddness, kind="stable")]
    identifiers = [c.name for c in model.recipe_.left_out if c.reason == "identifier"]
    shown = list(dict.fromkeys([*identifiers[:1], *names]))[:COLUMNS_SHOWN]
    return {
        "number": table.rows[row],
        "cells": {name: as_text(table.columns[name][row : row + 1])[0].as_py() for name in shown},
        "name": str(model.transduction_[row]),
        "confidence": model.confidence_[row],
        "flag": model.flags_[row],
    }
