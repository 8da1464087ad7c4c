"""The options of the shared verbs, and what the verbs need to know of a method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypedDict

import click

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)

COUNT = click.IntRange(min=1)
AMOUNT = click.FloatRange(min=0)


@dataclass(frozen=True)
class Method:
    """A method, with its code named as "module:attribute" so that `--help` need not load it.

    `verbs` maps each further verb to its click command and a line of help. `environment` holds
    variables to set, unless the user has, before any verb runs. `head_start` names a function that
    gets the options of a verb that will fit, before its table is read.
    """

    summary: str
    estimator: str
    demo: str
    parameters: Sequence[click.Option]
    verbs: Mapping[str, tuple[str, str]]
    environment: Mapping[str, str] = field(default_factory=dict)
    head_start: str = ""

    @property
    def name(self) -> str:
        return self.estimator.rpartition(":")[2]


class Options(TypedDict):
    """The values of the shared options. A verb gets its own, and the method's parameters too."""

    table: Path
    output: Path
    model: Path  # None if fit is to save none
    report: Path | None
    label: str | None
    classes: Literal["committee", "method"]
    seed: int
    folds: int
    sheet: str | None
    header_row: int | None
    no_header: bool
    separator: str | None
    decimal: str | None
    encoding: str | None
    missing: tuple[str, ...]
    unlabelled: str | None
    label_case: Literal["merge", "keep"] | None
    numeric: tuple[str, ...]
    categorical: tuple[str, ...]
    ignore: tuple[str, ...]


def parameter(
    name: str, default: object, help: str, type: click.ParamType | type | None = None
) -> click.Option:
    """The option for an estimator's parameter: `ensemble_size` becomes `--ensemble-size`."""
    flag = name.replace("_", "-")
    declaration = f"--{flag}/--no-{flag}" if isinstance(default, bool) else f"--{flag}"
    return click.Option([declaration], default=default, type=type, help=help, show_default=True)


def _one_character(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    text = {"tab": "\t", r"\t": "\t", "space": " "}.get(text or "", text)
    if text is not None and (len(text) != 1 or not text.isascii() or text in '"\r\n'):
        raise click.BadParameter("give one character, 'tab' or 'space'")
    return text


SEED = click.Option(
    ["--seed", "--random-state", "seed"],
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    metavar="N",
    help="One seed gives one result.",
)
RESULTS = click.Option(
    ["-o", "--output"],
    type=OUTPUT,
    required=True,
    help="The rows with their results: .csv, .tsv, .xlsx or .parquet.",
)
READING = [
    click.Option(["--sheet"], metavar="NAME", help="The sheet of a workbook to read."),
    click.Option(["--header-row"], type=COUNT, metavar="N", help="The row of column names."),
    click.Option(["--no-header"], is_flag=True, help="There is none: name the columns 1, 2, ..."),
    click.Option(
        ["--separator"], metavar="CHAR", callback=_one_character, help="Such as ';', tab or space."
    ),
    click.Option(["--decimal"], type=click.Choice([".", ","]), help="The decimal mark."),
    click.Option(["--encoding"], metavar="NAME", help="The text encoding, such as cp1251."),
    click.Option(
        ["--missing"], metavar="WORD", multiple=True, help="A word for an empty cell; repeatable."
    ),
]
LEARNING = [
    click.Option(
        ["--unlabelled"],
        metavar="WORD",
        help="The word for 'no label', beside blank, ? and 'unlabelled'; '' means no word.",
    ),
    click.Option(
        ["--label-case"],
        type=click.Choice(["merge", "keep"]),
        help="Whether labels such as a and A are one class or two.",
    ),
    *(
        click.Option([f"--{kind}"], metavar="COLUMN", multiple=True, help=f"{help}; repeatable.")
        for kind, help in [
            ("numeric", "Read this column as numbers"),
            ("categorical", "Read this column as categories"),
            ("ignore", "Leave this column out of the features"),
        ]
    ),
]
