"""Which frames a retouch might apply to, to make the two sides of a step meet."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple, TypedDict

import numpy as np

from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.images import Values
from aval_continuity.features.run_up import run_up
from aval_continuity.project import Point, Unit
from aval_continuity.project.issues import JsonPath
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes.estimates.sides import keeps_backdrop
from aval_continuity.verdict.phrases import crossing
from aval_continuity.verdict.rings.detector import RingDetector
from aval_continuity.verdict.steps.context import DOUBT, StepContext
from aval_continuity.verdict.steps.scorer import CREEPS

_BRIEF = 4  # frames
_BACK = Threshold(0.5, "of a jump, within which the picture comes back after bad frames", "geometry")
_AS_LARGE = Threshold(0.7, "of a jump, for another step to be the one that undoes it", "geometry")

Ramp = Literal["start", "end"] | None
_Change = Callable[[FrameFeatures, FrameFeatures], Values]


class Frames(TypedDict):
    unit: str
    range: tuple[int, int]
    ramp: Ramp
    subject_only: bool


class Extent(NamedTuple):
    """`leaving` says whether these frames are before the step, and must be made like those after it."""

    unit: Unit
    first: int
    end: int
    ramp: Ramp
    leaving: bool
    subject_only: bool = False

    @classmethod
    def all_of(cls, unit: Unit, ramp: Ramp, here: StepContext) -> "Extent":
        """The unit must have this step at the end of its `ramp`."""
        leaving = ramp == "end" if here.within_unit else unit is here.source.unit
        return cls(unit, 0, unit.length, ramp, leaving, keeps_backdrop(here))

    @property
    def frames(self) -> Frames:
        return Frames(
            unit=self.unit.id, range=(self.first, self.end), ramp=self.ramp, subject_only=self.subject_only
        )

    @property
    def is_partial(self) -> bool:
        return self.end - self.first < self.unit.length

    def run_up(self, here: StepContext, change: _Change) -> "Extent | None":
        """The part of a ramp in which the gap is seen to build up or die away, if that is a few frames."""
        clip, point = (here.source, here.seam.origin) if self.leaving else (here.target, here.seam.entry)
        if not self.ramp or point.index != (self.unit.length - 1) * (self.ramp == "end"):
            return None
        ours, theirs = here.pair if self.leaving else here.pair[::-1]

        def change_at(frames: int) -> Values:
            return change(ours, clip.features(abs(point.index - frames)))

        if not (frames := run_up(self.unit.length, change(ours, theirs), change_at)):
            return None
        return self._replace(first=point.index - frames) if point.index else self._replace(end=frames + 1)

    def of_jump(self, here: StepContext) -> float:
        """The share of a jump that the far end has. A loop's creep would have gone on for one more step."""
        return 1 - 1 / self.unit.length if self.ramp and here.within_unit else 1

    def sentence(self, here: StepContext, state: str) -> str:
        """`state` says how these frames differ from the other side, as in `8% larger`."""
        name, frames = self.unit.id, self.end - self.first - 1
        if self.ramp == "start" and self.first:
            return (
                f"At frame {self.first} {name} is suddenly {state}, and it takes {frames} frames to settle."
            )
        if self.ramp == "end" and self.end < self.unit.length:
            return (
                f"{name} creeps for {frames} frames until it is {state}, and snaps back at frame {self.end}."
            )
        if self.ramp == "start" and self.is_partial:
            return f"{name} starts {state} than what leads into it, and takes {frames} frames to settle."
        if self.ramp and self.is_partial:
            return f"In its last {frames} frames {name} turns {state}, and then snaps back."
        if self.ramp == "start":
            if here.within_unit:
                return f"{name} starts {state} than it ends, and creeps back."
            return f"{name} starts {state} than what leads into it, so the picture jumps there."
        if self.ramp and here.within_unit:
            return f"{name} creeps until it is {state}, and jumps {crossing(here.seam)}."
        if self.ramp:  # it may have gone too far, or not far enough
            return f"{name} ends {state} than what it leads into, so the picture jumps there."
        if self.is_partial:
            return f"Frames {self.first} to {self.end - 1} of {name} are {state} than the rest."
        return f"{name} is {state} than what it is joined to, so the picture jumps there."


def extents(here: StepContext) -> Iterator[Extent]:
    """The likeliest comes first."""
    found = dict.fromkeys((*_back_to_jumps(here), *_extents(here)))
    return (extent._replace(subject_only=keeps_backdrop(here)) for extent in found)


