"""How the two sides of a step differ in size, place and colour, beyond what the motion around it explains."""

from collections.abc import Callable, Collection, Container, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features.images import LEVEL, Values, straight
from aval_continuity.mending.correction import (
    CUBE,
    MATRIX_TERMS,
    MOVE_TERMS,
    TONE_TERMS,
    Correction,
    move_terms,
    tone_terms,
)
from aval_continuity.mending.draft import Draft
from aval_continuity.mending.gaps import colours_in, gap_between, move_between
from aval_continuity.mending.painter import Painter
from aval_continuity.mending.pictures import Corrected, Picture
from aval_continuity.mending.views import View
from aval_continuity.project import Point, Seam
from aval_continuity.results import Code
from aval_continuity.thresholds import Threshold

_BESIDE = 2  # steps on each side
_COLOURS = 96
_FITS = Threshold(0.2, "of a gap, RMS, within which the frames before a seam must follow a short run-up")
_TWINS = Threshold(0.5, "of a step, within which a corrected frame is the same picture as another")
_BOWED = Threshold(0.6, "of what an even creep leaves unexplained, that a bowed one may leave")
_MOST_BOW = Threshold(1.4, "of a creep's bow; beyond 1 it turns back, as the motion itself may", "geometry")
_OWN_STEPS = 12  # on each side of a loop's seam
_DISTANCES = np.array([1, 2, 3, 4, 6, 8, 12, 18])  # frames from a seam
_NEAR = (0, *_DISTANCES.tolist(), *(-_DISTANCES).tolist())
_Step = tuple[Picture, Picture]


class Aspect(NamedTuple):
    """Size and place, or colour. Numbers for it are compared by what they do to the `probes`.

    `weights` has each probe's share of that, and `least` is the smallest change that shows.
    """

    name: str
    codes: tuple[Code, ...]
    probes: Values
    weights: Values
    terms: Callable[[Values], Values]
    least: float

    def numbers(self, correction: Correction) -> Values:
        return np.array(getattr(correction, self.name), np.float64)

    def correction(self, numbers: Values) -> Correction:
        return Correction.of(**{self.name: numbers})

    def size(self, numbers: Values) -> float:
        """RMS: in pixels, or from 0 to 1 in each channel."""
        return float(np.linalg.norm(self.weighted(self.terms(self.probes) @ numbers)))

    def carried(self, numbers: Values, *, clipped: bool = True) -> Values:
        """The probes, with this change. If `clipped`, no colour is brighter than white."""
        probes = self.probes + self.terms(self.probes) @ numbers
        return self.as_shown(probes) if clipped else probes

    def as_shown(self, probes: Values) -> Values:
        return np.minimum(probes, 1) if self.name == "tone" else probes

    def terms_for(self, gap: Values, *, clipped: bool) -> int:
        """How many of its numbers it takes to undo this. A curve costs time to draw."""
        if self.name == "move":
            return MOVE_TERMS
        burns = clipped and (self.carried(gap)[:_COLOURS] >= 1).any()
        return TONE_TERMS if burns or gap[MATRIX_TERMS:].any() else MATRIX_TERMS

    def simpler(self, numbers: Values) -> Values:
        """A move without its change of size."""
        if self.name != "move":
            return numbers
        return np.append(0, numbers[0] * self.probes.mean(axis=0) + numbers[1:])

    def weighted(self, effects: Values) -> Values:
        return np.asarray((effects.T * np.sqrt(self.weights)).T)


class Gap(NamedTuple):
    """In one aspect. `noise` is the size by which the steps beside it differ among themselves.

    `clarity` is how many times its noise it is, or its change of size is that of size.
    """

    numbers: Values
    size: float
    noise: float
    clarity: float


class RunUp(NamedTuple):
    """A gap builds up over only so many `frames` beside its seam. A new shot starts at `point`."""

    point: Point
    frames: int


class Join(NamedTuple):
    """`gaps` has each aspect's, by name. `explained` is the share of its excess that they account for.

    `worth` has the share that each removes of the squared difference which the other leaves.
    """

    gaps: dict[str, Gap]
    explained: float
    worth: dict[str, float]


