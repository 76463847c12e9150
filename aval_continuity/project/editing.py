"""Change ranges, portals, footage and rings in a project's file, and keep it valid."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

import msgspec

from aval_continuity.project.issues import JsonPath
from aval_continuity.project.load import parse_project
from aval_continuity.project.model import Edge, Project, Unit
from aval_continuity.project.schema import Source
from aval_continuity.project.spans import text_of, value_spans, with_values
from aval_continuity.project.starter import project_text


def trimmed(unit: Unit, start: int, end: int, at: int | None = None) -> Unit:
    """The unit with another range. Its portals keep their pictures; one that is gone moves to the nearest.

    With `at`, the frames are put in before that frame, or taken out from it on, and not at the range's ends.
    """

    def moved(frame: int) -> int:
        # A body that plays once is left at its end, and new frames there carry on from a loop's last.
        if frame == unit.length - 1 and (
            not unit.loops or (at is None and start == unit.start and end > unit.end)
        ):
            return end - start - 1
        if at is None:
            return frame - (start - unit.start)
        # New frames at the very end carry on from a portal on the last frame.
        later = frame >= at or frame == at - 1 == unit.length - 1
        return max(frame + end - unit.end, at - 1) if later else frame

    ports = {
        port: tuple(sorted({min(max(moved(frame), 0), end - start - 1) for frame in portals}))
        for port, portals in unit.ports.items()
    }
    return replace(unit, start=start, end=end, ports=ports)


def portals_after(unit: Unit, port: str, moves: Mapping[int, int]) -> Unit:
    portals = tuple(sorted({moves.get(frame, frame) for frame in unit.ports[port]}))
    return replace(unit, ports={**unit.ports, port: portals})


def waits_too_short(project: Project, unit: Unit) -> list[tuple[Edge, int]]:
    """Each edge whose written `maxWaitFrames` is too small for this new body, with the least that will do."""
    found = []
    for edge in project.edges:
        start = edge.start
        if edge.source.body.id == unit.id and start.type != "cut" and _is_written(project, edge):
            least = unit.least_wait(unit.ports[start.source_port]) if start.source_port else unit.length - 1
            if least > start.max_wait_frames:
                found.append((edge, least))
    return found


def _is_written(project: Project, edge: Edge) -> bool:
    return _wait_path(edge) in _written_paths(project.content)


@lru_cache(maxsize=1)
def _written_paths(content: bytes) -> frozenset[JsonPath]:
    return frozenset(value_spans(text_of(content)))


def _wait_path(edge: Edge) -> JsonPath:
    return (*edge.start.declared_at, "maxWaitFrames")


def with_ranges(project: Project, ranges: Mapping[str, tuple[int, int]]) -> Project:
    return with_units(project, [trimmed(project.units[name], *ends) for name, ends in ranges.items()])


def with_portals(project: Project, portals: Mapping[tuple[str, str], tuple[int, ...]]) -> Project:
    """Set the portal frames of ports, each named by its unit and its own id."""
    units = [
        replace(unit, ports={port: portals.get((unit.id, port), old) for port, old in unit.ports.items()})
        for unit in project.units.values()
    ]
    return with_units(project, units)


def with_waits(project: Project, waits: Mapping[str, int]) -> Project:
    """Set the `maxWaitFrames` of edges, by id, where one is written. A shared one gets the longest."""
    paths = {_wait_path(edge) for edge in project.edges if edge.id in waits and _is_written(project, edge)}
    values = {
        path: max(waits.get(e.id, e.start.max_wait_frames) for e in project.edges if _wait_path(e) == path)
        for path in paths
    }
    return parse_project(project.path, with_values(project.content, values))


def with_order(project: Project, ring: str, states: Sequence[str]) -> Project:
    index = [known.id for known in project.rings].index(ring)
    return parse_project(project.path, with_values(project.content, {("rings", index, "states"): states}))


def with_sources(
    project: Project, sources: Sequence[Source], changed: Sequence[Unit], rate: Fraction
) -> Project:
    """With these sources in place of their namesakes, and the sources, ranges and portals of these units.

    A source that no unit uses any more goes, as AVAL demands. Only then is the file laid out afresh.
    """
    data, new = json.loads(project.content), {source.id: msgspec.to_builtins(source) for source in sources}
    values: dict[JsonPath, Any] = {(*unit.declared_at, "source"): unit.source for unit in changed}
    if rate != project.frame_rate:
        values["frameRate",] = {"numerator": rate.numerator, "denominator": rate.denominator}
    used = {unit.source for unit in ({**project.units} | {unit.id: unit for unit in changed}).values()}
    freed = {unit.source for unit in project.units.values()} - used
    if not freed and new.keys() <= project.sources.keys():
        values |= {("sources", at): new[name] for at, name in enumerate(project.sources) if name in new}
        return _edited(project, with_values(project.content, values), changed)
    entries = {entry["id"]: entry for entry in data["sources"] if entry["id"] not in freed} | new
    data = json.loads(with_values(project.content, values)) | {"sources": list(entries.values())}
    return _edited(project, project_text(data), changed)


def with_units(project: Project, changed: Sequence[Unit]) -> Project:
    """With the ranges and portals of these units."""
    return _edited(project, project.content, changed)


def _edited(project: Project, content: bytes, changed: Sequence[Unit]) -> Project:
    values: dict[JsonPath, Any] = {}
    for unit in changed:
        old = project.units[unit.id]
        if (unit.start, unit.end) != (old.start, old.end):
            values[(*unit.declared_at, "range")] = [unit.start, unit.end]
        for index, (port, frames) in enumerate(unit.ports.items()):
            if frames != old.ports[port]:
                values[(*unit.declared_at, "ports", index, "portalFrames")] = frames
        # A ring's steps share one written wait, which must cover the slowest. A wait is never lowered.
        for edge, least in waits_too_short(project, unit):
            values[_wait_path(edge)] = max(least, values.get(_wait_path(edge), 0))
    return parse_project(project.path, with_values(content, values))
