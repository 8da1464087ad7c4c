"""The stored results as one table, and the paired differences that judge the claims."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fewlabels.experiments import Estimate, Results, mean_interval
from msaeclust.experiments.protocol import COUNTS, VARIANT_SIZE, VARIANTS
from msaeclust.experiments.trials import competitor, ensemble

OURS = "MSAEClust"
KEYS = ["data", "method", "per_class", "draw"]
MEASURES = ["nmi", "nmi_labelled", "purity"]


def sized(size: int) -> str:
    """The name under which MSAEClust with this many members is listed."""
    return f"{size} members"


@dataclass(frozen=True)
class Evidence:
    """One row for each dataset, method, label count and draw: the mean over its clusterings.

    "splice" and "mushroom" stand for the `encoding` of those datasets.
    """

    table: pd.DataFrame
    encoding: str = "integer"

    @classmethod
    def of(cls, results: Results) -> Evidence:
        rows = [record.settings | record.value for record in results.of(competitor)]
        ours = [r.settings | row for r in results.of(ensemble) for row in r.value]
        # The comparison uses the size that has the most results: 30, or 10 in the quick preset.
        plain = [row["size"] for row in ours if not row["changes"]]
        main_size = max(set(plain), key=lambda size: (plain.count(size), size == 30), default=None)
        for row in ours:
            names = [name for name, (changes, _) in VARIANTS.items() if changes == row["changes"]]
            names = names or [sized(row["size"])] + [OURS] * (row["size"] == main_size)
            rows += [row | {"method": name} for name in names]
        rows += [  # k-means ignores the labels
            row | {"per_class": count}
            for row in rows
            if row["method"] == "k-means"
            for count in COUNTS[1:]
        ]
        table = pd.DataFrame(rows).reindex(columns=[*KEYS, *MEASURES, "points"])
        table[MEASURES] = table[MEASURES].map(np.mean)
        return cls(table)

    def one_hot(self) -> Evidence:
        """The reading in which Splice and Mushroom have a column for each symbol."""
        return replace(self, encoding="one-hot")

    def with_variant(self, data: str, variant: str) -> Evidence:
        """The reading in which MSAEClust is this variant on one dataset."""
        there, method = self.table["data"] == data, self.table["method"]
        stand_ins = self.table[there & (method == variant)].assign(method=OURS)
        return replace(self, table=pd.concat([self.table[~(there & (method == OURS))], stand_ins]))

    def resolve(self, data: str) -> str:
        return f"{data}-{self.encoding}" if data in ("splice", "mushroom") else data

    def rows(self, data: str, method: str) -> pd.DataFrame:
        chosen = (self.table["data"] == self.resolve(data)) & (self.table["method"] == method)
        return self.table[chosen].set_index(["per_class", "draw"]).sort_index()

    def values(
        self, data: str, method: str, measure: str = "nmi", counts: Sequence[int] = COUNTS
    ) -> pd.Series:
        """A measure by label count and draw."""
        values = self.rows(data, method)[measure].dropna()
        return values[values.index.isin(counts, level="per_class")]

    def level(
        self, data: str, method: str, measure: str = "nmi", counts: Sequence[int] = COUNTS
    ) -> Estimate:
        return over_draws(self.values(data, method, measure, counts))

    def gap(self, data: str, method: str, other: str, measure: str = "nmi") -> Estimate:
        """`method` minus `other`, on the same labels."""
        return over_draws(self.values(data, method, measure) - self.values(data, other, measure))

    def step(self, data: str, method: str, start: int, end: int) -> Estimate:
        """The change in NMI from `start` labels a class to `end`, which contain them."""
        before, after = (self.values(data, method, counts=[c]).droplevel(0) for c in (start, end))
        return mean_interval((after - before).dropna())

    def effect(self, data: str, variant: str) -> Estimate:
        """A variant minus the paper's settings, with the same members and labels."""
        return self.gap(data, variant, sized(VARIANT_SIZE))


def over_draws(values: pd.Series) -> Estimate:
    """A draw's label counts share rows, so they are averaged first, and draws are the sample."""
    return mean_interval(values.dropna().groupby(level="draw").mean())
