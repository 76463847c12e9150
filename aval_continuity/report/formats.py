"""Every format of `check`, by name. Each one's library loads only if it is asked for."""

import os
from pathlib import Path
from typing import NamedTuple

from aval_continuity.outputs import Kind, Output
from aval_continuity.project import Project
from aval_continuity.project.document import DEFAULT_NAME
from aval_continuity.report import markdown, sarif
from aval_continuity.report.json_format import to_json
from aval_continuity.report.outcome import Outcome
from aval_continuity.results import FailOn, Report, migrations
from aval_continuity.results.baseline.comparison import compared
from aval_continuity.results.baseline.storage import BATCH_FILE, Earlier
from aval_continuity.results.examination import Thumbnails
from aval_continuity.words import printable

BY_SUFFIX = {".json": "json", ".html": "html", ".xml": "junit", ".md": "markdown", ".sarif": "sarif"}
REPORT = Kind(
    "a report",
    {
        ".json": rb'\A\{\s*"(reportVersion": "[\d.]+",\s*"summary|batchVersion)": ',
        ".html": rb'<meta name="generator" content="avl-continuity ',
        ".xml": rb'\A<\?xml [^>]*>\s*<testsuites name="avl-continuity"',
        ".md": rb"\A# (avl-continuity\s+## `|Since the baseline: (\d|nothing new)|"
        rb"(No p|P)roblems in \d+ |\d+ projects? (still )?could not be checked|"
        + migrations.EARLIER_SUMMARY_TITLE
        + b")",
        ".sarif": rb'\A\{"\$schema".{,200}"driver": \{"name": "avl-continuity"',
    },
)


def is_baseline(path: Path) -> bool:
    """Whether this is a JSON report of ours, or a batch's folder that holds no project of its own."""
    if os.path.isdir(path):  # noqa: PTH112 - never raises
        return Output(path / BATCH_FILE, REPORT).is_ours() and not os.path.lexists(path / DEFAULT_NAME)
    return path.suffix.lower() == ".json" and Output(path, REPORT).is_ours()


class Checked(NamedTuple):
    """`report` has its approvals applied. The rest is needed for HTML alone."""

    project: Project
    report: Report
    thumbnails: Thumbnails | None
    earlier: Earlier | None = None

    def against(self, earlier: Earlier | None) -> "Checked":
        """With what has changed since a baseline, if there is one."""
        return (
            self._replace(report=compared(self.report, earlier.report), earlier=earlier) if earlier else self
        )


def shown_path(path: Path) -> str:
    """From the current folder if it is below that, as CI servers and a pasted command need it."""
    absolute = path.absolute()
    shown = absolute.relative_to(Path.cwd()) if absolute.is_relative_to(Path.cwd()) else path
    return printable(shown.as_posix())


def sarif_path(path: Path) -> str:
    """Code scanning cannot show a file that is named through a link."""
    real = Path(os.path.realpath(path))
    return shown_path(real if real.is_relative_to(Path.cwd()) else path)


def page_of(checked: Checked, index: str | None = None, revision: int | None = None) -> str:
    from aval_continuity.report.review_page import render_page

    project, report, thumbnails, earlier = checked
    assert thumbnails
    beside = None if project.encoding else project.bundle
    compiled = shown_path(beside.path) if beside else None
    return render_page(
        project, report, thumbnails, shown_path(project.path), compiled, earlier, index, revision
    )


def render(name: str, checked: Checked, fail_on: FailOn | None = None, index: str | None = None) -> str:
    """`index` is the link from a page to its batch's index."""
    project, report = checked.project, checked.report
    path = shown_path(project.path)
    match name:
        case "html":
            return page_of(checked, index)
        case "junit":
            from aval_continuity.report.junit import render_junit

            return "".join(render_junit([Outcome(path, report)], fail_on))
        case "markdown":
            return markdown.render_markdown("avl-continuity", [Outcome(path, report)])
        case "sarif":
            file = project.encoding.file if project.encoding else project.path  # an alert needs a file
            return "".join(sarif.render_sarif(sarif.findings_of(project, report, sarif_path(file))))
    return to_json(report)
