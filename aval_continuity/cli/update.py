"""`update`."""

from pathlib import Path

import click

from aval_continuity.cli import shared
from aval_continuity.operations import update as updating
from aval_continuity.report.update_text import render_update


@click.command()
@shared.project_argument
@click.argument("art", nargs=-1, type=shared.PATH, callback=shared.expand_wildcards)
@shared.cuts_option
@shared.columns_option
@shared.jobs_option
def update(
    project_path: Path, art: tuple[Path, ...], cuts: str | None, columns: str, jobs: int | None
) -> None:
    """Take new renders into a project, and check it.

    ART is all of the art, or some of it. Without it, the art is read from where it was last time. Your edits
    and approvals are kept, and so is every file that is replaced.
    """
    with shared.progress_bar("Reading frames") as progress:
        done = updating.update(project_path, art, cuts=cuts, columns=columns, jobs=jobs, progress=progress)
    shared.emit(render_update(done, shared.terminal_width()))
