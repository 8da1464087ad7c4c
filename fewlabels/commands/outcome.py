"""What `fit` says of a finished fit."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from fewlabels.committee.estimator import Committee
from fewlabels.committee.flags import NEW_CLASS
from fewlabels.committee.weighing import counting_voices
from fewlabels.tables.table import counted, listing


def outcome(model: Committee) -> Iterator[str]:
    method, clusters = model.method_, np.unique(model.labels_)
    yield method.cluster_shortfall() or f"Found {counted(len(clusters), 'cluster')}."
    if accuracy := model.expected_accuracy_:
        expected = f"Expected accuracy: {accuracy}."
        if not accuracy.n_tested:
            expected = "Expected accuracy: unknown, until a class has two labels."
        yield f"{expected} Voices: {counting_voices(model.weights_)}."
    elif len(model.classes_) == 1:
        yield "With one class, confidence is a row's likeness to the labelled ones."
    elif len(model.classes_):
        if method.unreached_[clusters].any():
            numbers = ", ".join(map(str, clusters[method.unreached_[clusters]]))
            yield f"Clusters that no label reached, and whose class is a guess: {numbers}."
        if len(lost := np.setdiff1d(model.classes_, method.cluster_classes_[clusters])):
            yield f"No cluster took the class {listing(lost)}. Try without --classes method."
    yield from flagged(model.flags_)
    if accuracy and NEW_CLASS in model.flags_:
        yield "The expected accuracy holds only if there is no new class."
    if model.label_next_.any():
        yield "To improve the result, label the rows that label_next puts first, and fit again."


def flagged(flags: np.ndarray) -> Iterator[str]:
    for flag, count in sorted(Counter(flags[flags != ""]).items()):
        yield f"Flagged {counted(count, 'row')}: {flag}."
