"""Fill the report's template."""

from pathlib import Path

import jinja2
import numpy as np

from fewlabels.estimator import FewLabelsEstimator
from fewlabels.files import atomic_path
from fewlabels.labels import UNLABELLED, encode_held_out
from fewlabels.report import drawing, findings
from fewlabels.tables.encode.recipe import Recipe
from fewlabels.tables.table import Table, as_text, counted, shorten

ROWS_TO_LABEL = 15
COLUMNS_SHOWN = 5
CLASSES_SHOWN = 30


def write_report(
    path: Path,
    model: FewLabelsEstimator,
    table: Table,
    X: np.ndarray,
    y: np.ndarray,
    summary: list[str],
) -> None:
    """One page with no script and no outside resource, on a model fitted to `X` and `y`."""
    given = encode_held_out(y, len(y), model.classes_, None)
    embedding = getattr(model, "embedding_", None)
    space = _standardised(X, model.recipe_) if embedding is None else embedding
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"colour": drawing.colour, "counted": counted, "shorten": shorten}
    curves = model.training_curves().items()
    page = environment.get_template("template.html").render(
        method=type(model).__name__,
        parameters=model.get_params(deep=False),
        source=table.source,
        summary=summary,
        n_rows=len(y),
        n_labelled=int((given != UNLABELLED).sum()),
        classes=list(map(str, model.classes_)),
        classes_shown=CLASSES_SHOWN,
        embedded=embedding is not None,
        clusters=_clusters(model, X, given),
        curves=[drawing.curve(name, values) for name, values in curves if len(values)],
        **_map(model, table, space, given),
        **_next_rows(model, table, space, given),
    )
    with atomic_path(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")


def _standardised(X: np.ndarray, recipe: Recipe) -> np.ndarray:
    """Categories stay 0 or 1, or the rare ones would rule the map."""
    numeric = np.array([value is None for _, value in recipe.features()])
    return X / np.where(numeric & (np.ptp(X, axis=0) > 0), X.std(axis=0), 1)


def _predicted(model: FewLabelsEstimator) -> np.ndarray:
    """Each row's class code, but for a mere guess."""
    if not len(model.classes_):
        return np.full(len(model.labels_), UNLABELLED)
    codes = np.searchsorted(model.classes_, model.transduction_)
    return np.where(model.unreached_[model.labels_], UNLABELLED, codes)


def _clusters(
    model: FewLabelsEstimator, X: np.ndarray, given: np.ndarray
) -> list[dict[str, object]]:
    clusters = []
    for number, traits in findings.traits(X, model.labels_, model.recipe_).items():
        members = model.labels_ == number
        labels = given[members & (given != UNLABELLED)]
        clusters.append(
            {
                "number": number,
                "size": int(members.sum()),
                "name": str(model.cluster_classes_[number]),
                "unreached": bool(model.unreached_[number]),
                "confidence": model.confidence_[members].mean(),
                "labels": np.bincount(labels, minlength=len(model.classes_)).tolist(),
                "traits": traits,
            }
        )
    return clusters


def _map(
    model: FewLabelsEstimator, table: Table, space: np.ndarray, given: np.ndarray
) -> dict[str, object]:
    rows = drawing.map_rows(model.labels_, given != UNLABELLED)
    plane, clusters = drawing.project(space[rows]), model.labels_[rows]
    columns = (*plane.round(1).T, table.rows[rows], clusters, _predicted(model)[rows], given[rows])
    return {
        "points": list(zip(*(column.tolist() for column in columns), strict=True)),
        "centres": {
            number: drawing.middle(plane[clusters == number]).round(1).tolist()
            for number in np.unique(clusters).tolist()
        },
    }


def _next_rows(
    model: FewLabelsEstimator, table: Table, space: np.ndarray, given: np.ndarray
) -> dict[str, object]:
    chosen = findings.rows_to_label(space, model.labels_, given, model.confidence_, ROWS_TO_LABEL)
    identifiers = [c.name for c in model.recipe_.left_out if c.reason == "identifier"]
    names = dict.fromkeys([*identifiers[:2], *(c.name for c in model.recipe_.columns)])
    shown = list(names)[:COLUMNS_SHOWN]
    return {
        "next_columns": shown,
        "next_rows": [
            {
                "row": table.rows[row],
                "cells": [as_text(table.columns[name][row : row + 1])[0].as_py() for name in shown],
                "cluster": model.labels_[row],
                "name": str(model.transduction_[row]),
                "confidence": model.confidence_[row],
                "reason": reason,
            }
            for row, reason in chosen.items()
        ],
    }
