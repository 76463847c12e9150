"""`check`."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from aval_continuity.cli import shared
from aval_continuity.cli.gate import Gate
from aval_continuity.errors import UsageError
from aval_continuity.operations import check as checking
from aval_continuity.outputs import Output
from aval_continuity.project import load_playable
from aval_continuity.report import formats
from aval_continuity.report.text import render_text
from aval_continuity.results import FailOn
from aval_continuity.results.approvals.standing import apply_approvals
from aval_continuity.results.approvals.storage import load_approvals
from aval_continuity.results.baseline.storage import files_at_risk, load_earlier

if TYPE_CHECKING:
    from aval_continuity.operations.workspace import Workspace


def _withdraw_given(outputs: Sequence[Path], others: Sequence[Path]) -> None:
    spared = _with_their_files(others, outputs)
    for path in outputs:
        Output(path, formats.REPORT).withdraw(spared)


def _with_their_files(paths: Sequence[Path], outputs: Sequence[Path]) -> list[Path]:
    """A JSON report or a batch may have been meant as a baseline, wherever in the command it stands."""
    reports = (path for path in paths if formats.is_baseline(path))
    return [*paths, *(file for report in reports for file in files_at_risk(report, outputs))]


@click.command(cls=Gate, output="outputs", withdraw=_withdraw_given)
@shared.project_argument
@shared.compiled_option
@shared.baseline_option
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
@shared.force_option
@click.option("--open", "show", is_flag=True, help="Show the .html report in a browser.")
@click.option(
    "--watch", is_flag=True, help="Check again whenever the project, its media or its approvals change."
)
@shared.fail_on_option
@shared.jobs_option
def check(
    project_path: Path,
    compiled: Path | None,
    baseline: Path | None,
    format_name: str,
    outputs: tuple[Path, ...],
    force: bool,
    show: bool,
    watch: bool,
    fail_on: FailOn | None,
    jobs: int | None,
) -> int:
    """Measure every seam, and say which need a look."""
    reports = [Output(path, formats.REPORT, force) for path in outputs]
    run = _Check(project_path, compiled, baseline, format_name, reports, show, fail_on, jobs)
    run.withdraw()  # now, since a run that is killed cannot do it later
    for report in reports:
        report.vet(run.inputs)
    if show and "html" not in map(_format_of, reports):
        raise UsageError("--open shows a review page; add -o report.html")
    if watch:
        from aval_continuity.cli.watching import keep_checking
        from aval_continuity.operations.workspace import Workspace

        with closing(Workspace()) as run.workspace:
            keep_checking(project_path, compiled, run, run.withdraw)
    return run()


@dataclass
class _Check:
    project_path: Path
    compiled: Path | None
    baseline: Path | None
    format_name: str
    reports: list[Output]
    show: bool
    fail_on: FailOn | None
    jobs: int | None
    workspace: "Workspace | None" = None

    def __post_init__(self) -> None:
        outputs = [report.path for report in self.reports]
        named = [self.project_path, *filter(None, [self.compiled])]
        self.inputs = [*_with_their_files(named, outputs), *files_at_risk(self.baseline, outputs)]

    def __call__(self) -> int:
        try:
            return self._run()
        except BaseException:
            self.withdraw()
            raise

    def withdraw(self) -> None:
        for report in self.reports:
            report.withdraw(self.inputs)

    def _run(self) -> int:
        project = load_playable(self.project_path, self.compiled)
        for report in self.reports:
            report.vet(project.input_files())
        approvals, wanted = load_approvals(project), {self.format_name, *map(_format_of, self.reports)}
        earlier = load_earlier(self.baseline, project.path) if self.baseline else None
        with shared.progress_bar("Decoding frames") as progress:
            found = checking.examine(
                project,
                pictures="html" in wanted,
                jobs=self.jobs,
                progress=progress,
                workspace=self.workspace,
            )
        checked = formats.Checked(
            project, apply_approvals(project, found.report, approvals), found.thumbnails
        )
        checked = checked.against(earlier)
        rendered = {name: formats.render(name, checked, self.fail_on) for name in wanted - {"text"}}
        for report in self.reports:
            report.write(rendered[_format_of(report)])
        shared.emit(rendered.get(self.format_name) or render_text(checked.report, shared.terminal_width()))
        if self.show:
            self.show = False  # when watching, one tab is enough
            _show(next(report.path for report in self.reports if _format_of(report) == "html"))
        return shared.FAILED if checked.report.fails(self.fail_on) else 0


def _format_of(report: Output) -> str:
    return formats.BY_SUFFIX[report.path.suffix.lower()]


def _show(page: Path) -> None:
    import webbrowser

    if not webbrowser.open(page.absolute().as_uri()):
        shared.tell(f"Found no browser. Open {page} in one.")
