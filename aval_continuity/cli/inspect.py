"""`inspect`."""

from pathlib import Path

import click

from aval_continuity.cli import shared
from aval_continuity.operations import check as checking
from aval_continuity.operations.inspect import inspect_project
from aval_continuity.project import load_playable
from aval_continuity.report.inspection_text import render_inspection
from aval_continuity.report.json_format import to_json


@click.command()
@shared.project_argument
@shared.text_or_json_option
@click.option(
    "--check", "with_status", is_flag=True, help="Decode the media too, and give each step's status."
)
@shared.jobs_option
def inspect(project_path: Path, format_name: str, with_status: bool, jobs: int | None) -> None:
    """Show rings, edges and the use of each limit. Needs no media."""
    project, report = load_playable(project_path), None
    if with_status:
        with shared.progress_bar("Decoding frames") as progress:
            report = checking.check(project, jobs=jobs, progress=progress)
    inspection = inspect_project(project, report)
    shared.emit(to_json(inspection) if format_name == "json" else render_inspection(inspection))