class Joins:
    """Measures any of `seams`, as the draft has them. It looks closely at those that are `broken`."""

    def __init__(
        self, painter: Painter, draft: Draft, seams: Sequence[Seam], broken: Collection[Seam]
    ) -> None:
        self._draft, self._broken = draft, broken
        ends = list(dict.fromkeys(picture for seam in seams for picture in draft.across(seam)))
        # In their order, since going back in a video means decoding it again.
        near = {(p.unit.id, p.index + n) for s in seams for p in (s.origin, s.entry) for n in _NEAR}
        for unit, frame in sorted(near):
            if 0 <= frame < len(draft.cuts[unit]):
                painter.draw(draft.cuts[unit][frame])
        self.view = view = View(painter, ends, whole=True)
        self._between = cache(lambda a, b, closely: gap_between(view, a, b, closely=closely))
        self._change = cache(self._find_change)
        points = view.corner + view.size * (np.indices((2, 2)).reshape(2, -1).T * 0.4 + 0.3)
        colours = self._colours_of(ends)
        # Colours that no seam shows count for a little, since the rest of a clip may have them.
        shares = np.repeat([0.99 / _COLOURS, 0.01 / len(CUBE)], [_COLOURS, len(CUBE)]) / 3
        pixel = max(0.3, float(view.size.max()) / 1500)
        self.aspects = (
            Aspect("move", ("offset", "scale"), points, np.full(4, 1 / 4), move_terms, pixel),
            Aspect("tone", ("colour",), colours, shares, tone_terms, 0.8 * LEVEL),
        )

    def measure(self, seam: Seam) -> Join:
        (origin, entry), sides, closely = self._draft.across(seam), self._beside(seam), seam in self._broken
        steps = [[self._between(*step, False) for step in side] for side in sides]
        gaps = [_gap(aspect, self._between(origin, entry, closely), steps) for aspect in self.aspects]
        usual = max((self.view.apart(*side[0]) for side in sides if side), default=0)
        if closely and any(gap.noise > aspect.least for aspect, gap in zip(self.aspects, gaps, strict=True)):
            gaps = next(self._between_twins(seam, usual), gaps)
        move, tone = (gap.numbers for gap in gaps)
        corrections = Correction(), Correction.of(move), Correction.of(tone=tone), Correction.of(move, tone)
        whole, moved, graded, both = (self.view.apart(Corrected(origin, c), entry) ** 2 for c in corrections)
        worth = {"move": 1 - both / (graded + 1e-12), "tone": 1 - both / (moved + 1e-12)}
        explained = (whole - both) / max(whole - usual**2, usual**2, 1e-12)
        return Join({"move": gaps[0], "tone": gaps[1]}, explained, worth)

    def probed_at(self, aspect: Aspect, picture: Picture) -> Aspect:
        """With this picture's own colours: a gap says nothing sure of those that only other clips have."""
        if aspect.name != "tone":
            return aspect
        return aspect._replace(probes=self._colours_of([picture]))

    def _colours_of(self, pictures: Sequence[Picture]) -> Values:
        return np.vstack([colours_in([self.view[picture] for picture in pictures], _COLOURS), CUBE])

    def saturation(self, tone: Values) -> float:
        """What a tone multiplies that of the pictures by."""
        colours = self.aspects[1].probes[:_COLOURS]
        before, after = (
            np.ptp(c, axis=1).mean() for c in (colours, Correction.of(tone=tone).of_colours(colours))
        )
        return float((after + LEVEL) / (before + LEVEL))

    def run_up(self, seam: Seam, aspect: Aspect) -> RunUp | None:
        """As when a generator hurries to its last frame. None if the gap is spread over a whole unit."""
        way = self._change(aspect.name, *self._draft.across(seam))
        for point, sign in ((seam.origin, 1), (seam.entry, -1)):
            cut, inwards = self._draft.cuts[point.unit.id], -1 if point.index else 1
            if point.index not in (0, len(cut) - 1) or len(cut) < 8:
                continue
            distances = _DISTANCES[len(cut) > _DISTANCES]
            changes = [
                self._change(aspect.name, cut[point.index], cut[point.index + inwards * n]) for n in distances
            ]
            undone = sign * np.array(changes) @ way / (way @ way + 1e-12)
            lengths = [*range(2, len(cut) // 3 + 1), len(cut) - 1, np.inf]
            misses = [np.sqrt(np.square(np.minimum(distances / n, 1) - undone).mean()) for n in lengths]
            if min(misses[:-2]) < min(_FITS, min(misses[-2:]) / 2):
                frames = 2 + int(np.argmin(misses[:-2]))
                return RunUp(Point(point.unit, point.index - frames if point.index else frames + 1), frames)
        return None

    def liveliness(self, seam: Seam, aspect: Aspect, gap: Gap, broken: Container[int]) -> float:
        """The largest change among a loop's own steps, but those into `broken` frames, over its seam's.

        A subject that sways need not grow, so a `gap` of size is also held against size alone.
        """
        cut = self._draft.cuts[seam.entry.unit.id]
        near = (n for n in range(1, len(cut)) if min(n, len(cut) - n) <= _OWN_STEPS and n not in broken)
        parts = [np.array([self._change(aspect.name, cut[n - 1], cut[n]) for n in (0, *near)])]
        if aspect.name == "move" and gap.numbers[0]:
            points = parts[0].reshape(len(parts[0]), -1, 2)
            parts.append((points - points.mean(axis=1, keepdims=True)).reshape(len(points), -1))
        sizes = (np.linalg.norm(changes, axis=1) for changes in parts)
        return float(min(each[1:].max(initial=0) / (each[0] + 1e-12) for each in sizes))

    def bow(self, unit: str, aspect: Aspect) -> float:
        """That of a `Retouch` which undoes a loop's creep. It is 0 unless the frames plainly follow one."""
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

    def _between_twins(self, seam: Seam, usual: float) -> Iterator[list[Gap]]:
        """Where a loop would have shown the very frames that the other side does, no motion comes between.

        A loop that does not close shows nothing of the kind.
        """
        at, unclosed = self._draft.at, {each.entry.unit for each in self._broken if each.kind == "loop"}
        for side, ticks in ((seam.origin, (1, 2)), (seam.entry, (0, -1))):
            if seam.origin.unit == seam.entry.unit or side.unit in unclosed:
                continue
            pairs = [(a, b) for n in ticks if (a := at(seam.origin, n)) and (b := at(seam.entry, n - 1))]
            if len(pairs) < 2:
                continue
            near = self._between(*pairs[0], True)
            if self.view.apart(Corrected(pairs[0][0], near), pairs[0][1]) < _TWINS * usual:
                # The other side may be on its way, and have made one step of that already.
                far = self._between(*pairs[1], True)
                pace = Correction.of(*(np.subtract(b, a) for a, b in zip(near, far, strict=True)))
                yield [_gap(aspect, near, [[pace, Correction()]]) for aspect in self.aspects]

    def _beside(self, seam: Seam) -> list[list[_Step]]:
        """On each side, the nearest first."""
        sides = (seam.origin, range(-1, -1 - _BESIDE, -1)), (seam.entry, range(_BESIDE))
        at = self._draft.at
        return [
            [(a, b) for tick in ticks if (a := at(point, tick)) and (b := at(point, tick + 1))]
            for point, ticks in sides
        ]


def _gap(aspect: Aspect, found: Correction, sides: Sequence[Sequence[Correction]]) -> Gap:
    """What is found, less what the steps on each side do anyway."""
    own = aspect.numbers(found)
    drift = np.mean([aspect.numbers(side[0]) for side in sides if side] or [0 * own], axis=0)
    others = [aspect.numbers(step) - drift for side in sides for step in side] or [0 * own]
    net = own - drift * (aspect.size(drift) > aspect.least / 3)

    def sizes(part: Callable[[Values], Values]) -> tuple[float, float]:
        return aspect.size(part(net)), float(np.sqrt(np.mean([aspect.size(part(n)) ** 2 for n in others])))

    (size, noise), (zoom, zooms) = sizes(np.copy), sizes(lambda numbers: numbers - aspect.simpler(numbers))
    clarity = max(size / (noise + aspect.least / 6), zoom / (zooms + aspect.least / 6))
    if zoom < 2 * zooms:
        net = aspect.simpler(net)
    return Gap(net, aspect.size(net), noise, clarity)
