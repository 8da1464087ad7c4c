"""Publish the cells in the folders given, then rewrite the docs' generated tables and figures.

python docs/update.py [RESULTS_FOLDER ...]
"""

import sys
from pathlib import Path

from classtering.experiments.reproduce import PAPER as CLASSTERING
from fewlabels.experiments.markdown import replace_block
from fewlabels.experiments.publishing import publish
from fewlabels.experiments.reporting import markdown_blocks, save_figures
from msaeclust.experiments.reproduce import PAPER as MSAECLUST

DOCS = Path(__file__).resolve().parent
PAGES = [DOCS.parent / "README.md", DOCS / "claims.md", DOCS / "deviations.md"]
PAPERS = [MSAECLUST, CLASSTERING]


def current_pages() -> dict[Path, str]:
    """Each page as it should read. Every table belongs on exactly one of them."""
    pages = {path: path.read_text(encoding="utf-8") for path in PAGES}
    for paper in PAPERS:
        for name, table in markdown_blocks(paper.published()).items():
            (path,) = (path for path, text in pages.items() if f"<!-- begin {name} -->" in text)
            pages[path] = replace_block(pages[path], name, table)
    return pages


if __name__ == "__main__":
    folders = [Path(name) for name in sys.argv[1:]]
    if absent := [folder for folder in folders if not folder.is_dir()]:
        sys.exit(f"{absent[0]} is not a folder")
    if not MSAECLUST.shipped.resolve().is_relative_to(DOCS.parent):
        sys.exit("The results would go to an installed copy. First run: pip install -e .")
    for paper in PAPERS:
        print(f"{paper.name}: {publish(paper, *folders)} new cells")
        save_figures(paper.published(), DOCS / "figures")
    for path, text in current_pages().items():
        path.write_text(text, encoding="utf-8")
