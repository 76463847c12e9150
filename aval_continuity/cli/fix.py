"""`fix`."""

from pathlib import Path

import click

from aval_continuity.cli import shared
from aval_continuity.operations.fix import mend_into
from aval_continuity.outputs import Output, new_folder
from aval_continuity.project import as_project
from aval_continuity.report.fix_page import render_fix_page
from aval_continuity.report.fixes_text import render_fixes
from aval_continuity.report.formats import REPORT
from aval_continuity.report.json_format import to_json

PAGE = "fix.html"


@click.command(short_help="Write a mended copy of a project.")
@shared.project_argument
@click.option(
    "--output", "-o", type=shared.PATH, required=True, metavar="FOLDER", help="A new or empty folder."
)
@click.option(
    "--blend",
    type=click.IntRange(1),
    metavar="FRAMES",
    help="Morph a seam that nothing else closes, or fade a pulse, over so many frames.",
)
@click.option(
    "--accept",
    multiple=True,
    metavar="ID",
    help="Take the offers for this problem, or for all. May be repeated.",
)
@shared.text_or_json_option
@shared.jobs_option
def fix(
    project_path: Path,
    output: Path,
    blend: int | None,
    accept: tuple[str, ...],
    format_name: str,
    jobs: int | None,
) -> None:
    """Write a new project, with each fault mended that can be without harm."""
    from aval_continuity.operations.fix_previews import comparisons

    project = as_project(project_path)
    with new_folder(output) as folder, shared.progress_bar("Checking and mending frames") as progress:
        fixes = mend_into(project, folder, output, blend, accept, jobs, progress)
        if shown := comparisons(project, folder, fixes, jobs, progress):
            name = project.path.resolve().parent.name
            Output(folder / PAGE, REPORT).write(
                render_fix_page(name, fixes, shown, float(project.frame_rate))
            )
    if format_name == "json":
        shared.emit(to_json(fixes))
    else:
        shared.emit(render_fixes(fixes, shared.terminal_width(), blended=blend is not None))
    shared.tell(f"Wrote {output}" + f". See each change, before and after, in {output / PAGE}" * bool(shown))
