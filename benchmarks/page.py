"""The tables of docs/performance.md that the benchmarks write."""

from pathlib import Path

from fewlabels.experiments.markdown import replace_block

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


def publish(name, text):
    PAGE.write_text(replace_block(PAGE.read_text("utf-8"), name, text), "utf-8")
