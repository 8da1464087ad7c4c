"""Reading undoes exactly what writing added, so an output can be fitted again."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewlabels.tables.read import read_table
from fewlabels.tables.table import as_text
from fewlabels.tables.writing import write_results

AWKWARD = [
    *"'\"=+-@#%!,;|\\ \t\n\r1é😀",
    "//",
    "Total",
    "cD#",
    "\ufeff",
    "\x01",
    "_x0041_",
    "<r>",
    "sep=",
    "@relation ",
    "1:2",
    '{"a":',
]
TEXT = st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8"), max_size=5).map("".join)
NAME = TEXT.map(str.strip).filter(bool)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet"])
@settings(max_examples=60)
@given(
    st.lists(NAME, min_size=2, max_size=2, unique=True), st.lists(st.tuples(TEXT, TEXT), min_size=1)
)
def test_any_text_comes_back(tmp_path_factory, suffix, names, rows):
    path = tmp_path_factory.mktemp("trip") / f"out.{suffix}"
    table = read_table(pd.DataFrame(rows, columns=names, dtype="string"))
    results = {"cluster": pa.array([0] * len(rows)), "predicted_class": table.columns[names[0]]}
    results["confidence"] = pa.array([0.5] * len(rows))
    write_results(path, table, None, {}, results)
    back = {name: as_text(cells).to_pylist() for name, cells in read_table(path).columns.items()}
    assert back == {name: as_text(c).to_pylist() for name, c in (table.columns | results).items()}


@pytest.mark.parametrize("name", ["1.csv", "1.tsv", "1.xlsx", "1.parquet"])
def test_a_second_fit_equals_the_first(run, shop, name):
    signed = [f"{value:.1f} °C" for value in np.nan_to_num(shop.weight) - 4]
    kind = shop.kind.replace({"apple": "+ve", "pêche": "=0", "plum": "'=0"})
    shop.assign(weight=signed, kind=kind).to_csv("t.csv", index=False)
    run(f"fit t.csv --label kind -o {name}")
    pd.testing.assert_frame_equal(run.results(name), run.results("t.csv"))


def test_a_csv_output_saved_as_a_workbook(run, shop):
    shop.replace("apple", "+ve").to_csv("t.csv", index=False)
    first = run.results("t.csv")
    pd.read_csv("out.csv").to_excel("saved.xlsx", sheet_name="out", index=False)
    assert "'+ve' (5)" in run("fit saved.xlsx --label kind -o again.csv")
    pd.testing.assert_frame_equal(run.results("saved.xlsx"), first)
