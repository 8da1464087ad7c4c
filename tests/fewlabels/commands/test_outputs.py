"""Nothing that goes wrong with one output, or with the terminal, costs the user another file."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from fewlabels.files import atomic_path

FIT = "fit shop.csv --label kind -o out.csv --model m --report r.html"


def files():
    return {path.name for path in Path().iterdir()} - {"shop.csv"}


def full_disk(*args):
    raise OSError(errno.ENOSPC, "No space left")


@pytest.mark.parametrize(
    ("writer", "lost"),
    [
        ("fewlabels.model_files.storage.write_model", "m"),
        ("fewlabels.report.write_report", "r.html"),
        ("fewlabels.commands.verbs.write_results", "out.csv"),
    ],
)
def test_one_failure_to_save_spares_the_other_outputs(run, shop, monkeypatch, writer, lost):
    monkeypatch.setattr(writer, full_disk)
    assert "No space left" in run.error(FIT)
    assert files() == {"out.csv", "m", "r.html"} - {lost}


def test_a_locked_output_is_found_before_the_fit(run, shop, nearest_mean, monkeypatch):
    def opening(path, mode="r", *args, **kwargs):  # As Windows does while Excel has the file.
        if path.name == "out.csv" and mode not in ("r", "rb"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return open(path, mode, *args, **kwargs)

    Path("out.csv").write_text("earlier")
    monkeypatch.delattr(nearest_mean.NearestMean, "fit")
    monkeypatch.setattr(Path, "open", opening)
    assert "open in another program" in run.error(FIT)
    assert files() == {"out.csv"}


def test_an_output_locked_during_the_fit_is_saved_beside(run, shop, monkeypatch):
    def refuse(*args):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "replace", refuse)
    message = run.error("fit shop.csv --label kind -o out.csv")
    assert len(pd.read_csv(message.partition("saved as ")[2]).predicted_class) == 60


@pytest.mark.parametrize("option", ["--model other.csv", "--model other.xlsx", "--report a.html"])
def test_a_file_of_another_kind_is_not_replaced(run, shop, option):
    shop.to_csv("other.csv")
    shop.to_excel("other.xlsx")
    Path("a.html").write_text("<title>Sales: Q3 report</title>")
    before = {name: Path(name).read_bytes() for name in files()}
    assert "exists and is not" in run.error(f"fit shop.csv -o out.csv {option}")
    assert {name: Path(name).read_bytes() for name in files()} == before


def test_earlier_outputs_and_empty_files_are_replaced(run, shop):
    Path("m").touch()
    assert run(FIT) == run(FIT)
    assert files() == {"out.csv", "m", "r.html"}


def test_an_output_is_made_in_its_own_folder_and_so_gets_its_rights(tmp_path):
    (tmp_path / "ordinary").touch()
    with atomic_path(tmp_path / "out.csv") as scratch:
        assert scratch.parent == tmp_path
    assert (tmp_path / "out.csv").stat().st_mode == (tmp_path / "ordinary").stat().st_mode


def test_a_class_that_the_terminal_cannot_show(run, shop):
    shop.replace("plum", "李").to_csv("shop.csv", index=False)
    assert r"'\u674e' (5)" in run.invoke(FIT, charset="cp1252").stdout
    assert "李" in set(pd.read_csv("out.csv").predicted_class)


def test_a_closed_pipe_does_not_stop_the_fit(shop, nearest_mean):
    reading, writing = os.pipe()
    os.close(reading)
    code = f"import sys; sys.path[:] = {sys.path}; import nearest_mean; nearest_mean.main()"
    done = subprocess.run([sys.executable, "-c", code, *FIT.split()], stdout=writing)
    os.close(writing)
    assert (done.returncode, files()) == (0, {"out.csv", "m", "r.html"})
