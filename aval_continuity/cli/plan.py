"""`plan`."""

from pathlib import Path

import click

from aval_continuity.cli import shared
from aval_continuity.errors import RouteError
from aval_continuity.project import load_playable
from aval_continuity.report.json_format import to_json
from aval_continuity.report.plan_text import render_plan
from aval_continuity.turns import routes


@click.command()
@click.argument("project_path", metavar="PROJECT", type=shared.PATH)
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@shared.text_or_json_option
def plan(project_path: Path, source: str, target: str, format_name: str) -> int:
    """Show the steps of a turn, and how long it takes. Exits 1 if there is no route."""
    project = load_playable(project_path)
    routes.check_states(project, source, target)  # a misspelt state is bad usage, not a missing route
    try:
        planned = routes.plan(project, source, target)
    except RouteError as error:
        if format_name == "json":
            shared.emit(to_json({"from": source, "to": target, "states": [], "error": str(error)}))
        shared.tell(str(error))
        return shared.FAILED
    shared.emit(to_json(planned) if format_name == "json" else render_plan(planned))
    return 0
