"""Which frames would play across a seam once remedies were applied."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from aval_continuity.project import Point, Project, Seam, Unit
from aval_continuity.project.adjacency import neighbours
from aval_continuity.project.seams import WINDOW
from aval_continuity.remedies import kinds
from aval_continuity.remedies.kinds import Remedy

_REACH = 3 * WINDOW  # how far to look for the frames on each side of a gap


class Played(NamedTuple):
    """A frame; or a stand-in for one yet to be made, which lies `mix` of the way `towards` another."""

    point: Point
    towards: Point | None = None
    mix: float = 0


class Slot(NamedTuple):
    """`place` orders it among the unit's frames as they are now. `frame` is None for one to be made."""

    place: float
    frame: int | None


def played_across(
    project: Project, seam: Seam, origin: Point, remedies: Sequence[Remedy]
) -> tuple[list[Played], list[Played]] | None:
    """The frames before the seam and after it, leaving from `origin`. None if there would be none to show."""
    entry = seam.entry
    for remedy in remedies:
        if isinstance(remedy, kinds.MovePortal):
            origin = replace(origin, index=remedy.to)
        elif isinstance(remedy, kinds.Reorder):
            if (body := _next_body(project, seam, remedy)) is None:
                return None
            entry = Point(body, 0)
        elif isinstance(remedy, kinds.SwapUnits):
            pair = project.units[remedy.unit], project.units[remedy.other]
            origin, entry = exchanged(pair, origin), exchanged(pair, entry)
    leaving, entering = _slots(origin, remedies), _slots(entry, remedies)
    if not all(any(slot.frame is not None for slot in slots) for slots in (leaving, entering)):
        return None
    end, start = len(leaving), 0
    if seam.kind == "inside":
        end = start = sum(slot.place <= entry.index - 1 for slot in leaving)
        if not origin.unit.loops:
            end = start = min(max(end, 1), len(leaving) - 1)
    elif origin.unit.kind == "body" and origin.index < origin.unit.length - 1:
        end = max(sum(slot.place <= origin.index for slot in leaving), 1)
    before = _run(origin.unit, leaving, end - _REACH, end)
    played = _filled(before + _run(entry.unit, entering, start, start + _REACH))
    sides = played[: len(before)][-WINDOW:], played[len(before) :][:WINDOW]
    return sides if all(sides) else None


def exchanged(pair: tuple[Unit, Unit], end: Point) -> Point:
    """The same end of the other unit, if it is in one of the two."""
    if end.unit not in pair:
        return end
    unit = pair[1 - pair.index(end.unit)]
    return replace(end, unit=unit, index=end.index if unit.loops else end.index and unit.length - 1)


def _next_body(project: Project, seam: Seam, remedy: kinds.Reorder) -> Unit | None:
    """Where this step leads in the new order. A pivot leads only to the state that it was drawn for."""
    if (edge := seam.edge) is None or edge.transition:
        return None
    steps = neighbours(remedy.states, project.ring_of[edge.source.id].cyclic)
    targets = (to for (source, to), step in steps.items() if source == edge.source.id and step == edge.step)
    return next((project.states[target].body for target in targets), None)


def slots_of(unit: Unit, remedies: Sequence[Remedy]) -> list[Slot]:
    """The whole unit, in the order in which it would play forwards."""
    slots = [Slot(index, index) for index in range(unit.length)]
    parts = (part for remedy in remedies for part in kinds.parts_of(remedy))
    for remedy in (r for r in parts if not isinstance(r, kinds.Reorder) and r.unit == unit.id):
        match remedy:
            case kinds.Trim(start=start, end=end):
                slots = _ranged(slots, unit.length, start, unit.length + end)
            case kinds.DropFrames(first=first, frames=frames):
                slots = [slot for slot in slots if not first <= slot.place < first + frames]
            case kinds.ReplaceFrames(first=first, frames=frames):
                bad = {frame % unit.length for frame in range(first, first + frames)}
                slots = [Slot(slot.place, None) if slot.place in bad else slot for slot in slots]
            case kinds.AddFrames(before=before, frames=frames):
                slots = sorted([*slots, *[Slot(before - 0.5, None)] * frames], key=lambda slot: slot.place)
            case kinds.SwapFrames():
                slots = [s if s.frame is None else Slot(s.place, remedy.shown_at(s.frame)) for s in slots]
            case kinds.OrderFrames(order=order):
                slots = [s if s.frame is None else Slot(s.place, order[s.frame]) for s in slots]
            case kinds.ReverseFrames():
                slots = [
                    Slot(slot.place, other.frame) for slot, other in zip(slots, slots[::-1], strict=True)
                ]
            case kinds.StartAt(frames=frames):
                slots = [Slot(s.place, slots[(i + frames) % len(slots)].frame) for i, s in enumerate(slots)]
    return slots


def _ranged(slots: Sequence[Slot], length: int, start: int, end: int) -> list[Slot]:
    """Frames that it gains from its source are placed as frames to be made would be."""
    first, last = start or -1, length if end == length else end - 1
    return [
        *(Slot(-0.5, frame) for frame in range(start, 0)),
        *(slot for slot in slots if first <= slot.place <= last),
        *(Slot(length - 0.5, frame) for frame in range(length, end)),
    ]


def _slots(side: Point, remedies: Sequence[Remedy]) -> list[Slot]:
    return slots_of(side.unit, remedies)[:: 1 if side.direction == "forward" else -1]


def _run(unit: Unit, slots: Sequence[Slot], first: int, end: int) -> list[Point | None]:
    frames = [slots[at % len(slots)].frame for at in range(first, end) if unit.loops or 0 <= at < len(slots)]
    return [None if frame is None else Point(unit, frame) for frame in frames]


def _filled(points: Sequence[Point | None]) -> list[Played]:
    """A gap dissolves from the frame before it to the frame after it."""
    known = {at: point for at, point in enumerate(points) if point}
    played = []
    for at in range(len(points)) if known else ():
        last = max((other for other in known if other <= at), default=min(known))
        following = min((other for other in known if other >= at), default=last)
        mix = (at - last) / (following - last) if following > last else 0
        played.append(Played(known[last], None if at in known else known[following], mix))
    return played
