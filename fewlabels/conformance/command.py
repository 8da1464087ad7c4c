"""The `conformance` command, which both methods share."""

from collections.abc import Callable, Iterable
from importlib.resources import files
from pathlib import Path

import click

from fewlabels.conformance.cases import Case, read_steps, read_tolerance, write_case
from fewlabels.conformance.compare import first_divergence
from fewlabels.conformance.targets import FOLDER, Target, read_runs, read_target, write_target
from fewlabels.errors import InputError
from fewlabels.files import atomic_path

EXISTING = click.Path(exists=True, file_okay=False, path_type=Path)
NEW = click.Path(file_okay=False, path_type=Path)


def conformance_command(
    package: str, cases: Callable[[], Iterable[Case]], target: Callable[[], Target]
) -> click.Group:
    """The four verbs, for the method in `package`."""

    @click.group()
    def conformance() -> None:
        """Check a port, step by step."""

    @conformance.command()
    @click.argument("kit", type=NEW)
    def write(kit: Path) -> None:
        """Write the cases and the end-to-end target into the new or empty folder KIT."""
        if any(kit.glob("*.json")) or any(
            kit.glob(f"{FOLDER}/*.json")
        ):  # they could be a port's answers
            raise InputError(f"{kit} holds JSON files already: name a new folder")
        kit.mkdir(parents=True, exist_ok=True)
        for case in cases():
            write_case(case, kit)
            click.echo(f"{kit / case.name}.json: {len(case.steps)} steps")
        click.echo(f"{write_target(target(), kit)}: the end-to-end target")

    @conformance.command()
    @click.argument("folder", type=NEW)
    def starter(folder: Path) -> None:
        """Write a port in plain NumPy, with its steps left to fill in, into FOLDER."""
        sources = {
            folder / name: files(owner) / "conformance" / "starter" / name
            for owner, name in ((package, "port.py"), ("fewlabels", "kit_files.py"))
        }
        for path in sources:
            if path.exists():
                raise InputError(f"{path} exists, and may hold your work: name a new folder")
        folder.mkdir(parents=True, exist_ok=True)
        for path, source in sources.items():
            with atomic_path(path) as scratch:
                scratch.write_bytes(source.read_bytes())
            click.echo(path)

    @conformance.command()
    @click.argument("kit", type=EXISTING)
    @click.argument("port", type=EXISTING)
    @click.option(
        "--precision",
        type=click.Choice(["float32", "float64"]),
        default="float64",
        show_default=True,
        help="What the port computes in.",
    )
    @click.option("--all", "whole", is_flag=True, help="Fail if any case is not attempted.")
    def compare(kit: Path, port: Path, precision: str, whole: bool) -> None:
        """Compare the files in PORT with those of the same names in KIT.

        It names the first step and array that diverge in each, and then exits with status 1.
        """
        paths = sorted(kit.glob("*.json"))
        if kit.samefile(port):
            raise InputError("KIT and PORT must be two folders")
        if not any((port / path.name).exists() for path in paths):
            raise InputError(f"{port} holds no file named as a case in {kit}")
        failed = False
        for path in paths:
            if not (port / path.name).exists():
                click.echo(f"{path.stem}: not attempted")
                failed |= whole
                continue
            steps, tolerance = read_steps(path), read_tolerance(path, precision)
            divergence = first_divergence(steps, read_steps(port / path.name), tolerance)
            outcome = f"DIVERGES at {divergence}" if divergence else f"{len(steps)} steps agree"
            click.echo(f"{path.stem}: {outcome}")
            failed |= divergence is not None
        for stray in sorted(port.glob("*.json")):
            if not (kit / stray.name).exists():
                click.echo(f"{stray.stem}: ignored, the kit has no such case")
        raise SystemExit(int(failed))

    @conformance.command()
    @click.argument("kit", type=EXISTING)
    @click.argument("port", type=EXISTING)
    def judge(kit: Path, port: Path) -> None:
        """Score the whole runs in PORT/targets against the ranges in KIT/targets.

        It exits with status 1 if a mean score lies outside its range.
        """
        if not (paths := sorted(kit.glob(f"{FOLDER}/*.json"))):
            raise InputError(f"{kit} holds no target: name the kit's folder first, or write a kit")
        failed = False
        for path in paths:
            goal, answer = read_target(path), port / FOLDER / path.name
            if not answer.is_file():
                raise InputError(f"{answer} is missing: it should hold your port's runs")
            for verdict in goal.judge(read_runs(answer, goal)):
                click.echo(f"{goal.name}: {verdict}")
                failed |= not verdict.reached
        raise SystemExit(int(failed))

    return conformance
