"""Build a method's command."""

import atexit
import gc
import os
import sys
import warnings
from pathlib import Path
from pkgutil import resolve_name
from typing import Unpack

import click

from fewlabels.commands.options import (
    INPUT,
    LEARNING,
    OUTPUT,
    READING,
    RESULTS,
    SEED,
    Method,
    Options,
)
from fewlabels.errors import FewerClustersWarning, InputError
from fewlabels.files import check_outputs


class _Group(click.Group):
    """Loads a method's further verbs only to run them, and makes a user's error one line."""

    def __init__(self, method: Method) -> None:
        settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
        super().__init__(method.name.lower(), help=method.summary, context_settings=settings)
        self.lazy, self.environment = method.verbs, method.environment
        for name, (_, summary) in self.lazy.items():
            self.add_command(click.Command(name, help=summary))

    def __call__(self, *args: object, **kwargs: object) -> object:
        """Run as the process's program."""
        # A quarter of a short run would go on searching the libraries' objects for garbage.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        return super().__call__(*args, **kwargs)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if name is not None and name in self.lazy:
            command = resolve_name(self.lazy[name][0])
        return name, command, rest

    def invoke(self, ctx: click.Context) -> object:
        for name, value in self.environment.items():
            os.environ.setdefault(name, value)
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                warnings.simplefilter("ignore", FewerClustersWarning)  # The summary says it.
                return super().invoke(ctx)
        except click.UsageError as error:
            raise click.UsageError(error.format_message()) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            named = f"{error.filename}: {error.strerror}" if error.filename else error
            raise click.ClickException(_one_line(named)) from error
        except InputError as error:
            raise click.ClickException(_one_line(error)) from error
        except MemoryError as error:
            raise click.ClickException("Out of memory. Use fewer rows or columns") from error


def _one_line(message: object) -> str:
    return " ".join(line.strip() for line in str(message).splitlines())


def _show_warning(message: Warning | str, *details: object, **more: object) -> None:
    print(f"Warning: {_one_line(message)}", file=sys.stderr)


def build_command(method: Method) -> click.Group:
    """The verbs demo, fit, predict and check, and the method's own."""
    group = _Group(method)
    click.version_option(package_name="msaeclust")(group)
    table = click.Argument(["table"], type=INPUT)
    label_help = "The column of labels, blank where a row has none."

    def give_head_start(options: Options) -> None:
        if method.head_start:
            resolve_name(method.head_start)(options)

    @group.command(params=[SEED])
    @click.option(
        "-o",
        "--picture",
        type=OUTPUT,
        default=f"{group.name}-demo.png",
        show_default=True,
        help="Where the picture goes: .png, .svg or .pdf.",
    )
    def demo(picture: Path, seed: int) -> None:
        """Run the method on built-in data, and draw the result."""
        check_outputs([picture], [])
        if picture.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise InputError(f"Cannot write {picture}: its name must end in .png, .svg or .pdf")
        resolve_name(method.demo)(picture, seed)

    @group.command(
        params=[
            table,
            click.Option(["--label"], metavar="COLUMN", help=label_help),
            RESULTS,
            click.Option(["--model"], type=OUTPUT, help="Save the model here, for predict."),
            click.Option(["--report"], type=OUTPUT, help="Write an HTML page on the result."),
            click.Option(
                ["--classes"],
                type=click.Choice(["committee", "method"]),
                default="committee",
                show_default=True,
                help="Take classes from the method and five other models, or from it alone.",
            ),
            SEED,
            *method.parameters,
            *LEARNING,
            *READING,
        ]
    )
    def fit(**options: Unpack[Options]) -> None:
        """Cluster a table in which a few rows have labels.

        TABLE is delimited text, ARFF or LIBSVM (compressed or not), a workbook, Parquet or .npy.
        The output holds its rows in order, plus cluster, predicted_class, confidence, flag (why a
        row is doubtful) and label_next (its place among the rows worth labelling).
        """
        give_head_start(options)
        from fewlabels.commands import verbs

        verbs.fit(method, options)

    @group.command(params=[click.Argument(["model"], type=INPUT), table, RESULTS, *READING])
    def predict(**options: Unpack[Options]) -> None:
        """Apply a saved model to new rows.

        MODEL is a file from fit --model. The columns of TABLE are matched by name, in any order.
        """
        from fewlabels.commands import verbs

        verbs.predict(method, options)

    @group.command(
        params=[
            table,
            click.Option(["--label"], metavar="COLUMN", required=True, help=label_help),
            click.Option(
                ["--folds"],
                type=click.IntRange(min=2),
                default=5,
                show_default=True,
                help="The parts into which the labels are split.",
            ),
            SEED,
            *method.parameters,
            *LEARNING,
            *READING,
        ]
    )
    def check(**options: Unpack[Options]) -> None:
        """Find out how accurate fit is on a table, and if the labels help.

        Each part of the labels is hidden in turn. The committee and the method are scored on it
        beside the method without labels, k-means, label spreading, a random forest and chance.
        """
        give_head_start(options)
        from fewlabels.commands import verbs

        verbs.check(method, options)

    return group
