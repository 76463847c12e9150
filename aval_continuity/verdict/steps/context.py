"""One step that is being judged, with the frames around it."""

import math
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import cv2

from aval_continuity import remedies
from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.lazy import lazy
from aval_continuity.features.steps.run import REACH
from aval_continuity.project import Point, Seam, Unit
from aval_continuity.remedies import Remedy
from aval_continuity.results import Metrics
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict import aval_rule
from aval_continuity.verdict.steps.clip import Grid, ReducedClip
from aval_continuity.verdict.steps.proofs import STILL
from aval_continuity.verdict.steps.scorer import CODES
from aval_continuity.verdict.steps.window import Shot, Window

Pair = tuple[FrameFeatures, FrameFeatures]

DOUBT = Threshold(3, "strength below the bar, within which other evidence may show a break")
MANY = Threshold(0.7, "strength lost by a ring's loop: of many, one stands out by chance")
JOINS = Threshold(0.9, "strength lost by a join, for the same reason")
_FOLLOWED = 3  # frames


@dataclass(frozen=True, eq=False)
class StepContext:
    """Playback goes from the clip `source` to the clip `target`. Within a unit, they are one clip.

    `figures` are AVAL's for the seam. `cycle` is the length that the unit's ring says a loop should have, and
    `prior` the strength that the rest of the project adds to this step's, or takes from it. If it `rests`,
    most of them show their first pose again at their ends. `jumps` are the frames, anywhere inside its
    units, whose step in is broken. `overlaps` are frames at their ends that are another unit's other end.
    For a step inside a clip, `joins_meet` says that the clip has joins at both ends, and all are sound.
    """

    seam: Seam
    source: ReducedClip
    target: ReducedClip
    figures: Metrics | None = None
    cycle: int | None = None
    prior: float = 0
    rests: bool = False
    jumps: tuple[Point, ...] = ()
    overlaps: Container[tuple[Unit, range]] = ()
    joins_meet: bool = False

    @property
    def grid(self) -> Grid:
        return self.source.grid

    @property
    def within_unit(self) -> bool:
        return self.seam.is_within_unit

    @property
    def at_seam(self) -> bool:
        return self.seam.kind != "inside"

    @property
    def spare(self) -> int:
        """How many frames longer the loop is than its ring says."""
        return len(self.source.slots) - self.cycle if self.cycle else 0

    def knowing(self, broken: Iterable[Seam]) -> "StepContext":
        """With those of these steps that lie inside its units as its `jumps`."""
        jumps = tuple(
            seam.entry for seam in broken if seam.kind == "inside" and seam.units <= self.seam.units
        )
        return replace(self, jumps=jumps) if jumps else self

    def between_jumps(self, point: Point) -> tuple[int, int]:
        """The first of the frames around this one that no jump divides, and their end."""
        own = [jump.index for jump in self.jumps if jump.unit is point.unit]
        return (
            max((jump for jump in own if jump <= point.index), default=0),
            min((jump for jump in own if jump > point.index), default=point.unit.length),
        )

    def after(self, remedy: Remedy) -> "StepContext":
        """What was known of the step's two frames does not hold once they have changed."""
        seam = self.seam
        if isinstance(remedy, remedies.MovePortal) and moves(remedy, seam):
            seam = replace(seam, origin=Point(seam.origin.unit, remedy.to))
        source = self.source.after(remedy)
        target = source if self.target is self.source else self.target.after(remedy)
        if (seam, source, target) == (self.seam, self.source, self.target):
            return self
        after = replace(self, seam=seam, source=source, target=target)
        return (
            after
            if after.shows_as(self)
            else replace(after, figures=None, prior=min(self.prior, 0), rests=False)
        )

    def shows_as(self, other: "StepContext") -> bool:
        """Whether the pictures on both sides of the step are the same ones, and none is missing."""
        return self._sides == other._sides

    def shows_frames_of(self, other: "StepContext") -> bool:
        """The same, but that they may have been retouched."""
        return [shot and shot[:2] for shot in self._shots] == [shot and shot[:2] for shot in other._shots]

    @lazy
    def _shots(self) -> list[Shot | None]:
        before = self.leading_up(1) if self.at_seam else self.source.shots(self._position - 1, self._position)
        return before + self.leading_on(1)

    @property
    def _sides(self) -> list[FrameFeatures | None]:
        return [shot and shot.features for shot in self._shots]

    def leading_up(self, frames: int, ahead: int = 0) -> list[Shot | None]:
        """What plays up to the seam and, with `ahead`, what the source would have shown after it."""
        return self._run(self.source, self.seam.origin, 1 - frames, ahead, leaving=True)

    def leading_on(self, frames: int, behind: int = 0) -> list[Shot | None]:
        """What plays from the seam on and, with `behind`, what leads into that in the target."""
        return self._run(self.target, self.seam.entry, -behind, frames - 1, leaving=False)

    def _run(
        self, clip: ReducedClip, point: Point, first: int, last: int, *, leaving: bool
    ) -> list[Shot | None]:
        """From `first` to `last` ticks after `point`. If its frame is gone, the seam closes up."""
        forward, wrap = point.direction == "forward", not self.within_unit
        at = clip.position(point.index + 1) - 1 if forward == leaving else clip.position(point.index - 0.6)
        if forward:
            return clip.shots(at + first, at + last + 1, wrap=wrap)
        return clip.shots(at - last, at - first + 1, wrap=wrap)[::-1]

    @property
    def _position(self) -> int:
        return 0 if self.at_seam else self.source.position(self.seam.entry.index)

    @lazy
    def _placed(self) -> tuple[Window, int]:
        if self.within_unit:
            return self.source.window_at(self._position)
        before = self.leading_up(min(REACH, len(self.source.slots) + 1))
        slots = before + self.leading_on(min(REACH, len(self.target.slots) + 1))
        loops = self.source.unit.loops, self.target.unit.loops
        twins = next(iter(self.twins(1)), ())
        window = Window(slots, cyclic=False, entry=len(before), loops=loops, twins=twins)
        return window, window.step_into(len(before))

    @property
    def window(self) -> Window:
        return self._placed[0]

    @property
    def step(self) -> int:
        return self._placed[1]

    @property
    def exists(self) -> bool:
        """Whether there are frames on both sides, and enough of them to go by."""
        return self.window.has(self.step)

    @property
    def is_whole(self) -> bool:
        """Where frames are yet to be made, how they will meet is unknown."""
        return self.exists and bool(self.window.spans[self.step] == 1)

    def features(self, ticks: int) -> FrameFeatures | None:
        """The frame shown so many ticks after the last one before the step, if it is in the window."""
        index, window = self.step + ticks, self.window
        return window.shot(index).features if window.cyclic or 0 <= index < len(window.shots) else None

    @property
    def pair(self) -> Pair:
        return self.window.shot(self.step).features, self.window.shot(self.step + 1).features

    def twins(self, frames: int) -> list[Pair]:
        """Frames of a join's two sides that would be the same pictures, if both had one motion.

        A loop shows what should have come next, or before. The nearest to the seam come first.
        """
        if self.within_unit:
            return []
        if self.source.unit.loops:
            runs = self.leading_up(0, frames), self.leading_on(frames)
        else:
            runs = self.leading_up(frames)[::-1], self.leading_on(0, frames)[::-1]
        return [(a.features, b.features) for a, b in zip(*runs, strict=False) if a and b]

    @property
    def difference(self) -> float:
        """The plain one across the step, or between twins if that is less.

        Unlike a strength, it falls when one of two faults is mended.
        """
        return min((a.apart_from(b) for a, b in self._nearest), default=0) + STILL

    @property
    def coarse_difference(self) -> float:
        """The same between blurred frames, which spares the sharp edges that any resampling softens."""
        return min((cv2.norm(a.coarse, b.coarse) for a, b in self._nearest), default=0)

    @property
    def _nearest(self) -> list[Sequence[FrameFeatures]]:
        shown = [side for side in self._sides if side]  # which spares retouching a whole window
        if len(shown) < 2 and not self.exists:
            return []
        return [shown if shown[1:] else self.pair, *self.twins(1)]

    @property
    def astray(self) -> float:
        """How far a join is from going on as its loop would; or, with no loop to show that, its step."""
        return fmean(a.apart_from(b) for a, b in self.twins(_FOLLOWED) or [self.pair])

    @lazy
    def strength(self) -> float:
        return float(self.window.scores.strengths[self.step]) + self.prior if self.exists else -math.inf

    def chance(self, code: str) -> float:
        """Given that it is broken."""
        return float(self.window.scores.chances[self.step, CODES.index(code)]) if code in CODES else 0

    @property
    def is_broken(self) -> bool:
        return self.strength >= 0

    @property
    def troubles_aval(self) -> bool:
        return self.figures is not None and (
            aval_rule.fails(self.figures) or self.figures.repeated_endpoint_pause
        )

    @property
    def is_suspect(self) -> bool:
        """Whether there may be something to explain, for us or for AVAL."""
        doubt = DOUBT * self.at_seam if self.within_unit else DOUBT + JOINS  # a proof is no chance
        return self.strength >= -doubt or (self.exists and self.troubles_aval)


def prior_of(seam: Seam) -> float:
    return 0 if seam.is_within_unit else -JOINS


def moves(remedy: remedies.MovePortal, seam: Seam) -> bool:
    """Whether the seam leaves from that portal."""
    return (remedy.unit, remedy.portal, "departure") == (seam.origin.unit.id, seam.origin.index, seam.kind)
