"""Sizes past which input is refused before any work is done on it."""

from fewlabels.errors import InputError

MAX_ROWS = 2_000_000
MAX_FEATURES = 20_000
MAX_CELLS = 250_000_000
MAX_CLASSES = 1_000
MAX_TABLE_BYTES = 2_000_000_000
MAX_MODEL_BYTES = 4_000_000_000


def refuse_over(limit: int, count: int, what: str, advice: str = "") -> None:
    """Raise InputError if there are more than `limit` of `what`."""
    if count > limit:
        raise InputError(f"{count:,} {what} are over the limit of {limit:,}. {advice}".strip())


def refuse_large(n_rows: int, n_columns: int, source: str) -> None:
    """Raise InputError before a dense table of this shape is made, if it would be too large."""
    refuse_over(MAX_ROWS, n_rows, f"rows in {source}")
    refuse_over(MAX_FEATURES, n_columns, f"columns in {source}")
    refuse_over(MAX_CELLS, n_rows * n_columns, f"cells in {source}")
