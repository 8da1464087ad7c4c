"""Read the sparse format of LIBSVM and SVMlight."""

import io
import re
from itertools import islice

import numpy as np
import pyarrow as pa

from fewlabels.errors import InputError
from fewlabels.limits import refuse_large
from fewlabels.tables.read.assemble import Grid, assemble_records
from fewlabels.tables.read.layout import HEAD_ROWS, Layout
from fewlabels.tables.read.text import Text, lines_of
from fewlabels.tables.table import CLASS_COLUMN, Declared, Table

_ROW = re.compile(r"\s*([^\s:,;|]+(,\d+)*\s+)?(qid:\d+\s+)?\d+:[-+.\deE]+(\s+\d+:|\s*(#|$))")


def is_libsvm(text: Text) -> bool:
    """The first line that has more than a label has pairs of index and value."""
    lines = islice((line for line in lines_of(text.data) if line[0] not in "#\r\n"), HEAD_ROWS)
    longer = (line for line in lines if len(line.partition("#")[0].split(maxsplit=1)) > 1)
    matches = [bool(_ROW.match(line)) for line in islice(longer, HEAD_ROWS // 10)]
    return sum(matches) > len(matches) / 2 and matches[0]


def read_libsvm(text: Text, layout: Layout) -> Table:
    """The label is column 1, and the feature of index i is column i + 1.

    Some programs count from 0. That feature is column 0, so that no name depends on its presence.
    """
    from sklearn.datasets import load_svmlight_file

    try:
        X, y = load_svmlight_file(io.BytesIO(text.data), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"Cannot read {text.source} as LIBSVM, with one number for each row's label: {error}"
        ) from error
    # New rows need not reach the model's last feature.
    width = max([X.shape[1], *(int(name) for name in layout.expected if name.isdecimal())])
    refuse_large(X.shape[0], width, text.source)
    first = 0 if (X.indices == 0).any() or "0" in layout.expected else 1
    X.resize(X.shape[0], width)
    names = ["1", *(str(index + 1 if index else 0) for index in range(first, width))]
    columns = list(map(pa.array, [y, *X.toarray(order="F").T[first:]]))
    declared = [Declared(None, CLASS_COLUMN, lists_values=True)]
    lines = enumerate(io.BytesIO(text.data), 1)
    rows = np.array([number for number, line in lines if line.partition(b"#")[0].strip()])
    note = "Read as LIBSVM: the label is column 1, and feature i is column i + 1."
    return assemble_records(Grid(text.source, names, columns, 1, [note], declared), rows)
