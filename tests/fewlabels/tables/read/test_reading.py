"""A file as people save it gives the clean file's result, or a message that names the cause."""

import bz2
import csv
import gzip
import lzma
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewlabels.tables.read import Layout, read_table


def text(table, **options):
    return table.to_csv(index=False, lineterminator="\n", **options)


def padded(table):
    return table.astype("string").map(lambda cell: f" {cell} ", na_action="ignore")


def as_r(table, separator, na, corner=""):
    """Text is quoted, numbers are not, and each row starts with its name."""

    def line(cells):
        shown = (
            na if pd.isna(c) or c == "" else f'"{c}"' if isinstance(c, str) else str(c)
            for c in cells
        )
        return separator.join(shown) + "\n"

    rows = (line([str(name + 1), *cells]) for name, *cells in table.itertuples())
    return (corner + line(table.columns) + "".join(rows)).encode()


COMMENT = "# one, two, three, four, five, six, seven\n"
SAVED = {
    "semicolons and decimal commas": lambda t: text(t, sep=";", decimal=",").encode(),
    "quoted decimal commas": lambda t: text(t, decimal=",").encode(),
    "thousands": lambda t: text(t.assign(price=t.price.map("{:,.2f}".format))).encode(),
    "tabs": lambda t: text(t, sep="\t").encode(),
    "bars": lambda t: text(t, sep="|").encode(),
    "byte-order mark": lambda t: text(t).encode("utf-8-sig"),
    "UTF-16": lambda t: text(t, sep="\t").encode("utf-16"),
    "UTF-16 with no mark": lambda t: text(t).encode("utf-16-le"),
    "Windows-1252": lambda t: text(t).encode("cp1252"),
    "CRLF": lambda t: text(t).replace("\n", "\r\n").encode(),
    "CR": lambda t: text(t).replace("\n", "\r").encode(),
    "title": lambda t: f"Fruit, by kind\nExported,2024\n\n{text(t)}".encode(),
    "padded title": lambda t: f"Kind,,,,,,\n,,,,,,\n{text(t)}".encode(),
    "Excel's hint": lambda t: f"sep=;\n{text(t, sep=';')}".encode(),
    "empty rows": lambda t: text(t).replace("\n", "\n\n,,,,,,\n  \n", 3).encode(),
    "row of dashes": lambda t: text(t).replace("\n", "\n" + "--," * 6 + "--\n", 1).encode(),
    "totals": lambda t: f"{text(t)}Total,,240,72000,,,\n".encode(),
    "stray spaces": lambda t: text(padded(t).rename(columns=" {} ".format)).encode(),
    "space before quotes": lambda t: text(t, quoting=csv.QUOTE_ALL).replace('","', '", "').encode(),
    "closing separator": lambda t: text(t).replace("\n", ",\n").encode(),
    "no cell for no label": lambda t: text(t).replace(",\n", "\n").encode(),
    "upper-case header": lambda t: text(t.rename(columns=str.upper)).encode(),
    "pandas index": lambda t: t.to_csv().encode(),
    "NA for an empty number": lambda t: text(t, na_rep="NA").encode(),
    "comments": lambda t: ('# a "note, with; signs|\n' * 300 + text(t)).encode(),
    "comments as wide as a row": lambda t: (COMMENT * 150 + text(t) + COMMENT).encode(),
    "comments among the rows": lambda t: text(t).replace("\n", "\n% checked\n#ok\n", 4).encode(),
    "comments saved by Excel": lambda t: ('"# one, two",,,,,,\n' * 150 + text(t)).encode(),
    "header as a comment": lambda t: f"# made today\n# {text(t)}".encode(),
    "rows that start with a hash": lambda t: text(
        t.assign(id="#" + t.id).rename(columns={"id": "#"})
    ).encode(),
    "footnotes": lambda t: f"{text(t)}\nSource: the shop,,,,,,\nDraft,,,,,,\n".encode(),
    "totals in another language": lambda t: (
        f"{text(t)}Summe,,{t.weight.sum():.1f},{t.price.sum():.1f},,,\n".encode()
    ),
    "remark in the margin": lambda t: text(t.assign(**{"": ["apple"] + [""] * 59})).encode(),
    "closing separator on rows only": lambda t: (
        text(t).replace("\n", ",\n").replace(",\n", "\n", 1).encode()
    ),
    "runs of spaces": lambda t: (
        t.assign(origin='"' + t.origin + '"')
        .drop(columns="remark")
        .to_string(index=False, na_rep="?")
        .encode()
    ),
    "runs of tabs": lambda t: (
        text(t.assign(kind=t.kind.replace("", "?")), sep="\t", na_rep="?")
        .replace("\tK", "\t\tK")
        .encode()
    ),
    "R's write.csv": lambda t: as_r(t, ",", "NA", corner='"",'),
    "R's write.table": lambda t: as_r(t, " ", "NA"),
    "R's write.table with tabs": lambda t: as_r(t, "\t", ""),
    "R's escaped quotes": lambda t: as_r(t.assign(remark=t.remark + r" \"a\""), " ", "NA"),
    "R's print": lambda t: t.drop(columns="remark").to_string(na_rep="").encode(),
    "Weka's CSV": lambda t: text(
        t.replace("", "?"), quotechar="'", quoting=csv.QUOTE_NONNUMERIC
    ).encode(),
    "GEO's comments": lambda t: ('!title\t"x"\n' * 150 + text(t, sep="\t") + "!end\n").encode(),
    "DOS's end mark": lambda t: f"{text(t)}\x1a".encode(),
    "Excel's total row": lambda t: f"{text(t)}Total,,,,,,15\n".encode(),
    "totals first": lambda t: text(t).replace("\n", "\nTotal,,240,72180,,,\n", 1).encode(),
    "means, totals and a note": lambda t: (
        f"{text(t)}Mean,,{t.weight.mean():.2f},1203,,,\nSum,,240,72180,,,\nDraft,,,,,,\n".encode()
    ),
    "gzip": lambda t: gzip.compress(text(t).encode()),
    "bzip2": lambda t: bz2.compress(text(t).encode("utf-16")),
    "xz": lambda t: lzma.compress(text(t, sep="\t").encode()),
    "NUL in a title": lambda t: f"Fruit\0\n{text(t)}".encode(),
    "NUL in a remark": lambda t: text(t).replace("fine", "fine\0", 1).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_text_forms_give_the_clean_result(run, shop, form):
    Path("saved.csv").write_bytes(SAVED[form](shop))
    pd.testing.assert_frame_equal(run.results("saved.csv"), run.results("shop.csv"))


def test_typed_formats_give_the_clean_result(run, shop):
    typed = shop.assign(sold=pd.to_datetime(shop.sold), origin=shop.origin.astype("category"))
    typed.to_parquet("shop.parquet")
    with pd.ExcelWriter("shop.xlsx") as book:
        pd.DataFrame({"About": ["fruit"]}).to_excel(book, sheet_name="Notes")
        typed.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=2)
        book.sheets["Data"].write("A1", "Fruit")
    for name in ("shop.parquet", "shop.xlsx"):
        pd.testing.assert_frame_equal(run.results(name), run.results("shop.csv"))
    assert read_table("shop.xlsx", Layout(sheet="data")).rows[0] == 5


