"""Find a cell so far from the rest of an xlsx sheet that loading the sheet would fill the memory.

The workbook reader makes a dense grid out to the farthest cell, so this looks at the XML first.
"""

import re
import zipfile
from functools import reduce
from pathlib import PurePosixPath
from xml.etree import ElementTree

import numpy as np

from fewlabels.errors import InputError

_HARMLESS_CELLS = 5_000_000
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'[<:]c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')


def refuse_far_cell(archive: zipfile.ZipFile, sheet: str, source: str) -> None:
    if not (member := _member(archive, sheet)):
        return
    room = max(_HARMLESS_CELLS, member.file_size)
    with archive.open(member) as file:
        claimed = _DIMENSION.search(file.read(4096))
    if claimed and _column_number(claimed[1]) * int(claimed[2]) <= room:
        return
    # The dimension is optional, and counts cells that are only formatted.
    cells = _FILLED_CELL.findall(archive.read(member))
    numbers = {letters: _column_number(letters) for letters, _ in cells}
    places = np.array([(numbers[letters], int(row)) for letters, row in cells] or [(1, 1)])
    if places.max(axis=0).prod() > room:
        letters, row = cells[(places / np.median(places, axis=0)).max(axis=1).argmax()]
        raise InputError(
            f"{source}, sheet {sheet!r}: the cell {(letters + row).decode()} lies far from the "
            "table. Clear it"
        )


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def _member(archive: zipfile.ZipFile, sheet: str) -> zipfile.ZipInfo | None:
    """The part that holds a sheet, or None in any other kind of workbook."""
    try:
        book, links = (
            ElementTree.fromstring(archive.read(f"xl/{name}"))
            for name in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        (entry,) = (e for e in book.iterfind(".//{*}sheet") if e.get("name") == sheet)
        (link,) = (value for key, value in entry.items() if key.endswith("}id"))
        (target,) = (e.attrib["Target"] for e in links if e.get("Id") == link)
        return archive.getinfo(str(PurePosixPath("/xl", target))[1:])
    except KeyError, ValueError, ElementTree.ParseError:
        return None
