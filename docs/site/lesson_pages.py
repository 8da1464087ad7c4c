"""A lesson's page and its solutions' page, both with the outputs of one run."""

from pathlib import Path

import nbformat
from notebooks import LESSONS, Lesson, code_of, marker, read
from sphinx.application import Sphinx


def lesson_page(lesson: Lesson, download: str) -> nbformat.NotebookNode:
    """The exercises stay unsolved, and their checks show nothing."""
    page = read(lesson.path)
    for cell, outputs in zip(code_of(page), lesson.outputs(), strict=True):
        cell.outputs = [] if marker(cell) else outputs
    title, text = page.cells[0].source.split("\n", 1)
    page.cells[
        0
    ].source = f"{title}\n\n[Download this lesson as a notebook](path:{download}).\n{text}"
    return page


def solutions_page(lesson: Lesson) -> nbformat.NotebookNode:
    """Each solution is followed by what its check printed and drew."""
    page = read(lesson.solutions)
    shown = dict(zip(map(marker, lesson.solved_code()), lesson.outputs(), strict=True))
    for cell in page.cells:
        if found := marker(cell):
            cell.outputs = shown[found] + shown["Check", found[1]]
    return page


def supply_notebook(app: Sphinx, docname: str, source: list[str]) -> None:
    path = Path(app.env.doc2path(docname)).resolve()
    for lesson in LESSONS:
        if path == lesson.path:
            app.env.note_dependency(lesson.solutions)
            download = lesson.write_notebook(Path(app.doctreedir, "notebooks"))
            link = "/" + download.relative_to(app.srcdir, walk_up=True).as_posix()
            source[0] = nbformat.writes(lesson_page(lesson, link))
        elif path == lesson.solutions:
            app.env.note_dependency(lesson.path)
            source[0] = nbformat.writes(solutions_page(lesson))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", supply_notebook)
    return {"parallel_read_safe": True}
