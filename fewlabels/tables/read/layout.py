"""Find the header among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import median_low
from typing import NamedTuple

from fewlabels.errors import InputError
from fewlabels.tables.numbers import EMPTY_WORDS
from fewlabels.tables.table import name_key, results_among

type Row = Sequence[str]
HEAD_ROWS = 100
COMMENT_MARKS = ("#", "%", "!", "//")
NUMBER = re.compile(r"[-+(]?[$€£¥]?[\d.,]*\d\.?([eE][-+]?\d+)?( ?[%$€£¥)]| ?°\w)?")
_JUDGED_COLUMNS = 50


@dataclass(frozen=True)
class Layout:
    """What the user has said about a file. None leaves a point to the reader.

    `header_row` counts from 1, and 0 means that there is no header. `label` and `expected`
    name columns that the caller will ask for, which helps to tell the header from a title.
    """

    header_row: int | None = None
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    label: str | None = None
    expected: tuple[str, ...] = ()

    @property
    def wanted(self) -> list[str]:
        return list(filter(None, (self.label, *self.expected)))

    def by_position(self, width: int) -> bool:
        """Whether the caller asks for columns by their numbers."""
        return bool(self.wanted) and all(n.isdecimal() and int(n) <= width + 1 for n in self.wanted)

    def names_in(self, rows: Iterable[Row]) -> list[int]:
        """How many of the wanted columns each row names."""
        keys = set(map(name_key, self.wanted))
        return [
            0 if self.by_position(len(row)) else len(keys & set(map(name_key, row))) for row in rows
        ]


class Start(NamedTuple):
    """The column names, which are none without a header, and how many rows precede the data."""

    header: list[str]
    skip: int


def take_head(rows: Iterable[list[str]], layout: Layout) -> list[list[str]]:
    """The first rows. Empty ones and comments don't count, so there may be any number of them."""
    head, left = [], HEAD_ROWS
    for row in rows:
        head.append(row)
        first = row[0].strip() if row else ""
        left -= bool(first and not first.startswith(COMMENT_MARKS)) or any(row[1:])
        if left <= 0 and len(head) >= (layout.header_row or 0) + HEAD_ROWS:
            break
    return head


def find_start(head: Sequence[list[str]], layout: Layout, source: str) -> Start:
    """The header is a row above the first that looks like data, or else there is none."""
    filled = [sum(map(bool, map(str.strip, row))) for row in head]
    if not any(filled):
        raise InputError(f"{source} is empty")
    if layout.header_row:
        if layout.header_row > len(head):
            raise InputError(f"{source} has no row {layout.header_row} for --header-row")
        return Start(head[layout.header_row - 1], layout.header_row)
    usual = median_low([count for count in filled if count][-HEAD_ROWS // 2 :])
    wide = [index for index, count in enumerate(filled) if count > usual / 2]
    body = _Body([row for index, row in enumerate(head) if filled[index] and index > wide[0]])
    data = next((i for i in wide if sum(body.votes(head[i], i > wide[0])) > 0), len(head))

    def is_comment(index: int) -> bool:
        return index < data < len(head) and head[index][0].lstrip().startswith(COMMENT_MARKS)

    def rank(index: int) -> tuple[int, bool, int]:
        # pandas and R leave the cell above their row names empty.
        span = filled[index] + (not head[index][0].strip())
        return layout.names_in([head[index]])[0], not is_comment(index), min(span, usual)

    if layout.header_row is None:
        above = [i for i in wide if i < data]
        above = [i for i in above if not (is_comment(i) and layout.by_position(len(head[i])))]
        best = max(above, key=rank, default=None)
        outranked = best is None or (rank(best)[0] == 0 and rank(best)[1:] < (True, usual))
        if data < len(head) and outranked and _names_columns(head[data], head[data + 1 :], layout):
            best = data
        best = next((i for i in wide[:3] if results_among(head[i])), best)
        if best is not None:
            return Start(head[best], best + 1)
        if body.doubts(head[data], layout.by_position(len(head[data]))):
            raise InputError(
                f"{source}, row {data + 1} could be data or column names. Use --no-header "
                f"(columns are then 1, 2, ...) or --header-row {data + 1}"
            )
    titles = (not n or is_comment(i) or len(head[i]) == 1 < usual - 1 for i, n in enumerate(filled))
    return Start([], next(index for index, is_title in enumerate(titles) if not is_title))


def _names_columns(row: Row, below: Sequence[Row], layout: Layout) -> bool:
    """A row that looks like data is a header if it counts the columns or names a wanted one."""
    numbers = list(filter(NUMBER.fullmatch, map(str.strip, row)))
    counts = any(numbers == [str(n + i) for i in range(len(numbers))] for n in (0, 1))
    named = [at for at, n in enumerate(layout.names_in([cell] for cell in row)) if n]
    new = (all(other[at : at + 1] != row[at : at + 1] for other in below) for at in named)
    return (counts and len(numbers) > 3) or (not layout.by_position(len(row)) and any(new))


class _Body:
    """What the columns hold below a possible header: numbers, or words that repeat."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.numbers: dict[int, list[str]] = {}
        self.words: dict[int, Counter[str]] = {}
        self.by_chance = len(rows) // 50  # Joined files repeat their header.
        columns = zip_longest(*(row[:_JUDGED_COLUMNS] for row in rows), fillvalue="")
        for at, column in enumerate(columns):
            cells = [cell for cell in map(str.strip, column) if cell.lower() not in EMPTY_WORDS]
            counts, numbers = Counter(cells), list(filter(NUMBER.fullmatch, cells))
            if len(numbers) > len(cells) / 2:
                self.numbers[at] = numbers
            # A column of one word and blanks may well have that word for its name.
            elif len(counts) <= len(cells) / 2 and (len(counts) > 1 or len(cells) == len(rows)):
                self.words[at] = counts

    def votes(self, row: Row, is_counted: bool = False) -> list[int]:
        """1 for each cell that is like the rest of its column, and -1 for each that is not."""
        cells = enumerate(map(str.strip, row[:_JUDGED_COLUMNS]))
        alike = (
            NUMBER.fullmatch(cell)
            if at in self.numbers
            else self.words[at][cell] - is_counted > self.by_chance
            for at, cell in cells
            if cell.lower() not in EMPTY_WORDS and (at in self.numbers or at in self.words)
        )
        return [1 if is_alike else -1 for is_alike in alike]

    def doubts(self, row: Row, by_position: bool) -> bool:
        """Whether a row of data could as well be names, such as years or wavelengths."""
        pairs = [(row[at].strip(), below) for at, below in self.numbers.items() if at < len(row)]
        pairs = [(cell, below) for cell, below in pairs if cell.lower() not in EMPTY_WORDS]
        if not all(NUMBER.fullmatch(cell) for cell, _ in pairs):
            return True
        values = [_roughly(cell) for cell, _ in pairs]
        steps = {round(b - a, 6) for a, b in pairwise(values)}
        even = steps == {1} or (len(values) > 2 and len(steps) == 1 and min(steps) > 0)
        ranges = [sorted(map(_roughly, below)) for _, below in pairs]
        outside = sum(
            not 2 * r[0] - r[-1] <= value <= 2 * r[-1] - r[0]
            for value, r in zip(values, ranges, strict=True)
            if len(r) >= 10 or not by_position
        )
        return even or outside > len(values) / 2


def _roughly(number: str) -> float:
    digits = re.search(r"-?\d*\.?\d+([eE][-+]?\d+)?", number.replace(",", "."))
    return float(digits[0]) if digits else 0.0
