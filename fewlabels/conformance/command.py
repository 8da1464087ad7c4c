"""The `conformance` command, which both methods share."""

from collections.abc import Callable, Iterable
from pathlib import Path

import click

from fewlabels.conformance.cases import Case, read_steps, read_tolerance, write_case
from fewlabels.conformance.compare import first_divergence
from fewlabels.errors import InputError

EXISTING = click.Path(exists=True, file_okay=False, path_type=Path)


def conformance_command(cases: Callable[[], Iterable[Case]]) -> click.Group:
    """`write` and `compare`, for the cases of one method."""

    @click.group()
    def conformance() -> None:
        """Check a port, step by step."""

    @conformance.command()
    @click.argument("kit", type=click.Path(file_okay=False, path_type=Path))
    def write(kit: Path) -> None:
        """Write one JSON file a case into the new or empty folder KIT."""
        if any(kit.glob("*.json")):  # they could be a port's answers
            raise InputError(f"{kit} holds JSON files already: name a new folder")
        kit.mkdir(parents=True, exist_ok=True)
        for case in cases():
            write_case(case, kit)
            click.echo(f"{kit / case.name}.json: {len(case.steps)} steps")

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
    def compare(kit: Path, port: Path, precision: str) -> None:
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

    return conformance
