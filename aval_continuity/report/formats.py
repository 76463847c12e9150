"""Every format of `check`, by name. Each one's library loads only if it is asked for."""

from pathlib import Path
from typing import NamedTuple

from aval_continuity.errors import UsageError
from aval_continuity.project import Project
from aval_continuity.report import markdown, sarif
from aval_continuity.report.json_format import to_json
from aval_continuity.report.outcome import Outcome
from aval_continuity.results import FailOn, Report
from aval_continuity.results.examination import Thumbnails
from aval_continuity.words import listing, printable

BY_SUFFIX = {".json": "json", ".html": "html", ".xml": "junit", ".md": "markdown", ".sarif": "sarif"}


class Checked(NamedTuple):
    """`report` has its approvals applied. `thumbnails` is needed for HTML alone."""

    project: Project
    report: Report
    thumbnails: Thumbnails | None


def format_of(output: Path) -> str:
    if output.suffix.lower() not in BY_SUFFIX:
        raise UsageError(f"{output}: a report's name must end in {listing(list(BY_SUFFIX), 'or')}")
    return BY_SUFFIX[output.suffix.lower()]


def shown_path(path: Path) -> str:
    """From the current folder if it is below that, as CI servers and a pasted command need it."""
    absolute = path.absolute()
    shown = absolute.relative_to(Path.cwd()) if absolute.is_relative_to(Path.cwd()) else path
    return printable(shown.as_posix())


def render(name: str, checked: Checked, fail_on: FailOn | None = None) -> str:
    project, report, thumbnails = checked
    path = shown_path(project.path)
    match name:
        case "html":
            from aval_continuity.report.review_page import render_page

            assert thumbnails
            return render_page(project, report, thumbnails, path)
        case "junit":
            from aval_continuity.report.junit import render_junit

            return "".join(render_junit([Outcome(path, report)], fail_on))
        case "markdown":
            return markdown.render_markdown("avl-continuity", [Outcome(path, report)])
        case "sarif":
            return "".join(sarif.render_sarif(sarif.findings_of(project, report, path)))
    return to_json(report)
