"""Validate authored edges, and the starts and pivots that ring steps share with them."""

from aval_continuity.project import schema
from aval_continuity.project.footage import find_unit
from aval_continuity.project.issues import Catalogue, Issues, JsonPath
from aval_continuity.project.model import Edge, Start, State, Transition, Unit
from aval_continuity.words import did_you_mean

PIVOT_KINDS = ("bridge", "reversible")
CUT_NEEDS_HARD_CUT = (
    "continuity 'cut' belongs to a hard cut (start type 'cut'); to leave at a portal, use 'exact-authored'"
)


def resolve_start(
    start: schema.Start, at: JsonPath, source: State, target: State, subject: str, issues: Issues
) -> Start:
    def portals(state: State, port: str, key: str) -> tuple[int, ...] | None:
        if port not in state.body.ports:
            issues.add(
                (*at, key),
                f"{subject} needs the port {port!r}, which the body of {state.id!r} lacks"
                + did_you_mean(port, state.body.ports),
            )
        return state.body.ports.get(port)

    def wait(least: int, reason: str) -> int:
        if start.max_wait_frames is None:
            return least
        if start.max_wait_frames < least:
            issues.add(
                (*at, "maxWaitFrames"),
                f"{subject}: maxWaitFrames is {start.max_wait_frames}, "
                f"but must be at least {least}, {reason}",
            )
        return start.max_wait_frames

    body = source.body
    portals(target, start.target_port, "targetPort")
    if isinstance(start, schema.CutStart):
        if start.max_wait_frames not in (None, 1):
            issues.add((*at, "maxWaitFrames"), f"{subject} is a hard cut, so maxWaitFrames must be 1")
        return Start("cut", None, start.target_port, 1, at)
    if isinstance(start, schema.FinishStart):
        if body.loops:
            issues.add((*at, "type"), f"{subject} cannot 'finish' {body.id!r}, which loops; use a portal")
        frames = wait(0 if body.loops else body.length - 1, f"the length of {body.id!r} less one")
        return Start("finish", None, start.target_port, frames, at)
    exits = portals(source, start.source_port, "sourcePort")
    if exits and not body.loops and exits[-1] != body.length - 1:
        issues.add(
            (*at, "sourcePort"),
            f"{subject} leaves the finite body {body.id!r}, "
            f"so port {start.source_port!r} must include its last frame, {body.length - 1}",
        )
    frames = wait(body.least_wait(exits) if exits else 0, f"the longest run without a portal in {body.id!r}")
    return Start("portal", start.source_port, start.target_port, frames, at)


def resolve_pivot(
    written: schema.Transition | schema.Override,
    at: JsonPath,
    kinds: tuple[str, ...],
    start: schema.Start,
    subject: str,
    units: Catalogue[Unit],
    issues: Issues,
) -> Transition | None:
    if written.mode == "cut":
        if written.unit or written.direction:
            issues.add(at, f"{subject} has mode 'cut', which plays no unit; use mode 'unit' for a pivot")
        return None
    if written.unit is None:
        issues.add(at, f"{subject} names no 'unit' to play")
        return None
    if isinstance(start, schema.CutStart):
        issues.add(
            at, f"{subject} starts with a hard cut, so it cannot play {written.unit!r}; start at a portal"
        )
    unit = find_unit(written.unit, kinds, (*at, "unit"), subject, units, issues)
    return Transition(unit, written.direction or "forward") if unit else None


def resolve_edge(
    edge: schema.Edge, at: JsonPath, states: Catalogue[State], units: Catalogue[Unit], issues: Issues
) -> Edge | None:
    subject = f"edge {edge.id!r}"
    if edge.ring:
        subject += f" (ring {edge.ring!r}, {edge.from_}->{edge.to})"
    source = states.find(edge.from_, (*at, "from"), subject)
    target = states.find(edge.to, (*at, "to"), subject)
    if edge.from_ == edge.to:
        issues.add((*at, "to"), f"{subject} must join two different states")
    _check_hard_cut(edge, at, subject, issues)
    transition = _resolve_transition(edge, (*at, "transition"), subject, units, issues)
    if source is None or target is None:
        return None
    return Edge(
        edge.id,
        source,
        target,
        resolve_start(edge.start, (*at, "start"), source, target, subject, issues),
        edge.continuity,
        transition,
        at,
        event=edge.trigger.name if isinstance(edge.trigger, schema.EventTrigger) else None,
        on_completion=isinstance(edge.trigger, schema.CompletionTrigger),
    )


def _check_hard_cut(edge: schema.Edge, at: JsonPath, subject: str, issues: Issues) -> None:
    if isinstance(edge.start, schema.CutStart):
        if edge.continuity != "cut":
            issues.add((*at, "continuity"), f"{subject} is a hard cut, so its continuity must be 'cut'")
        if edge.target_runway_frames is None:
            issues.add(at, f"{subject} is a hard cut, so it needs targetRunwayFrames, from 6 to 12")
        return
    if edge.continuity == "cut":
        issues.add((*at, "continuity"), f"{subject}: {CUT_NEEDS_HARD_CUT}")
    if edge.target_runway_frames is not None:
        issues.add((*at, "targetRunwayFrames"), f"{subject} is not a hard cut, so it has no runway")


def _resolve_transition(
    edge: schema.Edge, at: JsonPath, subject: str, units: Catalogue[Unit], issues: Issues
) -> Transition | None:
    written = edge.transition
    if written is None:
        return None
    if (written.kind is None) == (written.mode is None) or (written.mode and edge.kind != "turn"):
        issues.add(
            at,
            f"{subject} needs a transition with kind 'locked' or 'reversible'; "
            "an edge of kind 'turn' may give a 'mode' instead",
        )
        return None
    if written.kind == "locked" and written.direction == "reverse":
        issues.add((*at, "direction"), f"{subject} has a locked transition, which only plays forward")
    if written.kind == "reversible" and written.direction is None:
        issues.add(at, f"{subject} has a reversible transition, which needs a 'direction'")
    kinds = {"locked": ("bridge",), "reversible": ("reversible",), None: PIVOT_KINDS}[written.kind]
    return resolve_pivot(written, at, kinds, edge.start, subject, units, issues)
