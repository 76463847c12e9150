"""Change ranges and portals in a project's file, and whatever must follow for it to stay valid."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from aval_continuity.project.issues import JsonPath
from aval_continuity.project.load import parse_project
from aval_continuity.project.model import Project, Unit
from aval_continuity.project.spans import text_of, value_spans, with_values


def with_ranges(project: Project, ranges: Mapping[str, tuple[int, int]]) -> Project:
    """Shorten bodies. A portal on a frame that is gone moves to the new last frame."""
    units = []
    for name, (start, end) in ranges.items():
        unit = project.units[name]
        ports = {
            port: tuple(sorted({min(f, end - start - 1) for f in old})) for port, old in unit.ports.items()
        }
        units.append(replace(unit, start=start, end=end, ports=ports))
    return _rewritten(project, units)


def with_portals(project: Project, portals: Mapping[tuple[str, str], tuple[int, ...]]) -> Project:
    """Set the portal frames of ports, each named by its unit and its own id."""
    units = [
        replace(unit, ports={port: portals.get((unit.id, port), old) for port, old in unit.ports.items()})
        for unit in project.units.values()
    ]
    return _rewritten(project, units)


def _rewritten(project: Project, changed: list[Unit]) -> Project:
    units = {**project.units, **{unit.id: unit for unit in changed}}
    values: dict[JsonPath, Any] = {}
    for unit in changed:
        old = project.units[unit.id]
        if (unit.start, unit.end) != (old.start, old.end):
            values[(*unit.declared_at, "range")] = [unit.start, unit.end]
        for index, (port, frames) in enumerate(unit.ports.items()):
            if frames != old.ports[port]:
                values[(*unit.declared_at, "ports", index, "portalFrames")] = frames
    # A ring's steps share one written wait, which must cover the slowest of them. A wait is never lowered.
    written = value_spans(text_of(project.content))
    for edge in project.edges:
        body, path = units[edge.source.body.id], (*edge.start.declared_at, "maxWaitFrames")
        if edge.start.source_port and path in written:
            least = body.least_wait(body.ports[edge.start.source_port])
            if least > values.get(path, edge.start.max_wait_frames):
                values[path] = least
    return parse_project(project.path, with_values(project.content, values))
