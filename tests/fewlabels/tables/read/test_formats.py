"""ARFF, KEEL, LIBSVM and Orange, packed files, and formats that are refused."""

import gzip
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import arff, savemat
from sklearn.datasets import dump_svmlight_file

from fewlabels.errors import InputError
from fewlabels.tables.encode.label_column import read_labels
from fewlabels.tables.encode.recipe import Recipe
from fewlabels.tables.read import Layout, read_table, text

WEKA = r"""% It's a "comment"
@RELATION 'my data'

@ATTRIBUTE 'leaf size' REAL  % in cm
@attribute site { 3, 1,
    2 }
@attribute class {'it\'s', "a, b", none}
@DATA
1.5,3,'it\'s'
% between rows
?, 1, "a, b" % after one
2.5	1	none
0,3,?,{0.5}
"""
SPARSE = (
    WEKA.partition("@DATA")[0] + "@data\n{0 1.5}\n{0 ?, 1 1, 2 'a, b'}\n{0 2.5,1 1,2 none}\n{2 ?}"
)
KEEL = r"""@relation mine
@attribute 'leaf size' real[0.0, 2.5]
@attribute site{3, 1, 2}
@attribute class {it's, "a, b", none, unlabeled}
@inputs 'leaf size', site
@outputs class
@data
1.5, 3, it's
<null>, 1, "a, b"
2.5, 1, none
0, 3, unlabeled
"""
ROWS = "1.5\t3\tit's\t7\n?\t1\ta, b\t9\n2.5\t1\tnone\t1\n0\t3\t\t4\n"
NAMES = "leaf size\tsite\tclass\tage\n"


def encoded(path, label):
    table = read_table(path, Layout(label=label))
    return Recipe.learn(table, label, {}).apply(table).X, read_labels(table, label).y.tolist()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("weka.arff", WEKA),
        ("windows.arff", WEKA.replace("\n", "\r\n")),
        ("sparse.arff", SPARSE),
        ("keel.dat", KEEL),
        ("orange.tab", f"{NAMES}c\t1 3\tit's none\tc\n\t\tclass\tmeta\n{ROWS}"),
        ("orange.tsv", f"{NAMES}continuous\tdiscrete\tit's none\ttime\n\t\tclass\n{ROWS}"),
    ],
    ids=lambda value: value[:12],
)
def test_declared_types_are_honoured(tmp_path, name, content, pack):
    (tmp_path / name).write_bytes(pack(content.encode()))
    X, y = encoded(tmp_path / name, "class")
    expected = {"leaf size": [1.5, 1.5, 2.5, 0], "site=1": [0, 1, 1, 0], "site=3": [1, 0, 0, 1]}
    assert (X.to_dict("list"), y) == (expected, ["it's", "a, b", "none", None])


def test_oranges_one_line_header_and_a_class_that_is_no_feature(tmp_path):
    (tmp_path / "t.csv").write_text("C#x,D#site,cD#kind,mC#age\n1.5,1,a,4\n2.5,1,a,2\n0,2,b,9\n")
    assert list(encoded(tmp_path / "t.csv", None)[0]) == ["x", "site=1", "site=2"]


def test_a_declared_class_that_may_stand_for_the_blanks(tmp_path):
    (tmp_path / "t.arff").write_text(WEKA.partition("@DATA")[0] + "@data\n1,1,none\n2,1,none")
    with pytest.raises(InputError, match="--unlabelled 'none'"):
        encoded(tmp_path / "t.arff", "class")


def test_listed_values_are_taken_as_they_are(tmp_path):
    (tmp_path / "t.dat").write_text(
        "@relation r\n@attribute x real\n@attribute month {2024-01}\n@attribute dose {'0,5'}\n"
        "@attribute z real\n@attribute class {a, A}\n@inputs x, month, dose\n@data\n"
        "1.234,2024-01,'0,5',1,a\n2.345,2024-01,'0,5',7,A\n"
    )
    X, y = encoded(tmp_path / "t.dat", "class")
    assert X.to_dict("list") == {"x": [1.234, 2.345], "month=2024-01": [1, 1], "dose=0,5": [1, 1]}
    assert y == ["a", "A"]


