"""`expand`."""

from pathlib import Path

import click

from aval_continuity.cli import shared
from aval_continuity.operations import expand as expanding
from aval_continuity.project import load_project
from aval_continuity.project.relocation import copy_output, relocated
from aval_continuity.words import count


@click.command(short_help="Write rings out as edges, for `avl compile` 1.x.")
@shared.project_argument
@click.option(
    "--output", "-o", type=shared.PATH, required=True, metavar="PROJECT_FILE", help="The copy to write."
)
@shared.force_option
def expand(project_path: Path, output: Path, force: bool) -> None:
    """Write a copy with every ring step as an ordinary edge, for `avl compile` 1.x."""
    project = load_project(project_path)
    copy = copy_output(project, output, force)
    expanded = expanding.expand(project, relocated(project, project.content, output))
    copy.write(expanded.content)
    for note in expanded.notes:
        shared.tell(f"note: {note}")
    shared.tell(f"Wrote {output}: {count(len(project.edges), 'edge')}")
