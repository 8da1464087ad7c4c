"""The preprocessing that turns a table into a matrix, learnt once and stored with the model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from fewlabels.errors import InputError
from fewlabels.limits import MAX_CELLS, MAX_FEATURES, refuse_over
from fewlabels.tables.encode.columns import (
    Category,
    LeftOut,
    Number,
    Plan,
    plan_column,
    refuse_strays,
)
from fewlabels.tables.encode.missing import refuse_misspelt
from fewlabels.tables.encode.words import case_may_matter, letters_at, read_words, word_key
from fewlabels.tables.numbers import NumberReader
from fewlabels.tables.read.layout import NUMBER, Layout
from fewlabels.tables.table import Table, counted, listing, unquoted

# A recipe as JSON holds it. The dataclasses' fields give the keys and their types.
type StoredRecipe = dict[str, Any]

COLUMNS_A_CHECK = 1000


class Features(NamedTuple):
    """The matrix, the numeric columns before their gaps were filled, and notes for the summary."""

    X: pd.DataFrame
    numbers: dict[str, np.ndarray]
    notes: list[str]


@dataclass(frozen=True)
class Recipe:
    """The feature columns, in order, and what else is needed to read another table alike."""

    columns: Sequence[Number | Category]
    label: str | None = None
    missing: Sequence[str] = ()
    decimal_comma: bool = False
    left_out: Sequence[LeftOut] = field(default_factory=list)

    @classmethod
    def learn(
        cls,
        table: Table,
        label: str | None,
        kinds: Mapping[str, str],
        decimal: str | None = None,
        missing: Sequence[str] = (),
        check_width: Callable[[int], object] = lambda n_features: None,
    ) -> Self:
        """Plan every column but `label`. `kinds` holds the user's overrides.

        A wide table takes seconds, so `check_width` hears of the features so far, and may raise.
        """
        numbers = NumberReader(table, decimal, missing)
        refuse_misspelt(table, missing)
        earlier = table.earlier_results
        plans: list[Plan] = []
        for n_seen, name in enumerate(table.columns):
            if n_seen and n_seen % COLUMNS_A_CHECK == 0:
                check_width(sum(not isinstance(plan, LeftOut) for plan in plans))
            if name in earlier and name not in kinds and name != label:
                plans.append(LeftOut(name, "an earlier result"))
            elif name != label:
                plans += plan_column(table, numbers, name, kinds.get(name))
        used = [plan for plan in plans if not isinstance(plan, LeftOut)]
        left_out = [plan for plan in plans if isinstance(plan, LeftOut)]
        recipe = cls(used, label, list(missing), numbers.met_comma, left_out)
        if not used:
            advice = "--numeric or --categorical brings one in" if plans else "Check --separator"
            raise InputError(
                " ".join(
                    [f"{table.source} has no column to cluster on.", *recipe.summary(), advice]
                )
            )
        return recipe

    @classmethod
    def from_json(cls, stored: StoredRecipe) -> Self:
        columns = [(Category if "values" in c else Number)(**c) for c in stored["columns"]]
        left_out = [LeftOut(**column) for column in stored["left_out"]]
        return cls(**{**stored, "columns": columns, "left_out": left_out})

    def to_json(self) -> StoredRecipe:
        return asdict(self)

    def layout(self) -> Layout:
        """What the reader of a new table can expect."""
        return Layout(label=self.label, expected=tuple(self.names()))

    def names(self) -> list[str]:
        """The columns that the features come from."""
        return list(dict.fromkeys(column.name for column in self.columns))

    def features(self) -> list[tuple[str, str | None]]:
        """Each feature's column and, for a category, its value."""
        return [
            (column.title if isinstance(column, Category) else column.name, value)
            for column in self.columns
            for value in (column.values if isinstance(column, Category) else (None,))
        ]

    def feature_names(self) -> list[str]:
        return [name if value is None else f"{name}={value}" for name, value in self.features()]

    def summary(self) -> list[str]:
        """What is done with each column, one line for each kind."""
        groups: dict[str, list[str]] = {"Numbers": [], "Categories": []}
        merged = []
        for column in self.columns:
            if isinstance(column, Number) or column.position is None:
                groups["Numbers" if isinstance(column, Number) else "Categories"].append(
                    column.name
                )
            elif column.position == 0:
                groups.setdefault("DNA sequences, letter by letter", []).append(column.name)
            if isinstance(column, Category) and column.aliases:
                merged.append(
                    f"In {column.name!r}, a commoner spelling replaces {listing(column.aliases)}."
                )
        for other in self.left_out:
            groups.setdefault(f"Left out ({other.reason})", []).append(other.name)
        return [
            f"{kind}: {listing(names, 25)}." for kind, names in groups.items() if names
        ] + merged

    def apply(
        self, table: Table, decimal: str | None = None, missing: Sequence[str] = ()
    ) -> Features:
        """Encode a table, whose columns are matched by name. Its rows don't affect one another."""
        names = self.feature_names()
        advice = "Leave out the columns with most categories (--ignore), or use fewer rows"
        refuse_over(MAX_FEATURES, len(names), "encoded columns", advice)
        refuse_over(MAX_CELLS, len(names) * len(table.rows), "encoded cells", advice)
        self._check_positions(table)
        found = dict(zip(self.names(), table.find(self.names()), strict=True))
        refuse_misspelt(table, missing)
        missing = [*self.missing, *missing]
        reader = NumberReader(table, decimal, missing, self.decimal_comma)
        X = np.empty((len(table.rows), len(names)), order="F")
        numbers, gaps, notes, start = {}, {}, [], 0
        for column in self.columns:
            name = found[column.name]
            if isinstance(column, Category):
                block = X[:, start : start + len(column.values)]
                notes += _encode_category(column, table, name, missing, block)
                start += len(column.values)
                continue
            numbers[name], stray = reader.read(name, column.unit)
            empty = np.isnan(numbers[name])
            refuse_strays(table, name, stray, "--missing WORD")
            if np.isnan(column.fill):  # A model fitted in Python has no median to fill with.
                refuse_strays(table, name, empty, "a model that the fit command saved")
            X[:, start] = np.where(empty, column.fill, numbers[name])
            gaps[name] = int(empty.sum())
            start += 1
        if total := sum(gaps.values()):
            where = listing(name for name, count in gaps.items() if count)
            notes.append(f"The fit's median fills {counted(total, 'empty cell')} in {where}.")
        notes += self._fragile_declarations(table)
        return Features(
            pd.DataFrame(X, columns=names, copy=False), numbers, list(dict.fromkeys(notes))
        )

    def _fragile_declarations(self, table: Table) -> list[str]:
        """A CSV output cannot keep what a file declares, and the cells alone would mislead."""
        coded = (c for c in self.columns if isinstance(c, Category) and c.name in table.declared)
        options = [
            f"--categorical {c.name!r}"
            for c in coded
            if all(NUMBER.fullmatch(v) for v in c.values if v)
        ]
        options += [
            f"--ignore {c.name!r}"
            for c in self.left_out
            if c.name in table.declared and c.reason.startswith("declared")
        ]
        advice = "To fit the output again, write it as .xlsx or .parquet, or else add"
        return [f"{advice} {' '.join(options)}"] if options else []

    def _check_positions(self, table: Table) -> None:
        """Without a header, a column too few or too many would shift the others unseen."""
        fitted = [*self.names(), *(c.name for c in self.left_out)]
        n_fitted, n_found = len(fitted) + (self.label is not None), len(table.columns)
        numbered = [str(number) for number in range(1, n_fitted + 1)]
        if table.numbered and set(fitted) <= set(numbered):
            lacks_last_label = n_found == n_fitted - 1 and self.label == str(n_fitted)
            if n_found != n_fitted and not lacks_last_label:
                raise InputError(
                    f"{table.source} has {n_found} numbered columns, and the model's table had "
                    f"{n_fitted}. Keep each in its place, the label's too, even if it is empty"
                )