def test_npy_and_headerless_columns_are_numbered(run, shop):
    labels = shop.kind.map({"apple": 0, "pêche": 1, "plum": 2, "": -1})
    array = np.column_stack([shop.weight, shop.price, labels])
    np.save("shop.npy", array.astype(">f8"))
    np.savetxt("bare.txt", array)
    assert "There is no header" in run("fit bare.txt --label 3 -o a.csv")
    run("fit shop.npy --label 3 -o b.csv")
    pd.testing.assert_frame_equal(pd.read_csv("a.csv"), pd.read_csv("b.csv"), check_dtype=False)
    assert pd.read_csv("b.csv").predicted_class.tolist()[21:] == [0, 1, 2] * 13


@pytest.mark.parametrize("separator", [" ", "\t"])
@pytest.mark.parametrize("quote", [b'"', b""])
def test_row_names_beside_an_empty_label_column(run, shop, separator, quote):
    table = shop[["weight", "price", "kind"]].dropna().reset_index(drop=True)
    table.to_csv("t.csv", index=False)
    fitted = run.results("t.csv", "--model m")
    Path("new.txt").write_bytes(as_r(table.assign(kind=""), separator, "").replace(b'"', quote))
    run("predict m new.txt -o new.csv")
    assert pd.read_csv("new.csv").predicted_class.tolist() == fitted.predicted_class.tolist()


