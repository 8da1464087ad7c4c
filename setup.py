"""Stamp the commit into each build, for stored results to cite. The metadata is in setup.cfg."""

import subprocess
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py
from setuptools.command.sdist import sdist

ROOT = Path(__file__).parent
STAMP = Path("fewlabels", "experiments", "COMMIT")


def commit() -> str:
    """The checkout's commit, or the one that a source distribution was stamped with."""
    if (ROOT / ".git").exists():
        describe = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
        try:
            return subprocess.check_output(describe, cwd=ROOT, text=True)
        except OSError, subprocess.CalledProcessError:
            return "unknown"
    return (ROOT / STAMP).read_text() if (ROOT / STAMP).exists() else "unknown"


class StampedBuild(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:  # editable code moves on from its commit
            (self.build_lib / STAMP).write_text(commit())


class StampedSource(sdist):
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(base_dir, files)
        (base_dir / STAMP).write_text(commit())


setup(cmdclass={"build_py": StampedBuild, "sdist": StampedSource})
