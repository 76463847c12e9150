"""Validate sources, units and states: the footage, and which state shows it."""

import re
from collections.abc import Iterable
from pathlib import PureWindowsPath

from aval_continuity.project import schema
from aval_continuity.project.issues import Catalogue, Issues, JsonPath
from aval_continuity.project.model import State, Unit

VIDEO_SUFFIXES = (".mov", ".mp4", ".m4v")
_UNNAMEABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


def check_source(source: schema.Source, at: JsonPath, issues: Issues) -> schema.Source:
    if isinstance(source, schema.VideoSource):
        _check_path(source.path, (*at, "path"), issues)
        if not source.path.lower().endswith(VIDEO_SUFFIXES):
            issues.add((*at, "path"), f"{source.path!r} is not a .mov, .mp4 or .m4v file")
        return source
    _check_path(source.directory, (*at, "directory"), issues)
    for key, part in (("prefix", source.prefix), ("suffix", source.suffix)):
        if "/" in part or "\\" in part or _UNNAMEABLE.search(part):
            issues.add((*at, key), f"{part!r} must be part of a plain file name; folders go in 'directory'")
    if not source.suffix.lower().endswith(".png"):
        issues.add((*at, "suffix"), f"expected '.png', but found {source.suffix!r}")
    return source


def _check_path(text: str, at: JsonPath, issues: Issues) -> None:
    path = PureWindowsPath(text)  # reads both kinds of slash, and knows drive letters
    if not text or _UNNAMEABLE.search(text):
        issues.add(at, f"{text!r} is not a usable path")
    elif "://" in text:
        issues.add(at, f"{text!r} is a URL; copy the media into the project's folder")
    elif path.anchor or ".." in path.parts:
        issues.add(at, f"{text!r} must be a relative path, without '..', inside the project's folder")


def resolve_unit(
    unit: schema.Unit, at: JsonPath, sources: Catalogue[schema.Source], issues: Issues
) -> Unit | None:
    start, end = unit.range
    source = sources.find(unit.source, (*at, "source"), f"unit {unit.id!r}")
    if end <= start:
        issues.add((*at, "range"), f"unit {unit.id!r} has no frames: [start, end] leaves out the end")
        return None
    if isinstance(source, schema.PngSource) and end > source.frame_count:
        issues.add(
            (*at, "range"),
            f"unit {unit.id!r} ends at frame {end}, but source {source.id!r} has {source.frame_count} frames",
        )
    ports = _resolve_ports(unit, at, issues) if isinstance(unit, schema.Body) else {}
    if ports is None:
        return None
    loops = isinstance(unit, schema.Body) and unit.playback == "loop"
    return Unit(unit.id, unit.__struct_config__.tag, unit.source, start, end, loops, ports, at)  # type: ignore[arg-type]


def _resolve_ports(body: schema.Body, at: JsonPath, issues: Issues) -> dict[str, tuple[int, ...]] | None:
    length = body.range[1] - body.range[0]
    ports: dict[str, tuple[int, ...]] = {}
    known = len(issues.found)
    for index, port in enumerate(body.ports):
        here = (*at, "ports", index, "portalFrames")
        if port.id in ports:
            issues.add((*at, "ports", index, "id"), f"unit {body.id!r} has two ports named {port.id!r}")
        if not port.portal_frames:
            issues.add(here, f"port {port.id!r} of {body.id!r} needs at least one portal frame")
        if len(set(port.portal_frames)) < len(port.portal_frames):
            issues.add(here, f"port {port.id!r} of {body.id!r} lists a portal frame twice")
        for position, frame in enumerate(port.portal_frames):
            if frame >= length:
                issues.add(
                    (*here, position),
                    f"portal frame {frame} is outside {body.id!r}: "
                    f"portals count from the unit's start, 0 to {length - 1}",
                )
        ports[port.id] = tuple(sorted(port.portal_frames))
    return ports if len(issues.found) == known else None


def find_unit(
    name: str, kinds: Iterable[str], at: JsonPath, subject: str, units: Catalogue[Unit], issues: Issues
) -> Unit | None:
    """The unit called `name`, if it is of one of `kinds`."""
    unit = units.find(name, at, subject)
    if unit is None or unit.kind in kinds:
        return unit
    issues.add(at, f"{subject} needs a {' or '.join(kinds)} unit, but {name!r} is a {unit.kind} unit")
    return None


def resolve_state(
    state: schema.State, at: JsonPath, initial: str | None, units: Catalogue[Unit], issues: Issues
) -> State | None:
    subject = f"state {state.id!r}"
    body = find_unit(state.body_unit, ["body"], (*at, "bodyUnit"), subject, units, issues)
    intro = None
    if state.initial_unit is not None:
        intro = find_unit(state.initial_unit, ["one-shot"], (*at, "initialUnit"), subject, units, issues)
        if initial not in (None, state.id):
            issues.add((*at, "initialUnit"), f"only the initial state, {initial!r}, may have an intro")
    return State(state.id, body, intro) if body else None


def check_residency(unit: schema.Reversible, at: JsonPath, states: Catalogue[State], issues: Issues) -> None:
    for index, endpoint in enumerate(unit.residency.endpoints if unit.residency else ()):
        here = (*at, "residency", "endpoints", index)
        state = states.find(endpoint.state, (*here, "state"), f"unit {unit.id!r}")
        if state and endpoint.port not in state.body.ports:
            issues.add((*here, "port"), f"the body of {state.id!r} has no port {endpoint.port!r}")