@pytest.mark.parametrize(
    ("content", "layout", "names", "n_rows"),
    [
        ("x,y,a,\n1,2,b,\n3,4,a,check\n5,6,,\n", Layout(label="a"), "x y a unnamed_4", 3),
        ("u,v,w,\nred,big,w,\ntan,big,z,see\n", Layout(label="w"), "u v w unnamed_4", 2),
        ("kind,2019,2020\na,1.5,2\nb,3,4\n", Layout(label="kind"), "kind 2019 2020", 2),
        ("0,1,2,3\n1.5,2,3,1\n4,2,6,0\n", Layout(label="3"), "0 1 2 3", 2),
        ("# of rooms,kind\n1,a\n2,b\n", Layout(), "#_of_rooms kind", 2),
        ("%fat,cost\n12%,$3\n15%,$4\n", Layout(), "%fat cost", 2),
        ("# x y\n1.5 9\n2.5 3\n", Layout(), "x y", 2),
        ("# my data\n1.5 9\n2.5 3\n", Layout(label="2"), "1 2", 2),
        (
            "|junk\n39, Clerk, 7, a\n50, Cook, 4, b\n28, Cook, 9, a\n",
            Layout(label="4"),
            "1 2 3 4",
            3,
        ),
        (
            ' 18.0   8  307.\t"chevy malibu"\n  9.5   4  97.5\t"vw"\n',
            Layout(label="2"),
            "1 2 3 4",
            2,
        ),
        ("5,1 3,5 a\n4,9 3,0 b\n", Layout(label="3"), "1 2 3", 2),
        (";;; -*- Lisp\n\nA,B\n\nSKY,1.5,2\nSKY,3,4\nPATH,2,2\n", Layout(), "unnamed_1 A B", 3),
        ("milk,tea\nmilk,\n,tea\nmilk,tea\nmilk,tea\n", Layout(), "milk tea", 4),
        ("town\nNew York\nSan Jose\n", Layout(), "town", 2),
        ("firm,x,y\nA,1,7\nB,2,8\nC,4,9\nTotal,3,8\n", Layout(), "firm x y", 4),
        ("grade,x,y\nlow,1,7\naverage,2,8\nhigh,3,9\naverage,2,8\n", Layout(), "grade x y", 4),
        (
            "     x    y kind\n1  1.5  2.5     \n2  0.5  3.5     \n",
            Layout(),
            "unnamed_1 x y kind",
            2,
        ),
        ("word,n,end\n'tis,1,a\n'em,2,dogs'\n", Layout(), "word n end", 2),
        ("BZh,y\n1,2\n", Layout(), "BZh y", 1),
        ("C#x,D#y\n1,2\n", Layout(expected=("C#x",)), "C#x D#y", 1),
        ("x,cD#y\n1,2\n", Layout(), "x y", 1),
        ("x,y\nc,d\n,c\n1,a\n2,b\n", Layout(), "x y", 2),
        ("x,y\nc,d\n1,a\n2,b\n", Layout(), "x y", 2),
        ("x,y\n,\n,class\n1,a\n2,b\n", Layout(), "x y", 2),
        ("x,y\nc,d\nc,c\nd,a\nc,b\n", Layout(header_row=1), "x y", 4),
        ("firm,x,y\nA,1,7\nB,2,8\nC,4,9\nTotal,7,8\n", Layout(), "firm x y", 3),
    ],
)
def test_where_the_table_is(tmp_path, content, layout, names, n_rows):
    (tmp_path / "t.txt").write_text(content)
    table = read_table(tmp_path / "t.txt", layout)
    assert " ".join(name.replace(" ", "_") for name in table.columns) == names
    assert len(table.rows) == n_rows


def test_a_headerless_table_of_categories(run):
    rows = ["e,flat,red", "p,bell,tan", "e,flat,tan", "p,bell,red"] * 2
    Path("t.data").write_text("\n".join(rows))
    assert "--no-header" in run.error("fit t.data --label e -o out.csv")
    run("fit t.data --no-header --label 1 -o out.csv --model m")
    Path("new.data").write_text(",bell,tan\n,flat,red\n")
    run("predict m new.data --no-header -o out.csv")
    assert pd.read_csv("out.csv").predicted_class.tolist() == ["p", "e"]
    Path("new.data").write_text("bell,tan\nflat,red\n")
    assert "in its place" in run.error("predict m new.data --no-header -o out.csv")


def test_text_that_is_called_xls(run, shop):
    Path("shop.xls").write_bytes(SAVED["tabs"](shop))
    pd.testing.assert_frame_equal(run.results("shop.xls"), run.results("shop.csv"))


