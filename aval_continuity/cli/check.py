"""`check`."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import click

from aval_continuity.cli import shared
from aval_continuity.errors import UsageError
from aval_continuity.files import refuse_overwrite, write_atomically
from aval_continuity.operations import check as checking
from aval_continuity.project import load_project
from aval_continuity.report import formats
from aval_continuity.report.text import render_text
from aval_continuity.results import FailOn
from aval_continuity.results.approvals.standing import apply_approvals
from aval_continuity.results.approvals.storage import load_approvals


@click.command()
@shared.project_argument
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", *formats.BY_SUFFIX.values()], case_sensitive=False),
    default="text",
    show_default=True,
    help="What goes to standard output.",
)
@click.option(
    "--output",
    "-o",
    "outputs",
    type=shared.PATH,
    multiple=True,
    metavar="FILE",
    help="Also write a report: .json, .html, .xml (JUnit), .md or .sarif. May be repeated.",
)
@click.option("--open", "show", is_flag=True, help="Show the .html report in a browser.")
@click.option(
    "--watch", is_flag=True, help="Check again whenever the project, its media or its approvals change."
)
@shared.fail_on_option
@shared.jobs_option
def check(
    project_path: Path,
    format_name: str,
    outputs: tuple[Path, ...],
    show: bool,
    watch: bool,
    fail_on: FailOn | None,
    jobs: int | None,
) -> int:
    """Measure every seam, and say which need a look."""
    run = _Check(
        project_path, format_name, {path: formats.format_of(path) for path in outputs}, show, fail_on, jobs
    )
    if show and "html" not in run.outputs.values():
        raise UsageError("--open shows a review page; add -o report.html")
    if watch:
        from aval_continuity.cli.watching import keep_checking

        keep_checking(project_path, run)
    return run()


@dataclass
class _Check:
    project_path: Path
    format_name: str
    outputs: dict[Path, str]  # and the format of each
    show: bool
    fail_on: FailOn | None
    jobs: int | None

    def __call__(self) -> int:
        project = load_project(self.project_path)
        for output in self.outputs:
            refuse_overwrite(output, project.input_files())
            _refuse_authored(output)
        approvals, wanted = load_approvals(project), {self.format_name, *self.outputs.values()}
        with shared.progress_bar("Decoding frames") as progress:
            found = checking.examine(project, pictures="html" in wanted, jobs=self.jobs, progress=progress)
        checked = formats.Checked(
            project, apply_approvals(project, found.report, approvals), found.thumbnails
        )
        rendered = {name: formats.render(name, checked, self.fail_on) for name in wanted - {"text"}}
        for output, name in self.outputs.items():
            write_atomically(output, rendered[name])
        shared.emit(rendered.get(self.format_name) or render_text(checked.report, shared.terminal_width()))
        if self.show:
            self.show = False  # when watching, one tab is enough
            _show(next(path for path, name in self.outputs.items() if name == "html"))
        return shared.FAILED if checked.report.summary.fails(self.fail_on) else 0


def _refuse_authored(output: Path) -> None:
    """Reports, projects and approvals are all `.json`, and only a report can be made again."""
    with suppress(OSError, ValueError, RecursionError):
        data = (
            json.loads(output.read_bytes()) if output.suffix.lower() == ".json" and output.is_file() else None
        )
        if isinstance(data, dict) and data.keys() & {"projectVersion", "approvalsVersion"}:
            raise UsageError(f"{output} is a project or its approvals. Choose another name for the report.")


def _show(page: Path) -> None:
    import webbrowser

    if not webbrowser.open(page.absolute().as_uri()):
        shared.tell(f"Found no browser. Open {page} in one.")
