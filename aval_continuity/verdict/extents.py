"""Which frames a retouch might apply to, to make the two sides of a step meet."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypedDict

from aval_continuity.project import Point, Unit
from aval_continuity.verdict.detector import LONGEST_EXCURSION
from aval_continuity.verdict.phrases import crossing
from aval_continuity.verdict.ring_detector import RingDetector
from aval_continuity.verdict.site import Site


class Frames(TypedDict):
    unit: str
    range: tuple[int, int]
    ramp: Literal["start", "end"] | None
    subject_only: bool


class Extent(NamedTuple):
    """`leaving` says whether these frames are before the step, and must be made like those after it."""

    unit: Unit
    first: int
    end: int
    ramp: Literal["start", "end"] | None
    leaving: bool
    subject_only: bool = False

    @property
    def frames(self) -> Frames:
        return Frames(
            unit=self.unit.id, range=(self.first, self.end), ramp=self.ramp, subject_only=self.subject_only
        )

    def of_jolt(self, site: Site) -> float:
        """The share of a jolt that the far end has. A loop's creep would have gone on for one more step."""
        return 1 - 1 / self.unit.length if self.ramp and site.within_unit else 1

    def sentence(self, site: Site, state: str) -> str:
        """`state` says how these frames differ from the other side, as in `8% larger`."""
        name = self.unit.id
        if self.ramp:
            return f"{name} creeps until it is {state}, and snaps back {crossing(site.seam)}."
        if site.within_unit:
            return f"Frames {self.first} to {self.end - 1} of {name} are {state} than the rest."
        other = site.target.unit if self.leaving else site.source.unit
        return f"{name} is {state} than {other.id}, so the picture jumps where they meet."


def extents(site: Site) -> Iterator[Extent]:
    """The likeliest comes first."""
    return (extent._replace(subject_only=site.keeps_backdrop) for extent in _extents(site))


def _extents(site: Site) -> Iterator[Extent]:
    seam, source = site.seam, site.source.unit
    if site.within_unit:
        yield from _spans(site)
        if site.at_seam:
            yield Extent(source, 0, source.length, "end", True)
        return
    sides = [(seam.entry, False), (seam.origin, True)]
    if site.likelier_at_fault is source:
        sides.reverse()
    yield from (Extent(point.unit, 0, point.unit.length, None, leaving) for point, leaving in sides)
    for point, leaving in sides:
        if not point.unit.loops:
            yield Extent(point.unit, 0, point.unit.length, _near_end(point), leaving)


def whole_body(ring: RingDetector, state: int) -> Frames:
    body, backdrop = ring.clips[state], ring.grid.backdrop
    keeps = backdrop is not None and backdrop.is_alike_in(
        body.look(0).image, ring.clips[state - 1].look(0).image
    )
    return Frames(unit=body.unit.id, range=(0, body.unit.length), ramp=None, subject_only=keeps)


def _near_end(point: Point) -> Literal["start", "end"]:
    return "end" if point.index else "start"


def _spans(site: Site) -> Iterator[Extent]:
    """From this step to another that may undo it, or to an end of the unit."""
    unit, window = site.source.unit, site.window
    here = site.seam.entry.index
    if (other := site.detector.counterpart(site.step)) is not None:
        there = window.shot(other + 1).frame
    elif site.at_seam or (unit.loops and window.cyclic):  # in a loop, both ends would show
        return
    else:
        there = 0
    ends = (there, here or unit.length, True), (here, there or unit.length, False)
    spans = [Extent(unit, first, end, None, leaving) for first, end, leaving in ends if end > first]
    spans.sort(key=lambda span: span.end - span.first)
    # If a few frames at one end are the odd ones, to retouch all the others is no mending.
    if spans and spans[0].end - spans[0].first > min(LONGEST_EXCURSION, unit.length // 4):
        yield from spans