def test_another_code_page_is_an_option(run, shop):
    russian = shop.assign(origin="Тверь", kind=shop.kind.replace("pêche", "груша"))
    Path("ru.csv").write_bytes(text(russian).encode("cp1251"))
    assert "--encoding" in run("fit ru.csv --label kind -o out.csv")
    assert run.results("ru.csv", "--encoding cp1251").predicted_class[1] == "груша"
    assert "--encoding" in run.error("fit ru.csv -o out.csv --encoding utf-8")


def test_two_likely_sheets_need_the_option(run, shop):
    with pd.ExcelWriter("two.xlsx") as book:
        shop.to_excel(book, sheet_name="Old", index=False)
        shop[:30].to_excel(book, sheet_name="New", index=False)
    assert "--sheet" in run.error("fit two.xlsx --label kind -o out.csv")
    assert "'Old', 'New'" in run.error("fit two.xlsx --label kind -o out.csv --sheet Newer")
    assert len(run.results("two.xlsx", "--sheet new")) == 30


def test_a_stray_cell_adds_no_row_and_fills_no_memory(run, shop):
    def with_stray(place):
        shop.to_excel("shop.xlsx", index=False, sheet_name="Data")
        book = openpyxl.load_workbook("shop.xlsx")
        book.active[place] = "x"
        book.active["XFD1048576"].number_format = "0.0"
        book.save("shop.xlsx")
        return "shop.xlsx"

    clean = run.results("shop.csv")
    for place in ("K62", "C900", "AZ3000"):
        pd.testing.assert_frame_equal(run.results(with_stray(place)), clean)
    assert "'Data': the cell ZZ9000" in run.error(f"fit {with_stray('ZZ9000')} -o out.csv")


def test_an_error_in_a_workbook_is_named(run, shop):
    shop.to_excel("shop.xlsx", index=False)
    book = openpyxl.load_workbook("shop.xlsx")
    book.active["C7"] = "#DIV/0!"
    book.save("shop.xlsx")
    assert "row 7: column 'weight' holds '#DIV/0!'" in run.error("fit shop.xlsx -o out.csv")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", b"", "is empty"),
        ("t.csv", b"a,kind\n", "no rows"),
        ("t.csv", b"a,kind\n1,x\n", "one row"),
        ("t.csv", b"a,a,kind\n1,2,x\n", "several columns named 'a'"),
        ("t.csv", b"a,Kind,KIND\n1,2,x\n", "any of the columns"),
        ("t.csv", b"a,kinds\n1,x\n", "Did you mean 'kinds'"),
        ("t.csv", b"a,b,kind\n1,2,x\n\n1,2,3,x\n4,5,y\n", "row 4: found 4 cells"),
        ("t.csv", b"kind,a,b\nx,1,2\ny,1\nx,3,4\n", "row 3: found 2 cells"),
        ("t.csv", b"a,kind\n" + b"1,x\n" * 200 + b'2,"y\n3,x\n', 'row 202: a " is not closed'),
        ("t.csv", b"id,kind\na,x\nb,y\n", "no column to cluster on"),
        ("t.csv", bytes(range(256)), "not a CSV"),
        ("t.csv.gz", gzip.compress(b"a,kind\n1,x\n" * 9)[:-9], "Cannot unpack"),
        ("t.csv", b"400,410,420\n" + b"0.1,0.5,0.2\n0.3,0.4,0.6\n" * 9, "data or column names"),
        ("t.csv", b"a,b,c\n1,2,kind\n3,4,x\n5,6,kind\n", "no column 'kind'"),
        ("t.xlsx", b"a,kind\n1,x\n", "as a .xlsx file"),
        ("t.parquet", b"PAR1", "as a .parquet file"),
        ("t.npy", b"\x93NUMPY", "as a .npy file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_its_cause(run, name, content, cause):
    Path(name).write_bytes(content)
    assert cause in run.error(f"fit {name} --label kind -o out.csv")


def test_a_pickled_array_is_not_opened(run):
    np.save("t.npy", np.array([[{}, 1]], dtype=object))
    assert "objects" in run.error("fit t.npy -o out.csv")


CELLS = st.text(st.sampled_from('ab1é,;"\n\t '), max_size=6).map(lambda cell: f"x{cell}")


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_cells_are_those_that_the_csv_module_wrote(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("cells") / "t.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("one", "two"), *rows])
    table = read_table(path, Layout(separator=separator))
    assert list(zip(*(c.to_pylist() for c in table.columns.values()), strict=True)) == rows
    assert table.rows.tolist() == list(range(2, len(rows) + 2))
