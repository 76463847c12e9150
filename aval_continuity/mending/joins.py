"""How the two sides of a step differ in size, place and colour, beyond what the motion around it explains."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise, starmap
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features.images import LEVEL, Values, straight
from aval_continuity.features.run_up import DISTANCES, run_up
from aval_continuity.features.tone import usual_change
from aval_continuity.mending.aspects import Aspect
from aval_continuity.mending.correction import Correction, move_terms
from aval_continuity.mending.draft import Draft
from aval_continuity.mending.drifts import Stretch
from aval_continuity.mending.gaps import gap_between, move_between
from aval_continuity.mending.painter import Painter
from aval_continuity.mending.pictures import Corrected, Picture
from aval_continuity.mending.views import View, difference
from aval_continuity.project import Point, Seam
from aval_continuity.thresholds import Threshold

_BESIDE = 2  # steps on each side
_MISLEADS = Threshold(0.1, "of the difference that a gap leaves, by which it may be out")
_STRANGE = Threshold(0.4, "of so much of that difference as the steps beside it do not leave")
_LIVELY = Threshold(0.5, "of a gap at a loop's seam, that may be motion if another of its steps is as large")
_SIDEWAYS = Threshold(0.3, "of the errors that a reading is known to have, by which it may be out otherwise")
_FAINT = Threshold(0.4, "of the least change that shows, by which any reading may be out")
_ROUGH = Threshold(0.03, "of a gap, by which it may be")
_SLIGHT = Threshold(2, "times the least change that shows, of a gap that may be left at a sound seam")
_BACK = (2.5, -2, 0.5)  # of three gaps in a row, for the one before: halfway between a line and a parabola
_UNEVEN = (0.35, 0.4, 0.4)  # of their first, second and third differences, by which that may be out
_BOWED = Threshold(0.6, "of what an even creep leaves unexplained, that a bowed one may leave")
_MOST_BOW = Threshold(1.4, "of a creep's bow; beyond 1 it turns back, as the motion itself may", "geometry")
_OWN_STEPS = 12  # on each side of a loop's seam
_NEAR = (0, *DISTANCES.tolist(), *(-DISTANCES).tolist())


class Reading(NamedTuple):
    """One measure of the `gap` at a seam. The probes of its `aspect` are the origin's.

    `origin` and `entry` have the weight that each frame has in it. It may be out by about each row of
    `errors`, as motion or an effect goes on across the seam; and by `noise`, RMS, in any way at all.
    """

    origin: Sequence[tuple[Point, float]]
    entry: Sequence[tuple[Point, float]]
    gap: Values
    errors: Values
    noise: float
    aspect: Aspect

    @classmethod
    def closed(cls, seam: Seam, aspect: Aspect) -> "Reading":
        """For a sound seam that is not measured."""
        none = aspect.numbers(Correction())
        return cls([(seam.origin, 1)], [(seam.entry, 1)], none, none[None], aspect.least, aspect)

    @property
    def stands_out(self) -> bool:
        return self.aspect.size(self.gap) > max(self.aspect.least, *map(self.aspect.size, self.errors))

    def passed(self) -> "Reading":
        """For a seam that `check` passes. A slight gap there may be real, and is no reason for a change."""
        slight = _SLIGHT * self.aspect.least / max(self.aspect.size(self.gap), _SLIGHT * self.aspect.least)
        return self._replace(errors=np.vstack([self.errors, slight * self.gap]))

    def whitened(self, effects: Values) -> Values:
        """Columns of the aspect's effects, in units of what the reading may be out by in their way."""
        aspect = self.aspect
        ways, sizes, _ = np.linalg.svd(aspect.effects(self.errors.T), full_matrices=False)
        noise = np.linalg.norm(
            [self.noise, *_SIDEWAYS * sizes, _FAINT * aspect.least, _ROUGH * aspect.size(self.gap)]
        )
        return np.asarray(
            (effects - ways * (1 - noise / np.hypot(noise, sizes)) @ (ways.T @ effects)) / noise
        )


class _Step(NamedTuple):
    """The `gap` from one picture to another, and the difference that is `left` without it."""

    gap: Correction
    left: float


