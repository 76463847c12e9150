"""Write a project's rings out as ordinary edges, for a compiler that knows no rings."""

import json
from collections import defaultdict
from copy import deepcopy
from fractions import Fraction
from pathlib import PureWindowsPath
from typing import NamedTuple

import msgspec

from aval_continuity.errors import ExpansionError
from aval_continuity.project.aval_notes import project_note
from aval_continuity.project.aval_rules import objections
from aval_continuity.project.model import Edge, Project
from aval_continuity.project.starter import RUNWAY, Json, default_encodings, project_text
from aval_continuity.project.triggers import trigger_faults
from aval_continuity.words import listing

_MOST_NOTED = 20


class Expansion(NamedTuple):
    """`notes` says what was added or dropped besides the rings."""

    content: bytes
    notes: tuple[str, ...]


def expand(project: Project, content: bytes | None = None) -> Expansion:
    """`content` is the project's file, if its media paths have been adjusted for another folder.

    A file that AVAL takes as it is comes back unchanged. Raises `ExpansionError` if AVAL would refuse.
    """
    content = content or project.content
    data, notes, refusals = _written_out(project, content)
    if refusals := [*trigger_faults(project.edges), *refusals]:
        raise ExpansionError(project.path, refusals)
    if _is_written_as(content, data):
        return Expansion(content, ())
    return Expansion(json.dumps(data, indent=2).encode() + b"\n", tuple(notes))


def refusal_notes(project: Project) -> list[str]:
    """For a report: why AVAL would refuse this file, but for its triggers, which `project.notes` has.

    A file with rings must be expanded in any case, so what that mends is not listed.
    """
    data, _, refusals = _written_out(project, project.content)
    if (more := len(refusals) - _MOST_NOTED) > 1:
        refusals[_MOST_NOTED:] = [f"{more} more faults, which expand lists"]
    written = json.loads(project.content)
    if not written.get("rings") and not _is_written_as(project.content, data):
        keys = [
            key
            for key in data | written
            if key not in data.keys() & written.keys() or _canonical(data[key]) != _canonical(written[key])
        ]
        what = (
            f"{listing(keys)} must be added, dropped or respelt" if keys else "it must be UTF-8 with no BOM"
        )
        refusals.append(f"{what}; expand writes such a copy")
    return list(map(project_note, refusals))


def respelt(project: Project) -> Expansion:
    """The file in AVAL's form, whatever else that may refuse. One with rings is left to `expand`."""
    data, notes, _ = _written_out(project, project.content)
    if (
        json.loads(project.content).get("rings")
        or _is_written_as(project.content, data)
        or _settle_pivots(deepcopy(data), project)
    ):
        return Expansion(project.content, ())
    return Expansion(project_text(data), ("spelt the project file as AVAL 1.x needs", *notes))


def _written_out(project: Project, content: bytes) -> tuple[Json, list[str], list[str]]:
    """The project as AVAL would have it, notes on what that changed, and what AVAL would still refuse."""
    data = json.loads(content, parse_float=_whole_if_it_is)
    data.pop("rings", None)
    notes = _complete(data, project)
    authored = {edge["id"]: edge for edge in data.get("edges", ())}
    data["edges"] = [_ordinary(edge, authored.get(edge.id, {})) for edge in project.edges]
    refusals = [*_settle_pivots(data, project), *objections(data)]
    notes += [
        f"pivot {unit['id']} is now reversible, so a player may turn it back part way"
        for unit in data["units"]
        if unit["kind"] == "reversible" and project.units[unit["id"]].kind == "bridge"
    ]
    return data, notes, refusals


def _is_written_as(content: bytes, data: Json) -> bool:
    return json.detect_encoding(content) == "utf-8" and _canonical(json.loads(content)) == _canonical(data)


def _canonical(data: object) -> str:
    """Text, since 1.0 equals 1 in Python, and AVAL refuses the first."""
    return json.dumps(data, sort_keys=True)


def _whole_if_it_is(text: str) -> float:
    return int(value) if (value := float(text)).is_integer() else value


