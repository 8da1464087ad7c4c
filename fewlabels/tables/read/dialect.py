"""Find what divides a text's cells, and bring its spacing, comments and quotes to plain CSV."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from statistics import median_low

import clevercsv
import numpy as np

from fewlabels.tables.read.layout import COMMENT_MARKS, HEAD_ROWS, NUMBER, Row
from fewlabels.tables.read.text import lines_of
from fewlabels.tables.table import RESULT_COLUMNS

SPACES = " "  # As a separator, it stands for any run of spaces and tabs.
_DELIMITERS = ",;\t|"
_SAMPLE_CHARACTERS = 20_000
_EXCELS_HINT = re.compile(rb"sep=([\t -~])\r?\n")
_MARKED_LINE = re.compile(rb"\n *+(#+|%+|!+|//+)([^\r\n]*)")
_SPACED_NUMBERS = re.compile(r"(^|\t) *[-+]?[\d.]+ +(?!\d{3}\b)[-+]?[\d.]+(\s|$)")


def sample_lines(data: bytes, header_row: int | None) -> list[str]:
    """The first lines from the header on, but for empty ones and those that may be comments."""
    sample, size = [], 0
    for line in islice(lines_of(data), (header_row or 1) - 1, None):
        if line.strip() and not line.lstrip(' "').startswith(COMMENT_MARKS):
            sample.append(line.strip(" \r\n").replace("\0", "") + "\n")
            size += len(line)
            if len(sample) == HEAD_ROWS or (size > _SAMPLE_CHARACTERS and len(sample) > 2):
                break
    return sample if len(sample) > 1 else list(islice(lines_of(data), HEAD_ROWS))


def find_separator(data: bytes, sample: Sequence[str]) -> str:
    text = "".join(sample)
    if declared := _EXCELS_HINT.match(data) or _our_header(data):
        return declared[1].decode()
    found = ","
    if any(delimiter in text for delimiter in _DELIMITERS):
        with suppress(clevercsv.Error):
            dialect = clevercsv.Detector().detect(text, delimiters=list(_DELIMITERS))
            found = (dialect and dialect.delimiter) or found
    return SPACES if sample and _is_spaced(sample, found) else found


def _our_header(data: bytes) -> re.Match[bytes] | None:
    """The names that a command adds to its output, with their separator."""
    return re.search('"?([,;\t|])"?'.join(RESULT_COLUMNS).encode(), data[:1_000_000])


def _is_spaced(sample: Sequence[str], rival: str) -> bool:
    """Spaces divide the lines evenly, and the `rival` separator does not."""
    sample = [re.sub(r'"(\\"(?!\s)|[^"])*"', "text", line) for line in sample]
    by_spaces = [line.split() for line in sample]
    if len(by_spaces[0]) < 2 or _usual_width(by_spaces) < 2 or not _is_even(by_spaces):
        return False
    by_rival = [_cells(line, rival) for line in sample]
    if rival == "\t" and _usual_width(by_rival) > 1:
        joined = sum(bool(_SPACED_NUMBERS.search(line)) for line in sample) > len(sample) / 5
        names_fit = abs(len(by_spaces[0]) - _usual_width(by_spaces)) <= 1
        return joined or (names_fit and not _is_even(by_rival))
    with_commas = [cell for row in by_spaces for cell in row if "," in cell]
    decimal = rival == "," and all(map(NUMBER.fullmatch, with_commas))
    return _usual_width(by_rival) == 1 or decimal


def _cells(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return []


def _usual_width(rows: Sequence[Row]) -> int:
    return median_low(map(len, rows))


def _is_even(rows: Sequence[Row]) -> bool:
    """Rows differ by a final label at most, but for a title or two."""
    widths = Counter(map(len, rows))
    return max(count + widths[width - 1] for width, count in widths.items()) >= 0.9 * len(rows) - (
        len(rows) > 5
    )


def cut_printed(data: bytes) -> bytes | None:
    """Cut by position a table that R or pandas printed, if its spaces alone would mislead.

    Its lines have one length, and a cell may be blank or hold spaces. Tabs divide the result.
    """
    if b"\t" in data or len({len(line) for line in islice(lines_of(data), 9) if line.strip()}) > 2:
        return None
    lines = [line.rstrip("\r\n") for line in lines_of(data)]
    filled = list(filter(str.strip, lines))
    if len(filled) < 3 or len(set(map(len, filled))) > 1:
        return None
    ink = np.array(filled).view(np.uint32).reshape(len(filled), -1) != ord(" ")
    n_words = np.diff(ink, prepend=False, append=False).sum(axis=1) // 2
    spans = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False)).reshape(-1, 2)
    if (n_words == len(spans)).all() or len(spans) < n_words.min() or b'"' in data:
        return None
    cuts = [slice(*span) for span in spans.tolist()]
    return "\n".join("\t".join(line[cut].strip() for cut in cuts) for line in lines).encode()


def squeeze(data: bytes, separator: str) -> bytes:
    """Outside quotes, make each run of spaces and tabs, or else of tabs, one `separator`."""
    one = separator.encode()
    # A space after each row and none after the header is an empty cell, as R writes with na="".
    is_padded = one * 2 in data or re.match(rb"\s*[^\r\n]*[ \t][\r\n]", data)
    ends = (b"\r", b"\n") if is_padded else ()

    def squeezed(part: bytes) -> bytes:
        part = part.replace(b"\t", one)
        while one * 2 in part:
            part = part.replace(one * 2, one)
        for end in ends:
            part = part.replace(one + end, end)
        return part.replace(b"\n" + one, b"\n")

    parts = (b"\n" + data + b"\n").split(b'"')
    parts[::2] = map(squeezed, parts[::2])
    return b'"'.join(parts)[1:-1]


def blank_comments(
    data: bytes, separator: str, sample: Sequence[str], header_row: int | None
) -> bytes:
    """Empty each comment line, so that rows keep their numbers.

    A marked line stays if it could be a row, such as "#7,1.5,red", or the header.
    """
    has_marks = any(mark[0].encode() in data for mark in COMMENT_MARKS)
    if not (has_marks and (_MARKED_LINE.match(b"\n" + data[:100]) or _MARKED_LINE.search(data))):
        return data

    def cells_of(line: str) -> list[str]:
        return line.split() if separator == SPACES and '"' not in line else _cells(line, separator)

    def n_numbers(row: Row) -> int:
        return sum(bool(NUMBER.fullmatch(cell.strip())) for cell in row)

    rows = list(map(cells_of, sample))
    width, usual_numbers = _usual_width(rows), median_low(map(n_numbers, rows))
    data = b"\n" + data
    top = re.match(rb"(\s*\n *(?:[#%!]|//)[^\n]*)*+", data)
    top_end = top.end() if top and re.compile(rb"\S").search(data, top.end()) else 0
    number = quotes = end = 0

    def replacement(line: re.Match[bytes]) -> bytes:
        nonlocal number, quotes, end
        number += data.count(b"\n", end, line.end())
        quotes += data.count(b'"', end, line.start())
        end, cells = line.end(), cells_of(line[0].decode().strip("\n "))
        fits = abs(len(cells) - width) <= 1 and len(cells) >= min(width, 2)
        is_row = fits and n_numbers(cells) >= usual_numbers / 2
        is_prose, has_open_quote = line[2][:1] in (b" ", b""), line[0].count(b'"') % 2
        if line.start() < top_end:
            is_last = top_end - end <= 1
            stays = not has_open_quote and ((fits and is_last) or (is_row and not is_prose))
        else:
            stays = bool(quotes % 2 or is_row or (not is_prose and (fits or has_open_quote)))
        if not stays and number != header_row:
            return b"\n"
        quotes += has_open_quote
        return line[0]

    return _MARKED_LINE.sub(replacement, data)[1:]


def double_single_quotes(data: bytes, separator: str) -> bytes:
    """Weka quotes 'a cell' so. It is taken so only if every cell that opens with ' is closed."""
    if b"'" not in data or b'"' in data or _our_header(data):
        return data
    edge = re.escape(separator).encode() + rb"\r\n"
    opening = rb"'(?<![^%b]')" % edge
    quoted = re.compile(rb"%b((?:\\.|[^'\\\n])*+)'(?![^%b])" % (opening, edge))
    if re.search(opening, quoted.sub(b"", data)):
        return data
    return quoted.sub(lambda cell: b'"%b"' % re.sub(rb"\\(['%\\])", rb"\1", cell[1]), data)


def double_escaped_quotes(data: bytes, separator: str) -> bytes:
    r"""R's write.table gives \" for "". It is taken so only if the text is not valid CSV."""
    if b"\\" in data and rb"\"" in data:
        try:
            for _ in csv.reader(lines_of(data), delimiter=separator, strict=True):
                pass
        except csv.Error:
            return data.replace(rb"\"", b'""')
    return data
