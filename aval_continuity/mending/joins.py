"""How the two sides of a step differ in size, place and colour, beyond what the motion around it explains."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features.images import LEVEL, Image, Values, straight
from aval_continuity.mending.correction import CUBE, Correction, move_terms, tone_terms
from aval_continuity.mending.draft import Draft
from aval_continuity.mending.gaps import colours_in, gap_between
from aval_continuity.mending.painter import Painter
from aval_continuity.mending.pictures import Corrected, Picture
from aval_continuity.mending.pixels import extent
from aval_continuity.mending.views import View
from aval_continuity.project import Point, Seam
from aval_continuity.results import Code
from aval_continuity.thresholds import Threshold

_BESIDE = 2  # steps on each side
_COLOURS = 96
_FITS = Threshold(0.2, "of a gap, RMS, within which the frames before a seam must follow a short run-up")
_TWINS = Threshold(0.5, "of a step, within which a corrected frame is the same picture as another")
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

    def simpler(self, numbers: Values) -> Values:
        """A move without its change of size."""
        if self.name != "move":
            return numbers
        return np.append(0, numbers[0] * self.probes.mean(axis=0) + numbers[1:])

    def summary(self, image: Image) -> Values:
        """A few numbers that it changes, and that motion within the subject hardly does."""
        if self.name == "move":
            return np.append(*extent(image))
        return np.ravel(cv2.meanStdDev(straight(image), mask=(image[..., 3] > 0.5).view(np.uint8)))

    def weighted(self, effects: Values) -> Values:
        return np.asarray((effects.T * np.sqrt(self.weights)).T)


class Gap(NamedTuple):
    """In one aspect. `noise` is the size by which the steps beside it differ among themselves.

    `worth` is the share that it removes of the squared difference which the other aspect leaves.
    """

    numbers: Values
    size: float
    noise: float
    worth: float


class RunUp(NamedTuple):
    """A gap builds up over only so many `frames` beside its seam. A new shot starts at `point`."""

    point: Point
    frames: int


class Join(NamedTuple):
    """`gaps` has each aspect's, by name. `explained` is the share of its excess that they account for."""

    gaps: dict[str, Gap]
    explained: float


