"""`suggest`."""

from pathlib import Path

import click

from aval_continuity.cli import shared
from aval_continuity.operations import suggest as suggesting
from aval_continuity.project import load_project
from aval_continuity.project.expansion import refusal_notes
from aval_continuity.project.relocation import copy_output, relocated
from aval_continuity.report.json_format import to_json
from aval_continuity.report.suggestions_text import render_suggestions
from aval_continuity.results.approvals.storage import carry_approvals


@click.command()
@shared.project_argument
@shared.max_wait_option
@shared.text_or_json_option
@click.option("--output", "-o", type=shared.PATH, metavar="PROJECT_FILE", help="Write a corrected copy.")
@shared.force_option
@shared.jobs_option
def suggest(
    project_path: Path,
    max_wait: int | None,
    format_name: str,
    output: Path | None,
    force: bool,
    jobs: int | None,
) -> None:
    """Find better portals and loop ranges."""
    project = load_project(project_path)
    copy = copy_output(project, output, force) if output else None
    with shared.progress_bar("Decoding frames") as progress:
        found, corrected = suggesting.suggest(project, max_wait=max_wait, jobs=jobs, progress=progress)
    if copy:
        copy.write(relocated(project, corrected.content, copy.path))
        written = load_project(copy.path)
        carry_approvals(project, written)
    shared.emit(
        to_json(found) if format_name == "json" else render_suggestions(found, shared.terminal_width())
    )
    if copy:
        for note in refusal_notes(written):
            shared.tell(f"note: {note}")
        shared.tell(f"Wrote {output}")
