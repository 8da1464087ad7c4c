"""Write the lessons as notebooks for students, with the exercises unsolved.

    python docs/course/notebooks.py FOLDER

The tests and the site use this file too, to run each lesson with its solutions.
"""

import argparse
import base64
import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import jupytext
import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

COURSE = Path(__file__).resolve().parent
LAST_RUNS = COURSE.parents[1] / "build" / "lessons"
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python", "pygments_lexer": "python"},
}

MARKER = re.compile(r"# (Exercise|Check|Solution) (\d+\.\d+)\n")
FORMULA = re.compile(r"^```math\n(.*?)\n```$", re.MULTILINE | re.DOTALL)
PICTURE = re.compile(r"\]\(([^)]+\.png)\)")
LINK_TO_PAGE = re.compile(r"\[([^]]+)\]\([^):]+\.md(?:#[^)]*)?\)")


def read(path: Path) -> NotebookNode:
    """A Markdown page as a notebook, with a code cell for each block of Python."""
    notebook = jupytext.read(path, fmt="md")
    notebook.metadata = nbformat.from_dict(METADATA)
    return notebook


def code_of(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def marker(cell: NotebookNode) -> tuple[str, ...] | None:
    """("Check", "2.1") for a cell that begins with "# Check 2.1". So too Exercise and Solution."""
    found = MARKER.match(cell.source) if cell.cell_type == "code" else None
    return found.groups() if found else None


@dataclass(frozen=True)
class Lesson:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(".nb.md")

    @property
    def solutions(self) -> Path:
        return self.path.parent / "solutions" / self.path.name

    @property
    def last_run(self) -> Path:
        return LAST_RUNS / f"{self.name}.ipynb"

    def solved_code(self) -> list[NotebookNode]:
        """The lesson's code, with its solution in the place of each exercise."""
        solutions = {marker(cell): cell for cell in code_of(read(self.solutions))}
        return [
            solutions["Solution", found[1]]
            if (found := marker(cell)) and found[0] == "Exercise"
            else cell
            for cell in code_of(read(self.path))
        ]

    def run(self) -> NotebookNode:
        """Run the solved lesson in a new kernel and an empty folder, and keep its outputs."""
        notebook = nbformat.v4.new_notebook(cells=self.solved_code(), metadata=METADATA)
        with TemporaryDirectory() as folder:
            client = NotebookClient(notebook, timeout=600)
            client.execute(cwd=folder, transport_encryption="auto")
        LAST_RUNS.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, self.last_run)
        return notebook

    def outputs(self) -> list[list[NotebookNode]]:
        """What each cell of `solved_code` shows: as in the last run, if that had the same code."""
        cells = nbformat.read(self.last_run, 4).cells if self.last_run.exists() else []
        if [cell.source for cell in cells] != [cell.source for cell in self.solved_code()]:
            cells = self.run().cells
        return [cell.outputs for cell in cells]

    def for_students(self) -> NotebookNode:
        """A notebook that needs no other file: it holds its diagrams, and links to no page."""
        notebook = read(self.path)
        for cell in notebook.cells:
            if cell.cell_type != "markdown":
                continue
            for link in PICTURE.findall(cell.source):
                picture = self.path.parent / link
                encoded = base64.b64encode(picture.read_bytes()).decode()
                cell.setdefault("attachments", {})[picture.name] = {"image/png": encoded}
                cell.source = cell.source.replace(link, f"attachment:{picture.name}")
            cell.source = LINK_TO_PAGE.sub(r"\1", FORMULA.sub(r"$$\n\1\n$$", cell.source))
        return notebook

    def write_notebook(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{self.name}.ipynb"
        nbformat.write(self.for_students(), path)
        return path


LESSONS = [Lesson(path) for path in sorted(COURSE.glob("*.nb.md"))]


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the lessons as notebooks for students.")
    parser.add_argument("folder", type=Path, help="a notebook that is already there is kept")
    folder = parser.parse_args().folder
    for lesson in LESSONS:
        if (path := folder / f"{lesson.name}.ipynb").exists():
            print(f"Kept {path}, which may hold your answers")
        else:
            print(f"Wrote {lesson.write_notebook(folder)}")


if __name__ == "__main__":
    main()