def told_kinds(
    table: Table,
    label: str | None,
    numeric: Sequence[str] = (),
    categorical: Sequence[str] = (),
    ignore: Sequence[str] = (),
) -> dict[str, str]:
    """The kind that the user gave to each column that they named."""
    kinds = {} if label is None else {label: "label"}
    for kind, names in {"numeric": numeric, "categorical": categorical, "ignore": ignore}.items():
        for name in table.find(list(dict.fromkeys(names))):
            if kinds.setdefault(name, kind) != kind:
                raise InputError(f"Column {name!r} is given to both --{kinds[name]} and --{kind}")
    return kinds


def _encode_category(
    column: Category, table: Table, name: str, missing: Sequence[str], block: np.ndarray
) -> list[str]:
    code_of = {value: code for code, value in enumerate(column.values)}
    code_of |= {alias: code_of[value] for alias, value in column.aliases.items()}
    folded = {word_key(unquoted(value)): value for value in column.values}

    def code(word: str) -> int:
        if word in code_of:
            return code_of[word]
        alike = folded.get(word_key(unquoted(word)))
        return -1 if alike is None or case_may_matter([word, alike]) else code_of[alike]

    cells = table.columns[name]
    words = read_words(
        cells if column.position is None else letters_at(cells, column.position), missing
    )
    codes = np.array([code(word) for word in words.distinct])
    by_row = codes[words.code]
    np.equal(by_row[:, None], np.arange(len(column.values)), out=block, casting="unsafe")
    block[by_row < 0] = column.shares
    unseen = sorted({words.distinct[index] for index in np.flatnonzero(codes < 0)})
    if unseen:
        return [f"In {name!r}, the model has not seen {listing(unseen)}: read as unknown."]
    return [f"In {name!r}, an empty cell is a category of its own."] if "" in words.distinct else []
