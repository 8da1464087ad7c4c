"""What is done with each column."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer

from fewlabels.errors import InputError
from fewlabels.tables.encode.recipe import Recipe
from fewlabels.tables.read import read_table


def encode(decimal=None, missing=(), **columns):
    table = read_table(pd.DataFrame(columns))
    recipe = Recipe.learn(table, None, {}, decimal, missing)
    return recipe, recipe.apply(table, decimal).X


def test_the_matrix_is_that_of_pandas_and_scikit_learn(shop):
    _, X = encode(**shop.drop(columns="kind"))
    expected = pd.get_dummies(shop[["weight", "price", "origin"]], prefix_sep="=", dtype=float)
    imputer = SimpleImputer(strategy="median").set_output(transform="pandas")
    pd.testing.assert_frame_equal(X, imputer.fit_transform(expected), check_like=True)


def test_the_summary_accounts_for_every_column(run, shop):
    assert run("fit shop.csv --label kind -o out.csv").splitlines()[:8] == [
        "Read 60 rows and 7 columns from shop.csv.",
        "Numbers: 'weight', 'price'.",
        "Categories: 'origin'.",
        "Left out (identifier): 'id'.",
        "Left out (date or time): 'sold'.",
        "Left out (free text): 'remark'.",
        "The fit's median fills 1 empty cell in 'weight'.",
        "Column 'kind' labels 15 rows with 3 classes: 'apple' (5), 'plum' (5), 'pêche' (5).",
    ]


def test_options_override_the_plan(run, shop):
    said = run(
        "fit shop.csv --label kind -o o.csv --numeric ID --categorical price --ignore origin"
    )
    assert "Numbers: 'id', 'weight'.\nCategories: 'price'." in said
    assert "Left out (--ignore): 'origin'." in said
    assert "both" in run.error("fit shop.csv --label kind -o o.csv --ignore kind")
    assert "no column 'hue'" in run.error("fit shop.csv -o o.csv --ignore hue")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "7"], [1234.5, 7]),
        (["1.234,5", "7"], [1234.5, 7]),
        (["1\xa0234,5", "1'000"], [1234.5, 1000]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["$1,200.50", "-$3", "$-4", "($5)"], [1200.5, -3, -4, -5]),
        (["\u22122", "3-", "+4", "1e-2", "\uff15"], [-2, -3, 4, 0.01, 5]),
        (["15%", "2.5 %"], [0.15, 0.025]),
        ([f"{n}.5 kg" for n in range(8)], np.arange(8) + 0.5),
        (["1", "n/a", "?", " ", "3"], [1, 2, 2, 2, 3]),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    np.testing.assert_allclose(encode(x=cells)[1]["x"], values)


@given(st.lists(st.floats(-1e7, 1e7), min_size=1, max_size=9), st.sampled_from([",.", ".,", " ,"]))
def test_formatted_numbers_are_read_back(numbers, marks):
    cells = [f"{number:,.2f}".translate(str.maketrans(",.", marks)) for number in numbers]
    assert encode(x=cells)[1]["x"].tolist() == [round(number, 2) for number in numbers]


def test_a_doubtful_decimal_mark_is_settled_by_other_columns_or_the_user():
    cells = ["1,234", "950"]
    with pytest.raises(ValueError, match=r"row 1.*could be 1234 or 1\.234.*--decimal"):
        encode(x=cells)
    assert encode(x=cells, y=["0.5", "1"])[1].x[0] == 1234
    assert encode(x=cells, y=["0,5", "1"])[1].x[0] == 1.234
    assert encode(x=cells, decimal=".")[1].x[0] == 1234
    assert encode(x=["1.234", "950"], y=["0,5", "1"])[1].x[0] == 1234


def test_a_model_remembers_that_points_grouped_thousands(run):
    Path("t.tsv").write_text("x\tkind\n1.234\ta\n950\tb\n")
    run("fit t.tsv --label kind -o out.csv --decimal , --model m")
    assert "--decimal" in run.error("predict m t.tsv -o out.csv")


@pytest.mark.parametrize("word", ["heavy", "5O", "inf", "3,5", "5k"])
@pytest.mark.parametrize("row", [0, 30])
def test_a_stray_word_is_named_with_its_row(run, shop, word, row):
    shop.assign(weight=shop.weight.astype(object).mask(shop.index == row, word)).to_csv("t.csv")
    message = run.error("fit t.csv --label kind -o out.csv")
    assert f"row {row + 2}: column 'weight' holds {word!r}" in message
    assert "2 empty cells" in run(f"fit t.csv --label kind -o out.csv --missing {word}")


def test_many_words_do_not_hide_a_numeric_column():
    with pytest.raises(ValueError, match="'unknown' where a number should be"):
        encode(x=["unknown"] * 30 + [f"{n}.5" for n in range(10)])


def test_a_few_numbers_and_a_word_are_a_category():
    assert list(encode(x=["1", "2", "3 or more"] * 4)[1]) == ["x=1", "x=2", "x=3 or more"]
    assert encode(x=[*map(str, range(1, 23)), "X", "Y"] * 3)[1].shape == (72, 24)


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2", "#DIV/0!"] * 4,
        ["1", "2.5"] * 4 + ["2..5"],
        [*map(str, range(40)), *(f"<{n}" for n in range(9))],
    ],
)
def test_these_words_still_break_a_number(cells):
    with pytest.raises(InputError, match="where a number should be"):
        encode(x=cells)


@pytest.mark.parametrize(("word", "cell"), [("unknwon", "unknown"), ("-99", "-999")])
def test_a_misspelt_word_for_an_empty_cell(word, cell):
    with pytest.raises(InputError, match=f"Did you mean {cell!r}"):
        encode(x=["1", "2", cell] * 4, missing=[word])
    assert encode(x=["1", "3", cell], missing=[cell.upper(), "absent"])[1].x.tolist() == [1, 3, 2]


def test_a_dna_sequence_is_a_category_for_each_letter():
    letters = pd.DataFrame(np.random.default_rng(0).choice(list("ACGT"), (30, 12)))
    recipe, X = encode(x=[" " + "".join(row) for row in letters.to_numpy()])
    np.testing.assert_array_equal(X, pd.get_dummies(letters))
    assert X.columns[-1] == "x[12]=T"
    assert Recipe.from_json(recipe.to_json()) == recipe


def test_a_number_can_stand_for_an_empty_cell():
    assert encode(x=[1.0, -999, 3], missing=["-999"])[1].x.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("x", [f"{day}/1/2024" for day in range(1, 5)] * 5, "date or time"),
        ("x", ["3 Jan 2024", "March 5, 2023"] * 10, "date or time"),
        ("x", pd.date_range("2024", periods=20, tz="UTC"), "date or time"),
        ("order date", 45000 + np.arange(20) % 7, "date or time"),
        ("x", np.arange(20)[::-1], "identifier"),
        ("PassengerId", np.arange(20) // 2, "identifier"),
        ("account no", np.arange(20)[::-1] ** 2, "identifier"),
        ("x", [f"A-{n}" for n in range(20)], "identifier"),
        ("x", [f"{n * 37:05}" for n in range(20)], "identifier"),
        ("x", [f"see note {n}" for n in range(20)], "free text"),
        ("x", [""] * 20, "empty"),
        ("paid", np.arange(20)[::-1] ** 2, None),
        ("minutes_on_phone", np.arange(20) * 7 % 30, None),
        ("phone", ["iPhone", "Pixel", "Galaxy", "Nokia"] * 5, None),
        ("phone", 5550100 + np.arange(20) // 2 * 37, "identifier"),
        ("pipe ID", np.linspace(2, 3, 20), None),
        ("sales to date", np.arange(20) * 13 % 50, None),
        ("revenue", 10**8 + np.arange(20)[::-1] ** 6, None),
        ("x", 4 * 10**9 + np.arange(20)[::-1] ** 2, "identifier"),
        ("uric acid", np.arange(20)[::-1] ** 2, None),
        ("platelet number", np.arange(20)[::-1] ** 2, None),
        ("userid", np.arange(20)[::-1] ** 2, "identifier"),
        ("x", [f"PC {n}" if n % 4 == 0 else str(n**3) for n in range(20)], "identifier"),
        ("x", [f"C{n}" if n % 7 == 0 else str(536000 + n**2) for n in range(20)], "identifier"),
        ("revenue to date", 30_000 + np.arange(20) ** 3, None),
        ("...1", np.arange(20)[::-1] ** 2, "identifier"),
        ("Sample code number", np.arange(20) % 19 * 977, "identifier"),
        ("has phone", ["yes", "no"] * 10, None),
        ("x", ["3rd", "3rd", "1st", "2nd"] * 5, None),
        ("x", [True, False] * 10, None),
        ("x", ["x"] + [""] * 19, None),
    ],
)
def test_what_is_left_out(name, cells, reason):
    recipe, _ = encode(other=np.linspace(0, 1, 20), **{name: cells})
    assert [column.reason for column in recipe.left_out] == ([reason] if reason else [])


def test_spellings_of_a_category_are_one_unless_case_may_matter():
    _, X = encode(x=["red", "red", "Red ", "red.", "a", "A", "?", ""] * 2)
    assert X.sum().to_dict() == {"x=": 4, "x=A": 2, "x=a": 2, "x=red": 8}


def test_a_stored_value_with_its_quotes_is_found():
    recipe, X = encode(x=["'New York'", "'+ve"] * 2)
    plain = read_table(pd.DataFrame({"x": ["New York", "+ve"] * 2}))
    pd.testing.assert_frame_equal(recipe.apply(plain).X, X)


def test_an_unseen_category_gets_the_shares_of_the_known_ones():
    recipe, _ = encode(x=["red", "red", "red", "blue"])
    features = recipe.apply(read_table(pd.DataFrame({"X": ["green", "BLUE"]})))
    assert features.X.to_numpy().tolist() == [[0.25, 0.75], [1, 0]]
    assert "'green'" in features.notes[0]
