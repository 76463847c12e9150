"""`fix`."""

from pathlib import Path

import click

from aval_continuity.cli import shared
from aval_continuity.operations import fix as fixing
from aval_continuity.report.fixes_text import render_fixes
from aval_continuity.report.json_format import to_json


@click.command()
@shared.project_argument
@click.option(
    "--output", "-o", type=shared.PATH, required=True, metavar="FOLDER", help="A new or empty folder."
)
@click.option(
    "--blend",
    type=click.IntRange(1),
    metavar="FRAMES",
    help="Dissolve a loop that nothing else closes, over so many frames.",
)
@shared.text_or_json_option
@shared.jobs_option
def fix(project_path: Path, output: Path, blend: int | None, format_name: str, jobs: int | None) -> None:
    """Write a new project, with each remedy that works applied."""
    with shared.progress_bar("Decoding frames") as progress:
        fixes = fixing.fix(project_path, output, blend=blend, jobs=jobs, progress=progress)
    shared.emit(to_json(fixes) if format_name == "json" else render_fixes(fixes, shared.terminal_width()))
    shared.tell(f"Wrote {output}")
