"""The state machine, as the page's dials, timelines and try-it pane need it."""

from typing import Any

from aval_continuity import remedies
from aval_continuity.project import Edge, Project, Ring, Unit, compass
from aval_continuity.project.adjacency import short_names
from aval_continuity.project.bindings import bindings_of
from aval_continuity.results import Finding, Report, SeamResult
from aval_continuity.results.examination import Thumbnails
from aval_continuity.turns.routes import first_edges


def graph_of(project: Project, report: Report, thumbnails: Thumbnails) -> dict[str, Any]:
    """The page only looks routes up: a state's `next` gives the first edge on the way to each other."""
    routes: dict[str, dict[str, str]] = {state: {} for state in project.states}
    for ways in (project.edges_between, *(first_edges(project, ring) for ring in project.rings)):
        for (source, target), edge in ways.items():
            routes[source][target] = edge.id
    completions = {edge.source.id: edge.id for edge in reversed(project.edges) if edge.on_completion}
    return {
        "rings": [_ring(project, ring, report) for ring in project.rings],
        "initial": project.initial_state.id,
        "bindings": bindings_of(project),
        "states": {
            name: {
                "body": state.body.id,
                "intro": state.intro and state.intro.id,
                "next": routes[name],
                "completion": completions.get(name),
            }
            for name, state in project.states.items()
        },
        "edges": {edge.id: _edge(project, edge) for edge in project.edges},
        "units": {
            unit.id: {
                "start": unit.start,
                "length": unit.length,
                "loops": unit.loops,
                "portals": sorted({frame for portals in unit.ports.values() for frame in portals}),
                "frames": thumbnails.units[unit.id],
                "marks": [mark for seam in report.seams for mark in _marks(unit, seam)],
            }
            for unit in project.units.values()
        },
    }


def _ring(project: Project, ring: Ring, report: Report) -> dict[str, Any]:
    short = short_names(ring.states)
    return {
        "id": ring.id,
        "cyclic": ring.cyclic,
        "mostSteps": ring.max_chained_steps,
        "states": [
            {"id": state, "label": short[state], "bearing": compass.split_facing(short[state])[1]}
            for state in ring.states
        ],
        "start": project.initial_state.id if project.initial_state.id in ring.states else ring.states[0],
        "steps": next(result.steps for result in report.rings if result.id == ring.id),
    }


def _edge(project: Project, edge: Edge) -> dict[str, Any]:
    pivot, back = edge.transition, project.way_back(edge)
    return {
        "from": edge.source.id,
        "to": edge.target.id,
        "exits": None if edge.mode == "hard-cut" else list(edge.exits),
        "pivot": pivot and {"unit": pivot.unit.id, "reverse": pivot.direction == "reverse"},
        "event": edge.event,
        "back": back and back.id,
    }


def _marks(unit: Unit, seam: SeamResult) -> list[dict[str, Any]]:
    """Where in the unit this seam's findings lie: some `frames` from `first`, or just before it."""
    if not seam.findings or seam.from_.unit != unit.id or seam.from_.frame is None:
        return []
    if seam.kind == "inside":
        assert seam.to.frame is not None
        first, frames = _extent(seam.causes[0], seam.to.frame - unit.start)
    else:
        first, frames = seam.from_.frame - unit.start + (seam.from_.direction == "forward"), 0
    return [{"seam": seam.id, "first": first, "frames": min(frames, unit.length - first)}]


def _extent(finding: Finding, frame: int) -> tuple[int, int]:
    match finding.remedy:
        case (
            remedies.DropFrames(first=first, frames=frames)
            | remedies.ReplaceFrames(first=first, frames=frames)
        ):
            return first, frames
        case remedies.SwapFrames(first=first, second=second):
            return min(first, second), abs(second - first) + 1
    return frame, 0
