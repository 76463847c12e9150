"""The places where playback shows a frame that did not come next in the source."""

import re
from dataclasses import dataclass
from typing import Literal

from aval_continuity.project.model import Edge, Project, Unit
from aval_continuity.project.schema import Direction

SeamKind = Literal["loop", "intro", "departure", "arrival", "cut", "inside"]
FrameKey = tuple[str, int]  # a source's id, and a frame counted from its start

WINDOW = 5  # frames on each side of a seam in AVAL's rule


@dataclass(frozen=True)
class Point:
    """A frame of a unit, counted from the unit's start, and the way that the unit is playing."""

    unit: Unit
    index: int
    direction: Direction = "forward"

    @property
    def key(self) -> FrameKey:
        return self.unit.source, self.unit.start + self.index

    def run(self, first: int, last: int, *, wrap: bool = False) -> list[FrameKey]:
        """The frames played from `first` to `last` ticks after this one, as far as the unit has them.

        With `wrap`, a loop goes on round.
        """
        unit, sign = self.unit, 1 if self.direction == "forward" else -1
        source, start, length = unit.source, unit.start, unit.length
        indices = range(self.index + sign * first, self.index + sign * (last + 1), sign)
        if wrap and unit.loops:
            return [(source, start + index % length) for index in indices]
        return [(source, start + index) for index in indices if 0 <= index < length]

    def lead_in(self, frames: int = WINDOW) -> list[FrameKey]:
        """Up to `frames` frames that end with this one."""
        return self.run(1 - frames, 0)

    def lead_out(self, frames: int = WINDOW) -> list[FrameKey]:
        """Up to `frames` frames that start with this one."""
        return self.run(0, frames - 1)


@dataclass(frozen=True)
class Seam:
    """Playback shows `origin` and then `entry`. A hard cut has many `origins`; `origin` is the last."""

    id: str
    kind: SeamKind
    edge: Edge | None
    origin: Point
    entry: Point

    @property
    def is_cut(self) -> bool:
        return self.edge is not None and self.edge.is_cut

    @property
    def is_within_unit(self) -> bool:
        return self.kind in ("loop", "inside")

    @property
    def way(self) -> tuple[Unit, Unit]:
        """The unit that it leaves, and the one that it enters."""
        return self.origin.unit, self.entry.unit

    @property
    def units(self) -> frozenset[Unit]:
        return frozenset(self.way)

    def touches(self, unit_id: str) -> bool:
        return unit_id in (self.origin.unit.id, self.entry.unit.id)

    @property
    def origins(self) -> list[Point]:
        """A hard cut leaves at once, from any frame, unless it waits for its body to finish."""
        unit, waits = self.origin.unit, self.edge is not None and self.edge.on_completion
        if self.kind != "cut" or (waits and not unit.loops):
            return [self.origin]
        return [Point(unit, index) for index in range(unit.length)]

    @property
    def window(self) -> list[FrameKey]:
        """The frames that AVAL's rule reads, in playing order; for a hard cut, the whole source body."""
        before = self.origin.lead_in(self.origin.unit.length if self.kind == "cut" else WINDOW)
        return before + self.entry.lead_out()


def frames_of(unit: Unit) -> list[FrameKey]:
    return [(unit.source, number) for number in range(unit.start, unit.end)]


def list_seams(project: Project) -> list[Seam]:
    """Loops, then the intro, then each edge's departures and its arrival."""
    seams = [loop_seam(unit) for unit in project.units.values() if unit.loops]
    if intro := project.initial_state.intro:
        seams.append(intro_seam(intro, project.initial_state.body))
    for edge in project.edges:
        seams += [departure_of(edge, index) for index in ((0,) if edge.mode == "hard-cut" else edge.exits)]
        if edge.transition:
            seams.append(arrival_of(edge))
    return seams


def loop_seam(body: Unit) -> Seam:
    return Seam(f"{body.id}:loop", "loop", None, _last(body), _first(body))


def inside_seam(unit: Unit, index: int) -> Seam:
    """The step into frame `index`, which is no seam to AVAL. It is listed only while it has a finding."""
    return Seam(
        f"{unit.id}:inside@{index}", "inside", None, Point(unit, max(index - 1, 0)), Point(unit, index)
    )


def without_frame(seam_id: str) -> str:
    """A seam's id without its frame number, which an edit of portals or ranges changes."""
    return seam_id.partition("@")[0]


def inside_seam_named(project: Project, name: str) -> Seam | None:
    """None unless that could be the id of a step inside a unit."""
    named = re.fullmatch("(.+):inside@([0-9]{1,7})", name)
    unit = project.units.get(named[1]) if named else None
    return inside_seam(unit, int(named[2])) if named and unit and int(named[2]) < unit.length else None


def intro_seam(intro: Unit, body: Unit) -> Seam:
    return Seam(f"{intro.id}:intro", "intro", None, _last(intro), _first(body))


def departure_of(edge: Edge, index: int) -> Seam:
    """Leaving after frame `index` of the source body. A hard cut is one seam, wherever it leaves."""
    body, pivot = edge.source.body, edge.transition
    entry = _first(pivot.unit, pivot.direction) if pivot else _first(edge.target.body)
    if edge.mode == "hard-cut":
        return Seam(f"{edge.id}:cut", "cut", edge, _last(body), entry)
    return Seam(f"{edge.id}:departure@{index}", "departure", edge, Point(body, index), entry)


def arrival_of(edge: Edge) -> Seam:
    assert edge.transition
    origin = _last(edge.transition.unit, edge.transition.direction)
    return Seam(f"{edge.id}:arrival", "arrival", edge, origin, _first(edge.target.body))


def _first(unit: Unit, direction: Direction = "forward") -> Point:
    return Point(unit, 0 if direction == "forward" else unit.length - 1, direction)


def _last(unit: Unit, direction: Direction = "forward") -> Point:
    return Point(unit, unit.length - 1 if direction == "forward" else 0, direction)