@pytest.mark.parametrize("output", ["out.parquet", "out.xlsx"])
def test_declarations_reach_a_second_fit(run, monkeypatch, output):
    monkeypatch.setattr("fewlabels.tables.declarations._PROPERTY_CHARACTERS", 9)
    Path("t.tab").write_text(f"{NAMES}c\td\tit's none\tc\n\t\tclass\tmeta\n{ROWS}")
    assert "--categorical 'site' --ignore 'age'" in run(f"fit t.tab --label class -o {output}")
    first, second = encoded("t.tab", "class"), encoded(output, "class")
    assert (first[0].to_dict(), first[1]) == (second[0].to_dict(), second[1])


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_as_scikit_learn_writes_it(run, zero_based):
    X, y = np.array([[0, 0, 0], [1.5, 0, 0], [0, 9, 2], [0.5, 8, 0]]), np.array([0, 1, -1, 0])
    dump_svmlight_file(X, y, "t.txt", zero_based=zero_based, comment="mine")
    np.testing.assert_array_equal(encoded("t.txt", "1")[0], X)
    run("fit t.txt --label 1 --unlabelled 0 -o out.csv --model m")
    dump_svmlight_file(X[1::2, :2], [0, 0], "new.txt", zero_based=zero_based)
    run("predict m new.txt -o new.csv")
    assert pd.read_csv("new.csv").predicted_class.tolist() == [1, -1]
    np.testing.assert_array_equal(encoded("out.csv", "1")[0], X)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1 1:2\n" * 100_000 + "2 19000:1\n", "cells in t.txt"),
        ("1 1:2 2000000000:1\n", "columns in t.txt"),
        ("1,2 1:2\n3 1:1\n", "as LIBSVM"),
        (
            "".join(f"@attribute a{n} real\n" for n in range(9000)) + "@data\n" + "{}\n" * 30_000,
            "cells in",
        ),
        ("@relation r\n@attribute bag relational\n@data\n", "not supported"),
        ("@relation r\n@attribute a real\n@data\n1\n1,2\n", "row 5: found 2 values"),
        ("@relation r\n@attribute a real\n@data\n1\nbig\n", "row 5: column 'a' holds 'big'"),
        ("@relation r\n@attribute a real\n1\n", "@data"),
    ],
    ids=lambda value: value[:16],
)
def test_a_bad_or_huge_file_gets_its_cause(run, content, cause):
    Path("t.txt").write_text(content)
    assert cause in run.error("fit t.txt -o out.csv")


def test_the_unpacked_size_counts(tmp_path, monkeypatch):
    (tmp_path / "t.gz").write_bytes(gzip.compress(b"x,y\n" + b"1,2\n" * 1000))
    monkeypatch.setattr(text, "_UNPACKED_AT_ONCE", 100)
    assert len(read_table(tmp_path / "t.gz").rows) == 1000
    monkeypatch.setattr(text, "MAX_TABLE_BYTES", 4000)
    with pytest.raises(InputError, match="over the limit of 4,000 bytes"):
        read_table(tmp_path / "t.gz")


def zipped(table, name):
    with zipfile.ZipFile(name, "w") as archive:
        archive.writestr("t.csv", table.to_csv())


FOREIGN = {
    "t.json": lambda table, name: table.to_json(name, orient="records", indent=2),
    "t.jsonl": lambda table, name: table.to_json(name, orient="records", lines=True),
    "t.html": lambda table, name: table.to_html(name),
    "t.dta": lambda table, name: table.to_stata(name),
    "t.feather": lambda table, name: table.to_feather(name),
    "t.pkl.gz": lambda table, name: Path(name).write_bytes(gzip.compress(pickle.dumps(table))),
    "t.mat": lambda table, name: savemat(name, {"X": table[["weight", "price"]].to_numpy()}),
    "t.zip": zipped,
    "t.tex": lambda table, name: table.to_latex(name),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_another_format_is_named_as_such(run, shop, name):
    FOREIGN[name](shop, name)
    message = run.error(f"fit {name} --label kind -o out.csv")
    assert "is not supported" in message
    assert "separator" not in message


@pytest.mark.parametrize(
    ("name", "label", "shape", "n_classes"),
    [
        ("sat.trn", "37", (4435, 36), 6),
        ("splice.data", "1", (3190, 287), 3),
        ("agaricus-lepiota.data", "1", (8124, 117), 2),
        ("spambase.data", "58", (4601, 57), 2),
        ("letter-recognition.data", "1", (20000, 16), 26),
        ("zip.test.gz", "1", (2007, 256), 10),
        ("../tables/originals/ecoli.data", "9", (336, 7), 8),
        ("../tables/originals/titanic.csv", "survived", (891, 11), 2),
    ],
)
def test_published_tables(data_folder, name, label, shape, n_classes):
    if not (data_folder / name).exists():
        pytest.skip(f"needs {name}")
    X, y = encoded(data_folder / name, label)
    assert (X.shape, len(set(y))) == (shape, n_classes)


def test_arff_numbers_are_those_that_scipy_reads(tmp_path):
    X = np.random.default_rng(0).normal(size=(20, 3))
    header = "@relation r\n" + "".join(f"@attribute {name} numeric\n" for name in "abc") + "@data"
    np.savetxt(tmp_path / "t.arff", X, delimiter=",", header=header, comments="")
    expected = pd.DataFrame(arff.loadarff(tmp_path / "t.arff")[0])
    pd.testing.assert_frame_equal(encoded(tmp_path / "t.arff", None)[0], expected)