def _back_to_jumps(here: StepContext) -> Iterator[Extent]:
    """From this step to another break inside the unit, which may lie beyond its window. That is no creep."""
    here = replace(here, jumps=tuple(jump for jump in here.jumps if not _is_of_bad_frames(here, jump)))
    if here.at_seam:
        spans = [
            Extent(point.unit, *here.between_jumps(point), None, leaving)
            for point, leaving in ((here.seam.origin, True), (here.seam.entry, False))
            if here.within_unit or not point.unit.loops  # a loop's own have been tried at its seam
        ]
    else:
        (first, _), (_, end) = map(here.between_jumps, (here.seam.origin, here.seam.entry))
        unit, frame = here.source.unit, here.seam.entry.index
        spans = [Extent(unit, first, frame, None, True)] * (first > 0)
        spans += [Extent(unit, frame, end, None, False)] * (end < unit.length)
    spans.sort(key=lambda span: span.end - span.first)
    if spans and spans[0].end - spans[0].first > _BRIEF:  # or those few frames are the odd ones
        yield from (span for span in spans if span.end - span.first < span.unit.length - _BRIEF)


def _is_of_bad_frames(here: StepContext, jump: Point) -> bool:
    """Whether it has another close by, and both are far from this step. What comes back ends no span."""
    near = [
        other for other in here.jumps if other.unit is jump.unit and abs(other.index - jump.index) <= _BRIEF
    ]
    return len(near) > 1 and here.seam.entry not in near


def _extents(here: StepContext) -> Iterator[Extent]:
    seam, source = here.seam, here.source.unit
    if here.within_unit:
        yield from _spans(here)
        if here.at_seam:
            yield Extent(source, 0, source.length, "end", True)
        return
    sides = sorted(
        [(seam.entry, False), (seam.origin, True)], key=lambda side: _rank(side[0].unit), reverse=True
    )
    creeps = dict(zip(CREEPS, here.window.scores.creeps[here.step].tolist(), strict=True))
    found = [(creeps["neither"], Extent(p.unit, 0, p.unit.length, None, leaving)) for p, leaving in sides]
    found += [
        (creeps["before" if leaving else "after"], Extent(p.unit, 0, p.unit.length, _near_end(p), leaving))
        for p, leaving in sides
        if not p.unit.loops
    ]
    yield from (extent for _, extent in sorted(found, key=lambda each: -each[0]))


def likelier_at_fault(here: StepContext) -> Unit:
    """As far as this step alone can say."""
    return here.source.unit if here.within_unit else next(_extents(here)).unit


def _rank(unit: Unit) -> tuple[bool, JsonPath]:
    """A clip between two states is made to fit them, and later states to fit the first."""
    return not unit.loops, unit.declared_at


def whole_body(ring: RingDetector, state: int) -> Frames:
    body, backdrop = ring.clips[state], ring.grid.backdrop
    keeps = backdrop is not None and backdrop.is_alike_in(
        body.features(0).image, ring.clips[state - 1].features(0).image
    )
    return Frames(unit=body.unit.id, range=(0, body.unit.length), ramp=None, subject_only=keeps)


def _near_end(point: Point) -> Literal["start", "end"]:
    return "end" if point.index else "start"


def _is_a_twin(here: StepContext, step: int) -> bool:
    """Whether it alone is about as large. To the scorer, a loop in two halves may be meant to have both."""
    paces = here.window.paces
    rest = np.delete(paces, [here.step, step]).max(initial=0)
    return step != here.step and bool(paces[step] > max(_AS_LARGE * paces[here.step], rest))


def _comes_back(here: StepContext, step: int) -> bool:
    """Whether a step near it, and not this one, leads back to much the same picture."""
    window = here.window
    others = (at for at in range(step - _BRIEF, step + _BRIEF + 1) if at != step and window.has(at))
    return any(
        window.apart(min(step, at), max(step, at) + 1) < _BACK * window.apart(step, step + 1)
        for at in others
        if at % window.size != here.step
    )


def _spans(here: StepContext) -> Iterator[Extent]:
    """From this step to another that may undo it, or to an end of the unit."""
    unit, window, frame = here.source.unit, here.window, here.seam.entry.index
    others = np.where((window.starts != here.step) & (window.spans == 1), window.scores.strengths, -np.inf)
    for step in np.flatnonzero(others > -DOUBT).tolist():
        others[step] = -np.inf if _comes_back(here, step) else others[step]
    is_found = others.max() > -DOUBT or _is_a_twin(here, int(others.argmax()))
    ends = [window.shot(int(others.argmax()) + 1).frame] * bool(is_found)
    ends += [0] * (not here.at_seam and not (unit.loops and window.cyclic))  # in a loop, both ends would show
    for other in ends:
        sides = (other, frame or unit.length, True), (frame, other or unit.length, False)
        spans = [Extent(unit, first, end, None, leaving) for first, end, leaving in sides if end > first]
        spans.sort(key=lambda span: span.end - span.first)
        # If a few frames at one end are the odd ones, to retouch all the others is no mending.
        yield from (
            spans if spans and spans[0].end - spans[0].first > min(_BRIEF, unit.length // 4) else spans[:1]
        )
