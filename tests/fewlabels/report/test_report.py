"""The HTML report."""

import html
import json
import os
import re
import shutil
import subprocess
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fewlabels.report.drawing import place_labels
from fewlabels.report.findings import traits
from fewlabels.tables.encode.columns import Category, Number
from fewlabels.tables.encode.recipe import Recipe

MARKUP = "<script>document.title=1</script>"
# The report allows no script, so a page around it takes the measurements.
PROBE = """<pre></pre><iframe src="report.html" width="360" height="900" onload="
  const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  document.querySelector('pre').textContent = JSON.stringify({
    text: page.body.innerText,
    sections: all('section').filter(s => s.offsetHeight > 40).map(s => s.id),
    dots: all('circle').filter(c => c.getBoundingClientRect().width > 2).length,
    curves: all('polyline').filter(line => line.getTotalLength() > 100).length,
    foreign: all('script, img, link, [src], [href]').length,
    collisions: all('.map text').map(t => t.getBoundingClientRect()).flatMap((a, i, boxes) =>
      boxes.slice(0, i).filter(b =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  })"></iframe>"""


def test_the_report_in_a_browser(run, shop, tmp_path):
    browser = shutil.which("chromium") or pytest.skip("needs the chromium browser")
    shop = shop.replace({"apple": MARKUP, "Köln": '"><img src=x>', "plum": ""})
    shop.rename(columns={"weight": "<b>weight"}).to_csv("shop.csv", index=False)
    run("fit shop.csv --label kind -o out.csv --report report.html")
    Path("probe.html").write_text(PROBE)
    options = ["--headless", "--disable-gpu", "--allow-file-access-from-files"]
    options += ["--disable-background-networking", "--disable-component-update"]
    options += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    options += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}"]
    command = [browser, *options, "--dump-dom", (tmp_path / "probe.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    seen = json.loads(html.unescape(re.search(r"<pre>(.*?)</pre>", dom, re.DOTALL)[1]))
    text = seen.pop("text")
    assert seen == {
        "sections": [
            "result",
            "classes",
            "flagged",
            "next",
            "map",
            "clusters",
            "training",
            "input",
        ],
        "dots": 2 * 60,
        "curves": 1,
        "foreign": 0,
        "collisions": 0,
        "overflow": 0,
    }
    for shown in (MARKUP, "<b>weight is low", "expected accuracy", "Possible new class: "):
        assert shown in text


@pytest.mark.parametrize("x", [[1.0, 1.0, 1.0], [0.5, 1.5, 9.0]])
def test_a_degenerate_table_is_drawn(run, x):
    pd.DataFrame({"x": x, "y": ["a", "b", "a"]}).to_csv("t.csv", index=False)
    run("fit t.csv --label y -o out.csv --report r.html")
    page = Path("r.html").read_text()
    assert page.count("<circle") == 6
    assert not re.search(r"\bnan\b", page)


def test_traits_are_the_columns_that_differ():
    X = np.array([[1, 5, 1, 0], [3, 6, 1, 0], [11, 5, 0, 1], [13, 6, 0, 1]], dtype=float)
    recipe = Recipe([Number("size", 0), Number("noise", 0), Category("hue", ["red", "tan"], [])])
    assert traits(X, np.array([0, 0, 1, 1]), recipe)[1] == [
        ("hue", "is tan", "100%", "0%"),
        ("size", "is high", "12", "2"),
    ]


def test_numbers_on_a_crowded_map_keep_apart():
    rng = np.random.default_rng(0)
    plane, clusters = rng.normal(50, 10, (3000, 2)), np.r_[[7] * 100, rng.integers(200, size=2900)]
    placed = place_labels(plane, clusters)
    assert 7 in placed
    assert 10 < len(placed) < 200
    for (a, (ax, ay)), (b, (bx, by)) in combinations(placed.items(), 2):
        assert (
            abs(ay - by) > 4.7 or abs(ax - bx) > 2.8 * len(f"{a}{b}") / 2
        )  # The font's size is 4.