class JoinReader:
    """Measures any of `seams`, as the draft has them. Some of them are `broken`."""

    def __init__(
        self, painter: Painter, draft: Draft, seams: Sequence[Seam], broken: Collection[Seam]
    ) -> None:
        self._draft, self._seams, self._broken = draft, seams, broken
        self._jumps = [{seam.origin, seam.entry} for seam in broken if seam.kind == "inside"]
        ends = list(dict.fromkeys(picture for seam in seams for picture in draft.across(seam)))
        # In their order, since going back in a video means decoding it again.
        near = {(p.unit.id, p.index + n) for s in seams for p in (s.origin, s.entry) for n in _NEAR}
        for unit, frame in sorted(near):
            if 0 <= frame < len(draft.cuts[unit]):
                painter.draw(draft.cuts[unit][frame])
        self.view = view = View(painter, ends, whole=True)
        self._between, self._change = cache(self._find_between), cache(self._find_change)
        self.aspects = Aspect.move(view), Aspect.tone([view[picture] for picture in ends])

    def readings(self, seam: Seam, aspect: Aspect) -> list[Reading]:
        """Of the step across it; and then of any frames that its two sides have in common."""
        if aspect.name == "tone":  # a gap says nothing sure of the colours that only other clips have
            aspect = Aspect.tone([self.view[self._picture(seam.origin)]])
        found = [self._across(seam, aspect), *self._of_twins(seam, aspect)]
        return found if seam in self._broken else [reading.passed() for reading in found]

    def _across(self, seam: Seam, aspect: Aspect) -> Reading:
        """What is found at the step, less what the steps on each side do anyway."""
        before = self._run(seam.origin, range(0, -1 - _BESIDE, -1))
        after = self._run(seam.entry, range(_BESIDE + 1))
        sides = [self._step(b, a) for a, b in pairwise(before)], list(starmap(self._step, pairwise(after)))
        own, beside = self._step(seam.origin, seam.entry, closely=True), sides[0] + sides[1]
        nearest = [aspect.numbers(side[0].gap) for side in sides if side]
        share = 1 / max(len(nearest), 1)
        usual = share * sum(nearest, aspect.numbers(Correction()))
        gap = aspect.numbers(own.gap) - usual
        errors = [(aspect.numbers(step.gap) - usual) / np.sqrt(len(beside)) for step in beside] or [0 * gap]
        if seam.kind == "loop" and aspect.size(gap) > aspect.least:
            errors.append(gap * _LIVELY * self._liveliness(seam, aspect) ** 2)
        origin, entry = (
            [(run[0], 1 + share), (run[1], -share)] if run[1:] else [(run[0], 1)] for run in (before, after)
        )
        strange = max(own.left - max((step.left for step in beside), default=0), 0)
        noise = float(np.hypot(_MISLEADS * own.left, _STRANGE * strange)) * self._worth(aspect, seam.origin)
        return Reading(origin, entry, gap, np.array(errors) * np.sqrt(self._alike(seam)), noise, aspect)

    def _alike(self, seam: Seam) -> int:
        """How many seams make the same step of the motion, and so are all misled by it together."""
        origins = {each.origin for each in self._seams if each.entry == seam.entry}
        entries = {each.entry for each in self._seams if each.origin == seam.origin}
        return sum(each.origin in origins or each.entry in entries for each in self._seams)

    def _of_twins(self, seam: Seam, aspect: Aspect) -> Iterator[Reading]:
        """Where a loop would have shown the very frames that the other side does, no motion comes between.

        That side may be on its way to another look, so the gap is followed back to where it set out.
        """
        for side, ticks in ((seam.origin, range(1, 5)), (seam.entry, range(0, -4, -1))):
            if seam.origin.unit == seam.entry.unit or not side.unit.loops:
                continue
            runs = self._run(seam.origin, ticks), self._run(seam.entry, [tick - 1 for tick in ticks])
            pairs = list(zip(*runs, strict=False))
            most = self._step(seam.origin, seam.entry, closely=True).left + LEVEL
            if len(pairs) < len(_BACK) or self._step(*pairs[0], closely=True).left > most:
                continue
            steps = [self._step(*pair, closely=True) for pair in pairs]
            gaps = np.array([aspect.numbers(step.gap) for step in steps])
            errors = np.array([_UNEVEN[n - 1] * np.diff(gaps, n, axis=0)[0] for n in range(1, len(gaps))])
            origin, entry = (list(zip(run, _BACK, strict=False)) for run in runs)
            noise = _MISLEADS * steps[0].left * self._worth(aspect, seam.origin)
            yield Reading(origin, entry, np.dot(_BACK, gaps[: len(_BACK)]), errors, noise, aspect)

    def _run(self, point: Point, ticks: Iterable[int]) -> list[Point]:
        """The frames that play so long after a point, as far as its unit has them without a jump."""
        cut, way = self._draft.cuts[point.unit.id], 1 if point.direction == "forward" else -1
        frames = (point.index + way * tick for tick in ticks)
        run = [Point(point.unit, frame % len(cut)) for frame in frames if cut.has(frame)]
        steps = ({a, b} for a, b in pairwise(run))
        return run[: next((at for at, step in enumerate(steps, 1) if step in self._jumps), None)]

    def _picture(self, point: Point) -> Picture:
        return self._draft.cuts[point.unit.id][point.index]

    def _step(self, a: Point, b: Point, *, closely: bool = False) -> _Step:
        return self._between(self._picture(a), self._picture(b), closely)

    def _find_between(self, a: Picture, b: Picture, closely: bool) -> _Step:
        gap = gap_between(self.view, a, b, closely=closely)
        return _Step(gap, self.view.apart(Corrected(a, gap), b))

    def _worth(self, aspect: Aspect, point: Point) -> float:
        """How large a change it takes to make a difference of 1 in this frame."""
        if aspect.name == "tone":
            return 1
        image = self.view[self._picture(point)]
        steps = (image[1:], image[:-1]), (image[:, 1:], image[:, :-1])
        slope = np.linalg.norm([difference(a, b) for a, b in steps if a.size])
        return float(self.view.size[0] / image.shape[1] / (slope + LEVEL / 10))

    def run_up(self, seam: Seam, aspect: Aspect) -> Stretch | None:
        """The few frames over which a gap builds up or dies away. None if it is spread over a whole unit."""
        way = self._lasting(aspect, *self._draft.across(seam))
        for point, gap in ((seam.origin, way), (seam.entry, -way)):
            length = len(self._draft.cuts[point.unit.id])
            change_at = partial(self._change_within, aspect, point)
            if point.index in (0, length - 1) and (frames := run_up(length, gap, change_at)):
                if point.index:
                    return Stretch(point.unit.id, range(point.index - frames, length), (0, 1))
                return Stretch(point.unit.id, range(frames + 1), (1, 0))
        return None

    def _change_within(self, aspect: Aspect, end: Point, frames: int) -> Values:
        cut = self._draft.cuts[end.unit.id]
        return self._lasting(aspect, cut[end.index], cut[abs(end.index - frames)])

    def _lasting(self, aspect: Aspect, a: Picture, b: Picture) -> Values:
        """A change that can be followed from frame to frame, through motion."""
        if aspect.name == "move":
            return self._change(aspect.name, a, b)
        return usual_change(*(straight(image[image[..., 3] > 0.5]) for image in (self.view[a], self.view[b])))

    def _liveliness(self, seam: Seam, aspect: Aspect) -> float:
        """The largest change among a loop's own sound steps, over its seam's: a bob may be sharp, and brief.

        A subject that sways need not grow, so a move is also held against size alone.
        """
        broken = {
            s.entry.index for s in self._broken if s.kind == "inside" and s.entry.unit == seam.entry.unit
        }
        cut = self._draft.cuts[seam.entry.unit.id]
        near = (n for n in range(1, len(cut)) if min(n, len(cut) - n) <= _OWN_STEPS and n not in broken)
        parts = [np.array([self._change(aspect.name, cut[n - 1], cut[n]) for n in (0, *near)])]
        if aspect.name == "move":
            points = parts[0].reshape(len(parts[0]), -1, 2)
            parts.append((points - points.mean(axis=1, keepdims=True)).reshape(len(points), -1))
        sizes = (np.linalg.norm(changes, axis=1) for changes in parts)
        return float(min(1, *(each[1:].max(initial=0) / (each[0] + 1e-12) for each in sizes)))

    def bow(self, unit: str, aspect: Aspect) -> float:
        """That of a `CorrectedRun` for a loop's creep. It is 0 unless the frames plainly follow one."""
        cut = self._draft.cuts[unit]
        if len(cut) < 6:
            return 0
        frames = np.unique(np.linspace(0, len(cut) - 1, 9).round().astype(int))[1:]
        *changes, whole = (self._change(aspect.name, cut[0], cut[n]) for n in frames.tolist())
        along = frames[:-1] / (len(cut) - 1)
        off, shape = changes - np.outer(along, whole), np.outer(along * (1 - along), whole)
        bow = float(np.vdot(off, shape) / (np.vdot(shape, shape) + 1e-12))
        fits = abs(bow) < _MOST_BOW and np.linalg.norm(off - bow * shape) < _BOWED * np.linalg.norm(off)
        return float(np.clip(bow, -1, 1)) if fits else 0

    def _find_change(self, aspect: str, a: Picture, b: Picture) -> Values:
        """A rough measure, in which changes add up."""
        if aspect == "move":
            return np.ravel(move_terms(self.aspects[0].probes) @ move_between(self.view, a, b))
        images = self.view[a], self.view[b]
        before, after = (cv2.meanStdDev(straight(i), mask=(i[..., 3] > 0.5).view(np.uint8)) for i in images)
        return np.ravel(np.subtract(after, before))