def _complete(data: Json, project: Project) -> list[str]:
    """Write out all that we let an author omit, in the one spelling that AVAL takes."""
    data["projectVersion"] = "1.0"
    data["canvas"] |= {"fit": "contain", "pixelAspect": [1, 1], "colorSpace": "srgb"} | data["canvas"]
    data["canvas"]["pixelAspect"] = Fraction(*data["canvas"]["pixelAspect"]).as_integer_ratio()
    data["frameRate"] = {
        "numerator": project.frame_rate.numerator,
        "denominator": project.frame_rate.denominator,
    }
    for source in data["sources"]:
        key = "path" if "path" in source else "directory"
        source[key] = PureWindowsPath(source[key]).as_posix()
    for entry in (*data["units"], *data["states"]):
        for key in [key for key, value in entry.items() if value is None]:
            del entry[key]
        for port in entry.get("ports", ()):
            port["entryFrame"] = 0
    foreign = "profile", "renditions", "$schema"
    notes = [f"dropped {key!r}, which 1.0 lacks" for key in foreign if data.pop(key, None)]
    encodings = default_encodings(project.width, project.height)
    for key, default in {"alpha": "auto", "encodings": encodings, "bindings": []}.items():
        if data.get(key) is None:
            data[key] = default
            notes.append(f"added {key!r}, which AVAL requires, as {msgspec.json.encode(default).decode()}")
    return notes


def _ordinary(edge: Edge, authored: Json) -> Json:
    start: Json = {"type": edge.start.type}
    if edge.start.source_port:
        start["sourcePort"] = edge.start.source_port
    start |= {"targetPort": edge.start.target_port, "maxWaitFrames": edge.start.max_wait_frames}
    written: Json = {"id": edge.id, "from": edge.source.id, "to": edge.target.id}
    if authored.get("trigger"):
        written["trigger"] = authored["trigger"]
    written["start"] = start
    if edge.mode == "hard-cut":
        return written | {
            "continuity": "cut",
            "targetRunwayFrames": authored.get("targetRunwayFrames", RUNWAY),
        }
    if edge.transition:
        written["transition"] = {"kind": "locked", "unit": edge.transition.unit.id}
    return written | {"continuity": "exact-authored"}


def _settle_pivots(data: Json, project: Project) -> list[str]:
    """Make each pivot a bridge or a reversible pair. Returns why, for those that can be neither."""
    edges, units = ({entry["id"]: entry for entry in data[key]} for key in ("edges", "units"))
    uses: dict[str, dict[str, list[Edge]]] = defaultdict(lambda: {"forward": [], "reverse": []})
    for edge in project.edges:
        if edge.transition:
            uses[edge.transition.unit.id][edge.transition.direction].append(edge)
    refusals = []
    for name, played in uses.items():
        residency = units[name].pop("residency", {"endpoints": []})
        match played["forward"], played["reverse"]:
            case [_], []:
                units[name]["kind"] = "bridge"
            case [there], [back] if (there.source, there.target) == (back.target, back.source):
                ports = [(back.target.id, back.start.target_port), (there.target.id, there.start.target_port)]
                if any(
                    e.start.source_port not in (None, port)
                    for e, (_, port) in zip((there, back), ports, strict=True)
                ):
                    refusals.append(
                        f"pivot {name}: {there.id} and {back.id} must use the same port in each state"
                    )
                frames = {end["state"]: end["frames"] for end in residency["endpoints"]}
                ends = [
                    {"state": state, "port": port, "frames": frames.get(state, RUNWAY)}
                    for state, port in ports
                ]
                if ends[::-1] == residency["endpoints"]:
                    ends.reverse()
                units[name] |= {"kind": "reversible", "residency": {"endpoints": ends}}
                edges[there.id]["transition"] |= {"kind": "reversible", "direction": "forward"}
                edges[back.id]["transition"] |= {
                    "kind": "reversible",
                    "direction": "reverse",
                    "reverseOf": there.id,
                }
                edges[back.id]["continuity"] = "exact-reverse"
            case _:
                ways = listing([f"{way} by {edge.id}" for way, users in played.items() for edge in users])
                refusals.append(
                    f"pivot {name} is played {ways}; AVAL plays a pivot once forward, "
                    "or once each way between the same two states. Give each other use a unit of its own"
                )
    return refusals
