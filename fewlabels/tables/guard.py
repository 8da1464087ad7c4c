"""The apostrophe that keeps a spreadsheet from running a CSV cell as a formula, on and off."""

import pyarrow as pa
import pyarrow.compute as pc

# Our own workbooks hold text as text, with no apostrophe. Excel names a CSV's sheet after the file.
UNGUARDED_SHEET = "Sheet1"
_FORMULA = r"^'*([\t\r]|\s*[-=+@]\s*\S)"
_NUMBER = r"^'*\s*[-+][$€£¥]?[\d.,' ]*\d[.,]?([eE][-+]?\d+)? ?[%$€£¥]?\s*$"


def guard(text: pa.Array) -> pa.Array:
    """Text that only looks guarded gets an apostrophe too, so that `unguard` is exact."""
    return pc.if_else(_would_run(text), pc.binary_join_element_wise("'", text, ""), text)


def unguard(cells: pa.Array) -> pa.Array:
    if not (pa.types.is_string(cells.type) and (marked := pc.starts_with(cells, "'")).true_count):
        return cells
    return pc.if_else(pc.and_(marked, _would_run(cells)), pc.utf8_slice_codeunits(cells, 1), cells)


def _would_run(text: pa.Array) -> pa.Array:
    formula, number = (pc.match_substring_regex(text, form) for form in (_FORMULA, _NUMBER))
    return pc.and_not(formula, number)
