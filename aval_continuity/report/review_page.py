"""The review page of one project."""

import base64
import shlex
from collections.abc import Iterator
from typing import Any

import msgspec
from markupsafe import Markup

from aval_continuity.project import Project, Ring
from aval_continuity.project.adjacency import short_names
from aval_continuity.report.html import render_html
from aval_continuity.report.names import frames_crossed, headline, seam_titles, tally_line, worst_first
from aval_continuity.results import Report
from aval_continuity.results.approvals.standing import token
from aval_continuity.results.examination import Thumbnails
from aval_continuity.turns.routes import first_edges

_STYLES = ("base.css", "review.css")
_SCRIPTS = tuple(
    f"{name}.js" for name in ("dom", "pictures", "plot", "viewer", "turn", "dial", "list", "approve", "main")
)


def render_page(
    project: Project, report: Report, thumbnails: Thumbnails, shown_path: str, compiled: str | None = None
) -> str:
    """`shown_path` is how the page, and the command that it offers, name the project.

    `compiled` is the same for a bundle that it was held against.
    """
    seams, titles = worst_first(report.seams), seam_titles(report)
    argument = f"./{shown_path}" if shown_path.startswith("-") else shown_path
    versions = ({} if project.encoding else {"Source": thumbnails.takes}) | thumbnails.encodings
    data = {
        "command": f"avl-continuity approve {shlex.quote(argument)}"
        + (f" --compiled={shlex.quote(compiled)}" if compiled else ""),
        "fps": float(project.frame_rate),
        "view": thumbnails.view,
        "mediaType": thumbnails.media_type,
        "seams": [
            msgspec.to_builtins(seam)
            | {
                "title": titles[seam.id],
                "token": token(seam),
                "versions": {name: takes[seam.id] for name, takes in versions.items()},
            }
            for seam in seams
        ],
        "rings": [_ring(project, ring, report) for ring in project.rings],
        "units": {
            unit.id: {"length": unit.length, "loops": unit.loops, "frames": thumbnails.units[unit.id]}
            for unit in project.units.values()
        },
    }
    return render_html(
        "review.html",
        _STYLES,
        _SCRIPTS,
        path=shown_path,
        headline=headline(report),
        tally=tally_line(report.summary),
        report=report,
        versions=[(name, name) for name in versions],
        rows=[(seam, titles[seam.id], frames_crossed(seam)) for seam in seams],
        data=_embedded(data),
        pictures=Markup(
            b" ".join(map(base64.b64encode, thumbnails.pictures)).decode()
        ),  # base64 holds no markup
    )


def _embedded(data: object) -> Markup:
    """JSON that is safe inside a script element, where only `<` can start anything."""
    return Markup(msgspec.json.encode(data).decode().replace("<", "\\u003c"))


def _ring(project: Project, ring: Ring, report: Report) -> dict[str, Any]:
    """The page only looks routes up: `next` gives the first edge from each state to each other."""
    short = short_names(ring.states)
    routes: dict[str, dict[str, str]] = {state: {} for state in ring.states}
    for (source, target), edge in first_edges(project, ring).items():
        routes[source][target] = edge.id
    return {
        "id": ring.id,
        "cyclic": ring.cyclic,
        "states": [{"id": s, "label": short[s], "body": project.states[s].body.id} for s in ring.states],
        "start": project.initial_state.id if project.initial_state.id in ring.states else ring.states[0],
        "steps": next(result.steps for result in report.rings if result.id == ring.id),
        "next": routes,
        "edges": dict(_edges(project, ring)),
    }


def _edges(project: Project, ring: Ring) -> Iterator[tuple[str, dict[str, Any]]]:
    for edge in project.edges:
        if edge.source.id in ring.states and edge.target.id in ring.states:
            pivot, back = edge.transition, project.way_back(edge)
            yield (
                edge.id,
                {
                    "from": edge.source.id,
                    "to": edge.target.id,
                    "exits": None if edge.mode == "hard-cut" else list(edge.exits),
                    "pivot": pivot and {"unit": pivot.unit.id, "reverse": pivot.direction == "reverse"},
                    "back": back and back.id,
                },
            )
