"""What a verb says and saves. Neither may cost the user a finished fit."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from fewlabels.errors import InputError
from fewlabels.files import check_outputs, refuse_to_replace
from fewlabels.model_files.archive import is_model_file
from fewlabels.tables.writing import check_writable

# Every report opens with this policy and title.
_REPORT_HEAD = re.compile(rb"default-src 'none'.*<title>[^<]*: \w+ report</title>", re.DOTALL)


def check_fit_outputs(table: Path, output: Path, model: Path | None, report: Path | None) -> None:
    """Find, before the fit, each output that cannot be written or would destroy another file."""
    check_outputs([output, model, report], [table])
    check_writable(output)
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"Cannot write {report}: a report's name must end in .html")
    refuse_to_replace(model, "a model file", is_model_file)
    refuse_to_replace(report, "an earlier report", _is_report)


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_REPORT_HEAD.search(file.read(4096)))


def save_all(savers: Iterable[Callable[[], None]]) -> None:
    """Run each of `savers` even if another fails. The first failure is then raised."""
    failures: list[Exception] = []
    for save in savers:
        try:
            save()
        except Exception as error:
            failures.append(error)
    say(f"Not saved: {error}" for error in failures[1:])
    if failures:
        raise failures[0]


def say(lines: Iterable[str]) -> None:
    """Print what the terminal can show, escape the rest, and go on if nobody is reading."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    for line in lines:
        try:
            click.echo(line.encode(encoding, "backslashreplace").decode(encoding))
        except BrokenPipeError:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), sys.stdout.fileno())
