"""`check`."""

from pathlib import Path

import click

from aval_continuity import api
from aval_continuity.cli import shared
from aval_continuity.errors import UsageError
from aval_continuity.files import refuse_overwrite, write_atomically
from aval_continuity.project import load_project
from aval_continuity.report.json_format import to_json
from aval_continuity.report.text import render_text
from aval_continuity.results import FailOn


@click.command()
@shared.project_argument
@shared.text_or_json_option
@click.option("--output", "-o", "outputs", type=shared.PATH, multiple=True, help="Also write a .json report.")
@shared.fail_on_option
@shared.jobs_option
def check(
    project_path: Path, format_name: str, outputs: tuple[Path, ...], fail_on: FailOn | None, jobs: int | None
) -> int:
    """Measure every seam, and say which need a look."""
    project = load_project(project_path)
    for output in outputs:
        if output.suffix.lower() != ".json":
            raise UsageError(f"{output}: a report's name must end in .json")
        refuse_overwrite(output, project.input_files())
    with shared.progress_bar("Decoding frames") as progress:
        report = api.check(project, jobs=jobs, progress=progress)
    for output in outputs:
        write_atomically(output, to_json(report))
    shared.emit(to_json(report) if format_name == "json" else render_text(report, shared.terminal_width()))
    return shared.FAILED if report.summary.fails(fail_on) else 0
