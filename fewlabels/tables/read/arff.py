"""Read Weka's ARFF, dense or sparse, and KEEL's variant of it.

SciPy's reader takes no strings, sparse rows or KEEL, and liac-arff no KEEL. Both refuse a label
that was typed in and is not declared.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fewlabels.errors import InputError
from fewlabels.limits import refuse_large
from fewlabels.tables.read.assemble import Grid, assemble_records
from fewlabels.tables.read.delimited import columns_of
from fewlabels.tables.read.text import Text, lines_of
from fewlabels.tables.table import CLASS_COLUMN, Declared, Table, counted, shorten

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(?:\{{(.*)\}}|([a-z]+))")
_BY_COMMAS = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*?)\s*(?=,|$)")
_BY_SPACES = re.compile(rf"{_QUOTED}|[^\s,]+")
_SPARSE_CELL = re.compile(rf"(\d+)\s+({_QUOTED}|[^,]*[^,\s])")
_REMARK = re.compile(rf"({_QUOTED})|(?<![^\s'\"}}])%.*")
_WEIGHT = re.compile(r"(?<=\S)[\s,]*\{[\d.eE+-]+\}$")
_TYPES = dict.fromkeys(("numeric", "real", "integer"), Declared("numeric"))
_TYPES |= {"string": Declared("text"), "date": Declared(None, "date or time")}


class _Attribute(NamedTuple):
    """`zero` is the value of a cell that a sparse row leaves out."""

    name: str
    declared: Declared
    zero: str


def is_arff(text: Text) -> bool:
    return bool(re.match(rb"(?i)(?:\s*[%#][^\n]*)*+\s*@(relation|attribute)\s", text.data))


def read_arff(text: Text) -> Table:
    """Rows are numbered by their lines."""
    lines = [(number, line.strip()) for number, line in enumerate(lines_of(text.data), 1)]
    lines = [(number, line) for number, line in lines if line and line[0] != "%"]
    end = next((i for i, (_, line) in enumerate(lines) if line.lower().startswith("@data")), None)
    attributes = _read_header(lines[:end], text.source)
    if end is None or not attributes:
        raise InputError(f"{text.source} lacks the @attribute or @data lines of an ARFF file")
    lines = lines[end + 1 :]
    refuse_large(len(lines), len(attributes), text.source)
    names, declared, zeros = map(list, zip(*attributes, strict=True))
    columns = columns_of(_rows(lines, zeros, text.source), len(names))
    grid = Grid(text.source, names, columns, 1, text.notes, declared)
    return assemble_records(grid, [number for number, _ in lines])


def _read_header(lines: list[tuple[int, str]], source: str) -> list[_Attribute]:
    # A list of values may run over several lines.
    header = "".join(("\n" if line[0] == "@" else " ") + _without_remark(line) for _, line in lines)
    attributes = []
    for line in re.findall(r"(?im)^@attribute\b.*", header):
        found = _ATTRIBUTE.match(line)
        if found and found[2] is not None:
            declared, zero = Declared("categorical", lists_values=True), _split(found[2])[0]
        elif found and found[3].lower() in _TYPES:
            declared, zero = _TYPES[found[3].lower()], "0" if found[3].lower() != "string" else ""
        else:
            raise InputError(f"{source}: the type in {shorten(line, 80)!r} is not supported")
        attributes.append(_Attribute(_unquoted(found[1]), declared, zero))
    keel = {k.lower(): _split(v) for k, v in re.findall(r"(?im)^@(in|out)puts?\s+(.*)", header)}
    inputs, names = set(keel.get("in", ())), {attribute.name for attribute in attributes}
    unused = names - inputs if inputs and inputs <= names else set()

    def with_role(name: str, declared: Declared, zero: str) -> _Attribute:
        if name in keel.get("out", ()):
            declared = declared._replace(left_out=CLASS_COLUMN)
        elif name in unused:
            declared = declared._replace(left_out="declared no input")
        return _Attribute(name, declared, zero)

    return [with_role(*attribute) for attribute in attributes]


def _rows(lines: list[tuple[int, str]], zeros: list[str], source: str) -> Iterator[list[str]]:
    width = len(zeros)
    for number, line in lines:
        line = _without_remark(line).replace("<null>", "?")
        line = _WEIGHT.sub("", line) if line.endswith("}") else line
        if line.startswith("{"):
            row = zeros.copy()
            for index, cell in _SPARSE_CELL.findall(line.strip("{}")):
                if int(index) >= width:
                    raise InputError(f"{source}, row {number}: there is no attribute {index}")
                row[int(index)] = _unquoted(cell)
        elif len(row := _split(line)) != width:
            spaced = list(map(_unquoted, _BY_SPACES.findall(line)))
            if len(spaced) != width:
                found = f"found {counted(len(row), 'value')} for {counted(width, 'attribute')}"
                raise InputError(f"{source}, row {number}: {found}")
            row = spaced
        yield row


def _without_remark(line: str) -> str:
    return _REMARK.sub(r"\1", line).rstrip() if "%" in line else line


def _split(line: str) -> list[str]:
    if "'" in line or '"' in line:
        return list(map(_unquoted, _BY_COMMAS.findall(line)))
    return list(map(str.strip, line.split(",")))


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    escapes = {"n": "\n", "r": "\r", "t": "\t"}
    return re.sub(r"\\(.)", lambda found: escapes.get(found[1], found[1]), cell[1:-1])
