"""The `reproduce` command, which both papers share."""

from pathlib import Path
from textwrap import indent

import click

from fewlabels.experiments.cells import total_seconds
from fewlabels.experiments.paper import Paper, Selection, Study
from fewlabels.experiments.planning import Run, run_study
from fewlabels.experiments.reporting import markdown_blocks, save_figures, verdicts_frame
from fewlabels.experiments.runner import duration
from fewlabels.experiments.store import Results
from fewlabels.experiments.verifying import cells_to_verify, verify

FOLDER = click.Path(file_okay=False, path_type=Path)


def reproduce_command[Evidence](paper: Paper[Evidence]) -> click.Command:
    def choices(name: str, values: list[str], metavar: str, text: str) -> click.Option:
        choice = click.Choice(values, case_sensitive=False)
        return click.Option([f"--{name}"], type=choice, multiple=True, metavar=metavar, help=text)

    datasets, readings = list(paper.datasets), list(paper.readings)

    @click.command(
        context_settings={"show_default": True},
        params=[
            choices("claim", list(paper.claims.by_id), "ID", "Only this claim; see --list."),
            choices("dataset", datasets, "NAME", f"Only this one of {', '.join(datasets)}."),
            choices("reading", readings, "NAME", f"Only this one of {', '.join(readings)}."),
        ],
    )
    @click.option("--draws", type=click.IntRange(min=1), help="The most draws of a comparison.")
    @click.option("--list", "listing", is_flag=True, help="Show each claim's id, verdict and cost.")
    @click.option(
        "--verify",
        "verifying",
        is_flag=True,
        help="Recompute a sample of the shipped cells, or those selected, and compare.",
    )
    @click.option(
        "--from-scratch", is_flag=True, help="Ignore the results that ship with the package."
    )
    @click.option("--redraw", is_flag=True, help="Run nothing: draw from the stored results.")
    @click.option(
        "--preset",
        type=click.Choice(list(paper.presets)),
        default="published",
        help="quick takes minutes, published is what the docs show, paper never stops early.",
    )
    @click.option(
        "--results", type=FOLDER, default=f"{paper.name}-results", help="Where cells are kept."
    )
    @click.option(
        "--output", type=FOLDER, default=f"{paper.name}-figures", help="Where figures go."
    )
    @click.option("--scheduler", metavar="ADDRESS", help="Run the cells on this Dask cluster.")
    def reproduce(
        claim: tuple[str, ...],
        dataset: tuple[str, ...],
        reading: tuple[str, ...],
        draws: int | None,
        listing: bool,
        verifying: bool,
        from_scratch: bool,
        redraw: bool,
        preset: str,
        results: Path,
        output: Path,
        scheduler: str | None,
    ) -> None:
        """Run the paper's experiments, draw its figures and judge its claims.

        Stop it at any time: the same command resumes from the cells that have finished.
        --claim, --dataset and --reading may be repeated.
        """
        if listing + verifying + redraw > 1:
            raise click.UsageError("Choose one of --list, --verify and --redraw")
        selection = Selection(claim, dataset, tuple(dict.fromkeys(reading)), draws, preset)
        reuse = [] if from_scratch else [paper.shipped]
        if verifying:
            return _verify(Study(paper, Results.load(paper.shipped), selection))
        own = Results.load(results).records.values()
        if n_outdated := sum(not paper.is_current(record) for record in own):
            click.echo(
                f"{n_outdated} cells in {results} are not used, as today's code would not give "
                "them. fewlabels.experiments.read_results opens them."
            )
        stored = Study(paper, Results.load(results, *reuse), selection)
        if listing:
            return _list(stored)
        if not claim:
            output.mkdir(parents=True, exist_ok=True)
        run = (
            Run(stored, 0, []) if redraw else run_study(paper, selection, results, reuse, scheduler)
        )
        _conclude(run, results, output)

    return reproduce


def _list[Evidence](study: Study[Evidence]) -> None:
    table = verdicts_frame(study)
    table["cost"] = table["seconds"].map(duration)
    columns = ["id", "reading", "verdict", "draws", "cost", "claim"]
    rows = [columns, *table[columns].astype(str).to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths, strict=True)).rstrip())
    click.echo("The cost is that of a rerun with --from-scratch, on two cores.")
    if waiting := [cell for step in study.steps() for cell in step]:
        click.echo(f"The open claims' next looks take about {duration(total_seconds(waiting))}.")


def _verify[Evidence](study: Study[Evidence]) -> None:
    cells = cells_to_verify(study)
    if not cells:
        raise click.ClickException("No shipped cell is among those selected")
    click.echo(f"Recomputing {len(cells)} cells: about {duration(total_seconds(cells))}.")
    n_different = 0
    for cell in cells:
        click.echo(cell)
        checks = verify(study, cell)
        for check in checks:
            remark = "" if check.agrees else f"  DIFFERS by more than {check.tolerance:g}"
            click.echo(f"  {check.measure}: stored {check.stored:g}, ours {check.ours:g}{remark}")
        n_different += not all(check.agrees for check in checks)
    if n_different:
        raise click.ClickException(f"{n_different} of {len(cells)} cells differ from those shipped")
    click.echo(f"All {len(cells)} cells agree with those shipped.")


def _conclude[Evidence](run: Run[Evidence], results: Path, output: Path) -> None:
    study = run.study
    if found := study.used():
        for row in verdicts_frame(study).to_dict("records"):
            click.echo(f"{row['id']} ({row['reading']}): {row['verdict']}")
            if study.selection.claims:
                click.echo(indent(row["values"], "  "))
    if found and not study.selection.claims:
        save_figures(study, output)
        for name, text in markdown_blocks(study).items():
            (output / f"{name}.md").write_text(text + "\n", encoding="utf-8")
        click.echo(f"Figures and tables are in {output}")
    if run.failures:
        raise click.ClickException(
            f"{len(run.failures)} cells failed, and the same command tries them again. "
            f"The first ended with: {run.failures[0].error.strip().splitlines()[-1]}"
        )
    if not found:
        raise click.ClickException(f"{results} holds no result for this selection")
    if run.n_computed:
        click.echo(f"Computed {run.n_computed} cells, which are kept in {results}")
    else:
        click.echo(
            "Nothing was computed: this all comes from stored cells. --verify recomputes some and "
            "compares them, and --from-scratch ignores those that ship with the package."
        )