class Joins:
    """Measures any of `seams`, as the draft has them."""

    def __init__(self, painter: Painter, draft: Draft, seams: Sequence[Seam]) -> None:
        self._draft = draft
        ends = list(dict.fromkeys(picture for seam in seams for picture in self._across(seam)))
        # In their order, since going back in a video means decoding it again.
        near = {(p.unit.id, p.index + n) for s in seams for p in (s.origin, s.entry) for n in _NEAR}
        for unit, frame in sorted(near):
            if 0 <= frame < len(draft.cuts[unit]):
                painter.draw(draft.cuts[unit][frame])
        self.view = view = View(painter, ends, whole=True)
        self._between = cache(lambda a, b, closely: gap_between(view, a, b, closely=closely))
        points = view.corner + view.size * (np.indices((2, 2)).reshape(2, -1).T * 0.4 + 0.3)
        colours = np.vstack([colours_in([view[picture] for picture in ends], _COLOURS), CUBE])
        # Colours that no seam shows count for a little, since the rest of a clip may have them.
        shares = np.repeat([0.99 / _COLOURS, 0.01 / len(CUBE)], [_COLOURS, len(CUBE)]) / 3
        pixel = max(0.3, float(view.size.max()) / 1500)
        self.aspects = (
            Aspect("move", ("offset", "scale"), points, np.full(4, 1 / 4), move_terms, pixel),
            Aspect("tone", ("colour",), colours, shares, tone_terms, 0.8 * LEVEL),
        )

    def measure(self, seam: Seam, *, closely: bool) -> Join:
        (origin, entry), sides = self._across(seam), self._beside(seam)
        found = self._between(origin, entry, closely)
        nets = [self._net(aspect, found, sides) for aspect in self.aspects]
        usual = max((self.view.apart(*side[0]) for side in sides if side), default=0) ** 2
        if closely and any(
            noise > aspect.least for aspect, (_, noise) in zip(self.aspects, nets, strict=True)
        ):
            for ours, theirs in self._twins(seam):
                exact = self._between(ours, theirs, closely)
                if (left := self.view.apart(Corrected(ours, exact), theirs) ** 2) < _TWINS**2 * usual:
                    noises = (noise * (left / usual) ** 0.5 for _, noise in nets)
                    nets = [(a.numbers(exact), noise) for a, noise in zip(self.aspects, noises, strict=True)]
                    break
        (move, move_noise), (tone, tone_noise) = nets
        corrections = Correction(), Correction.of(move), Correction.of(tone=tone), Correction.of(move, tone)
        whole, moved, graded, both = (self.view.apart(Corrected(origin, c), entry) ** 2 for c in corrections)
        gaps = {
            aspect.name: Gap(net, aspect.size(net), noise, 1 - both / (without + 1e-12))
            for aspect, net, noise, without in (
                (self.aspects[0], move, move_noise, graded),
                (self.aspects[1], tone, tone_noise, moved),
            )
        }
        return Join(gaps, (whole - both) / max(whole - usual, usual, 1e-12))

    def run_up(self, seam: Seam, aspect: Aspect) -> RunUp | None:
        """As when a generator hurries to its last frame. None if the gap is spread over a whole unit."""
        origin, entry = self._across(seam)
        gap = aspect.correction(aspect.numbers(self._between(origin, entry, True)))
        way = aspect.summary(self.view[Corrected(origin, gap)]) - aspect.summary(self.view[origin])
        for point, sign in ((seam.origin, 1), (seam.entry, -1)):
            cut, inwards = self._draft.cuts[point.unit.id], -1 if point.index else 1
            distances = _DISTANCES[len(cut) > _DISTANCES]
            if point.index not in (0, len(cut) - 1) or len(cut) < 8:
                continue
            own, *others = (
                aspect.summary(self.view[cut[point.index + inwards * n]]) for n in (0, *distances)
            )
            undone = sign * (np.array(others) - own) @ way / (way @ way + 1e-12)
            lengths = [*range(2, len(cut) // 3 + 1), len(cut) - 1, np.inf]
            misses = [np.sqrt(np.square(np.minimum(distances / n, 1) - undone).mean()) for n in lengths]
            if min(misses[:-2]) < min(_FITS, min(misses[-2:]) / 2):
                frames = 2 + int(np.argmin(misses[:-2]))
                return RunUp(Point(point.unit, point.index - frames if point.index else frames + 1), frames)
        return None

    def _net(
        self, aspect: Aspect, found: Correction, sides: Sequence[Sequence[_Step]]
    ) -> tuple[Values, float]:
        """What is found, less what the steps beside it do anyway; and its noise."""
        steps = [[aspect.numbers(self._between(*step, False)) for step in side] for side in sides]
        own = aspect.numbers(found)
        drift = np.mean([side[0] for side in steps if side] or [0 * own], axis=0)
        noise = float(np.sqrt(np.mean([aspect.size(s - drift) ** 2 for side in steps for s in side] or [0])))
        net = own - drift * (aspect.size(drift) > aspect.least / 3)
        return aspect.simpler(net) if aspect.size(aspect.simpler(net) - net) < noise else net, noise

    def _twins(self, seam: Seam) -> Iterator[_Step]:
        """A loop on one side would have shown a frame just as the other does, with no motion between them."""
        (origin, entry), at = self._across(seam), self._draft.at
        if seam.origin.unit != seam.entry.unit:
            pairs = (at(seam.origin, 1), entry), (origin, at(seam.entry, -1))
            yield from ((ours, theirs) for ours, theirs in pairs if ours and theirs)

    def _across(self, seam: Seam) -> _Step:
        cuts = self._draft.cuts
        return cuts[seam.origin.unit.id][seam.origin.index], cuts[seam.entry.unit.id][seam.entry.index]

    def _beside(self, seam: Seam) -> list[list[_Step]]:
        """On each side, the nearest first."""
        sides = (seam.origin, range(-1, -1 - _BESIDE, -1)), (seam.entry, range(_BESIDE))
        at = self._draft.at
        return [
            [(a, b) for tick in ticks if (a := at(point, tick)) and (b := at(point, tick + 1))]
            for point, ticks in sides
        ]
