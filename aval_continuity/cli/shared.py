"""Options and terminal output that the commands share."""

import errno
import glob
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from aval_continuity.errors import OutputError
from aval_continuity.words import printable

FAILED, COULD_NOT_CHECK = 1, 2

_SHELL_EXPANDS = sys.platform != "win32"


class _UserPath(click.Path):
    def convert(
        self, value: str | os.PathLike[str], param: click.Parameter | None, ctx: click.Context | None
    ) -> Any:
        return super().convert(value if _SHELL_EXPANDS else os.path.expanduser(value), param, ctx)  # noqa: PTH111


def expand_wildcards(
    _context: click.Context, _parameter: click.Parameter, paths: Sequence[Path]
) -> tuple[Path, ...]:
    """Windows leaves `*` and `?` to the program. Brackets are ordinary characters there."""

    def matches(path: Path) -> list[Path]:
        found = [] if _SHELL_EXPANDS else glob.glob(str(path).replace("[", "[[]"))  # noqa: PTH207 - may be absolute
        return [Path(name) for name in sorted(found)] or [path]

    return tuple(match for path in paths for match in matches(path))


PATH = _UserPath(path_type=Path, readable=False)
project_argument = click.argument("project_path", metavar="[PROJECT]", type=PATH, default=".")
compiled_option = click.option(
    "--compiled", type=PATH, metavar="BUNDLE", help="Hold this bundle or .avl file against the project too."
)
baseline_option = click.option(
    "--baseline",
    type=PATH,
    metavar="PATH",
    help="An earlier JSON report or batch folder. Reports and --fail-on then go by what has changed.",
)
jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(1, 256), metavar="N", help="Threads to use.  [default: one a core]"
)
columns_option = click.option(
    "--columns",
    default="",
    metavar="NAME=A-B,...",
    help="The columns of each action on a sheet, counted from 1. + joins runs: walk=2-4+3.",
)
cuts_option = click.option(
    "--cuts",
    metavar="A,B,C,D[,END]",
    help="Where a take's idle, in, hover and out start.  [default: where every seam is sound]",
)
max_wait_option = click.option(
    "--max-wait",
    type=click.IntRange(0, 1_000_000),
    metavar="FRAMES",
    help="The longest that a body should play on before it reaches a portal.",
)
fail_on_option = click.option(
    "--fail-on",
    type=click.Choice(["review", "cut-review"], case_sensitive=False),
    help="Exit 1 if a seam has this status or a worse one.",
)
force_option = click.option(
    "--force", is_flag=True, help="Replace a file that may be your own work. Never an input, or approvals."
)
text_or_json_option = click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    show_default=True,
    help="What goes to standard output.",
)


def emit(text: str) -> None:
    """Write a result to standard output. A reader that stops early, such as `head`, is not an error."""
    try:
        click.echo(text, nl=False, color=False if os.environ.get("NO_COLOR") else None)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second for a closed pipe
            raise OutputError(f"cannot write to standard output: {error.strerror}") from error


def tell(text: str) -> None:
    """Write a line to standard error."""
    with suppress(OSError):
        click.echo(printable(text), err=True)


def terminal_width() -> int | None:
    return min(shutil.get_terminal_size().columns, 110) if os.isatty(1) else None


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """A bar on standard error if that is a terminal. A log gets nothing."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    columns = progress.TextColumn(label), progress.BarColumn(), progress.MofNCompleteColumn()
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
