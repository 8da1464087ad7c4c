"""Outputs hold the input unchanged, keep text as text, and never cost an earlier file."""

import csv
import datetime
import os
import resource
import signal
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from fewlabels.files import atomic_path

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", '=HYPERLINK("x","y")']
HARMLESS = ["-5", "-1,5", "+3e4", "-", "a=b", "<script>", "<r><t>x</t></r>", 'two\n"lines"']


def rows(path, **options):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.reader(file, **options))


@pytest.fixture
def hostile(shop):
    shop.loc[: len(FORMULAS + HARMLESS) - 1, "remark"] = FORMULAS + HARMLESS
    shop = shop.replace("apple", "=apple").rename(columns={"remark": "=remark"})
    shop.to_csv("shop.csv", index=False)


@pytest.mark.parametrize(("name", "separator"), [("out.csv", ","), ("out.TSV", "\t")])
def test_rows_are_carried_in_order_and_unchanged(run, shop, name, separator):
    run(f"fit shop.csv --label kind -o {name}")
    written = rows(name, delimiter=separator)
    assert [row[:-5] for row in written] == rows("shop.csv")
    assert written[0][-5:] == ["cluster", "predicted_class", "confidence", "flag", "label_next"]
    assert [row[-4] for row in written[22:]] == ["apple", "pêche", "plum"] * 13


def test_formulas_get_an_apostrophe_in_csv(run, hostile):
    run("fit shop.csv --label kind -o out.csv")
    written = rows("out.csv")
    expected = ["'=remark", *(f"'{cell}" for cell in FORMULAS), *HARMLESS]
    assert [row[5] for row in written[: len(expected)]] == expected
    assert written[1][6] == written[1][8] == "'=apple"


def test_a_workbook_has_text_and_numbers_but_no_formula(run, hostile, shop):
    run("fit shop.csv --label kind -o out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    expected = ["=remark", *FORMULAS, *HARMLESS]
    assert [cell.value for cell in sheet["F"][: len(expected)]] == expected
    assert (sheet["A2"].value, sheet["D2"].value) == (shop.id[0], shop.price[0])


def test_types_survive(run, shop):
    moments = pd.date_range("2024-01-01", periods=60, freq="12h", unit="us")
    typed = shop.assign(sold=moments, id=range(2**60, 2**60 + 60), phone=range(10**11, 10**11 + 60))
    typed = typed.assign(tags=[["a"]] * 60, wait=moments - moments[0], blob=b"\xff")
    typed = typed.assign(born=datetime.date(1850, 1, 1), gap=None)
    typed.to_parquet("t.parquet")
    run("fit t.parquet --label kind -o out.parquet")
    written = pd.read_parquet("out.parquet").iloc[:, :-6]
    pd.testing.assert_frame_equal(written, pd.read_parquet("t.parquet").iloc[:, :-1])
    run("fit t.parquet --label kind -o out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert (sheet["A2"].value, sheet["B3"].value) == (str(2**60), datetime.datetime(2024, 1, 1, 12))
    assert sheet["L2"].value == "1850-01-01"
    run("fit out.xlsx --label kind -o out.csv")
    row = rows("out.csv")[2]
    assert (row[0], row[1], row[7]) == (str(2**60 + 1), "2024-01-01 12:00:00", "100000000001")


def test_an_earlier_output_can_be_fitted_again(run, shop):
    run("fit shop.csv --label kind -o first.csv")
    assert "an earlier result" in run("fit first.csv --label kind -o second.csv")
    assert rows("second.csv") == rows("first.csv")


def test_a_column_named_like_a_result_is_kept(run, shop):
    shop.rename(columns={"kind": "cluster"}).to_csv("t.csv", index=False)
    assert "'input_cluster'" in run("fit t.csv --label cluster -o out.csv")
    assert [row[6] for row in rows("out.csv")] == ["input_cluster", *shop.kind]
    for label in ("cluster", "input_cluster"):
        run(f"fit out.csv --label {label} -o again.csv")
        assert rows("again.csv") == rows("out.csv")


def test_excel_counts_an_emoji_twice(run, shop):
    shop.loc[0, "remark"] = "🍑" * 16_384
    shop.to_csv("shop.csv", index=False)
    assert "32,768 characters" in run.error("fit shop.csv --label kind -o out.xlsx")


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        ("-o ./shop.csv", "also an input"),
        ("-o soft.csv", "also an input"),
        ("-o out.csv --model hard.csv", "also an input"),
        ("-o out.csv --model out.csv", "also another output"),
        ("-o absent/out.csv", "no folder"),
        ("-o .", "directory"),
        ("-o pipe.csv", "not a regular file"),
        (f"-o {'x' * 300}.csv", "too long"),
        ("-o out.doc", "must end in"),
        ("-o out.csv --report notes.txt", "must end in .html"),
    ],
)
def test_bad_outputs_are_refused_before_the_fit(
    run, shop, nearest_mean, monkeypatch, outputs, cause
):
    monkeypatch.delattr(nearest_mean.NearestMean, "fit")
    os.symlink("shop.csv", "soft.csv")
    os.link("shop.csv", "hard.csv")
    os.mkfifo("pipe.csv")
    assert cause in run.error(f"fit shop.csv --label kind {outputs}")


def test_ctrl_c_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("earlier")

    def interrupted():
        with atomic_path(path) as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out.csv", "earlier")]


def test_a_replaced_file_keeps_its_permissions(run, shop):
    Path("out.csv").touch(0o600)
    run("fit shop.csv -o out.csv")
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet", "out.csv --model m"])
def test_a_full_disk_leaves_earlier_files_whole(run, shop, name):
    run(f"fit shop.csv --label kind -o {name}")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        message = run.error(f"fit shop.csv -o {name}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert f"{name.split()[0]}: " in message
    assert "too large" in message
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
