"""A store is a folder with one JSON Lines file an experiment, and one line a finished cell."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Self

import pandas as pd

from fewlabels.errors import InputError
from fewlabels.experiments.cells import Cell, Json, Record, distinct, to_json

FORMAT = 2  # A line of format 1 lacks only the revision, which was 1.


def line_of(record: Record) -> bytes:
    return to_json({"format": FORMAT, **record._asdict()}).encode() + b"\n"


def append_record(folder: Path, record: Record) -> None:
    """Add a line with a single appending write, so that two runs don't interleave theirs."""
    line = line_of(record)
    with open(folder / f"{record.experiment}.jsonl", "a+b", buffering=0) as file:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # torn by a kill
                line = b"\n" + line
        if file.write(line) != len(line):
            raise OSError(f"no room left for results in {folder}")
        os.fsync(file.fileno())


def read_records(path: Path) -> Iterator[Record]:
    """The whole lines of one experiment's file. The cell of a torn line counts as not run."""
    for line in path.read_bytes().splitlines():
        try:
            fields = json.loads(line)
        except ValueError:
            continue
        if not isinstance(fields, dict) or fields.pop("format", None) not in (1, FORMAT):
            raise InputError(f"{path} holds no results. If a later release wrote it, upgrade")
        yield Record(**fields)


class Results:
    """The records in some folders, of which the first to have a cell wins."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.records: dict[str, Record] = {}
        for record in records:
            self.records.setdefault(record.key, record)
        self._asked: list[Cell] | None = None

    @classmethod
    def load(cls, *folders: Path) -> Self:
        paths = (path for folder in folders for path in sorted(folder.glob("*.jsonl")))
        return cls(record for path in paths for record in read_records(path))

    def __contains__(self, cell: Cell) -> bool:
        return cell.key in self.records

    def missing(self, cells: Iterable[Cell]) -> list[Cell]:
        return [cell for cell in distinct(cells) if cell not in self]

    def value(self, cell: Cell) -> Json | None:
        """What the cell returned, or None if it has not run."""
        if self._asked is not None:
            self._asked.append(cell)
        return self.records[cell.key].value if cell in self else None

    def trace[T](self, read: Callable[[], T]) -> tuple[T, list[Cell]]:
        """The result of `read`, and the cells that it asked for. This is how work is planned."""
        self._asked = []
        try:
            return read(), self._asked
        finally:
            self._asked = None


def read_results(folder: str | Path) -> pd.DataFrame:
    """Every cell that any release has stored in the folder, whatever its method's revision."""
    if not Path(folder).is_dir():
        raise InputError(f"{folder} is not a folder of results")
    return pd.DataFrame(Results.load(Path(folder)).records.values(), columns=Record._fields)
