"""A run of bad frames, what its neighbours say should be there, and how far they can be believed."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features.images import LEVEL, Image
from aval_continuity.features.lazy import lazy
from aval_continuity.mending.draft import Cut
from aval_continuity.mending.guiding import detail, energy, unexplained
from aval_continuity.mending.morph import between
from aval_continuity.mending.painter import Painter
from aval_continuity.mending.pictures import Morphed, Picture
from aval_continuity.mending.pixels import softened
from aval_continuity.mending.views import View, difference
from aval_continuity.results import Region
from aval_continuity.thresholds import Threshold

MOST_GUESSED = 8  # frames in a row
HELPS = Threshold(
    1.42, "times a guess's own error; nearer than that, the frame may be the better", "geometry"
)
_DAMAGED = Threshold(2, "times a guess's error there, for a pixel to count as damaged")
_BLANK = Threshold(0.1, "of the contrast of its neighbours, below which a frame shows nothing", "visible")

Frames = Mapping[int, Picture]


def is_blank(image: Image, beside: Iterable[Image]) -> bool:
    """Whether it is one colour, where those beside it are not."""
    own, *others = (np.ptp(softened(each, 1.5), axis=(0, 1)).max() for each in (image, *beside))
    return bool(own < _BLANK * min(others, default=0))


class _Trial(NamedTuple):
    """A sound frame nearby, which lies `share` of the way across a gap like the hole."""

    before: Image
    truth: Image
    after: Image
    share: float


class Hole:
    """`sound` gives what plays as a frame, unless that is bad. Its measures are near 1 for sound frames."""

    def __init__(
        self, painter: Painter, cut: Cut, run: range, sound: Callable[[int], Picture | None]
    ) -> None:
        before, after = sound(run.start - 1), sound(run.stop)
        assert before and after
        self.painter, self.cut, self.run, self.sound, self.ends = painter, cut, run, sound, (before, after)
        self.own = {n: cut[n] for n in run[:MOST_GUESSED]}
        self.guesses = {n: Morphed(before, after, (n - run.start + 1) / (len(run) + 1)) for n in self.own}
        self.near = tuple(filter(None, map(sound, range(run.start - 3, run.stop + 3))))
        self.view = View(painter, (*self.near, *self.own.values()))
        self._unexplained: dict[Picture, float] = {}

    @lazy
    def sides(self) -> list[Image]:
        return [self.view[end] for end in self.ends]

    @lazy
    def guessed(self) -> dict[int, Image]:
        return {n: between(self.sides[0], self.sides[1], guess.share) for n, guess in self.guesses.items()}

    def distance(self, frames: Frames) -> float:
        """From the guesses, in times a guess's own error. Quick motion hides all but a gross fault."""
        apart = [difference(self.view[picture], self.guessed[n]) for n, picture in frames.items()]
        return float(np.sqrt(np.mean(np.square(apart)))) / (float(np.sqrt(self.errors.mean())) + 0.001)

    def strangeness(self, frames: Frames) -> float:
        """What no pose of the neighbours shows. It is blind to place, but motion hides little from it."""
        for picture in set(frames.values()).difference(self._unexplained):
            self._unexplained[picture] = unexplained(self.view[picture], self.sides)
        own = float(np.mean([self._unexplained[picture] for picture in frames.values()]))
        return (own + LEVEL / 2) / self._usual

    def sharpness(self, frames: Frames) -> float:
        own = np.mean([detail(self.view[picture]) for picture in frames.values()])
        return float(own / np.mean([detail(side) for side in self.sides]))

    @lazy
    def errors(self) -> Image:
        """The square of how wrong a guess is at each pixel, among the sound frames nearby."""
        misses = [between(each.before, each.after, each.share) - each.truth for each in self._trials]
        misses = misses or [(self.sides[0] - self.sides[1]) * np.float32(0.7)]
        return np.asarray(np.mean([energy(softened(miss, 0.7)) for miss in misses], axis=0), np.float32)

    @lazy
    def damage(self) -> tuple[Region, float]:
        """Where the frames are more wrong than their guesses are likely to be, and its share of the view."""
        view, stirs = self.view, energy(self.sides[0] - self.sides[1]) / 4
        misses = [energy(softened(view[own] - self.guessed[n], 0.7)) for n, own in self.own.items()]
        errors = softened(np.maximum(self.errors, stirs), max(stirs.shape) / 40)
        usual = _DAMAGED * np.sqrt(errors + (2 * LEVEL) ** 2)
        # Not by squares, or one limb in a new place would outweigh a wide, faint stain.
        rows, columns = _best_rectangle(np.maximum(np.sqrt(np.mean(misses, axis=0)) - usual, -usual / 2))
        scale = view.size / stirs.shape[::-1]
        left, top = np.floor(view.corner + scale * (columns.start, rows.start)).astype(int).tolist()
        width, height = np.ceil(scale * (len(columns), len(rows))).astype(int).tolist()
        return Region(left, top, width, height), len(rows) * len(columns) / stirs.size

    @lazy
    def is_blank(self) -> bool:
        return is_blank(self.view[self.own[self.run.start]], self.sides)

    @lazy
    def _usual(self) -> float:
        misses = [unexplained(each.truth, (each.before, each.after)) for each in self._trials]
        return float(np.mean(misses or [unexplained(self.sides[0], self.sides[1:])])) + LEVEL / 2

    @lazy
    def _trials(self) -> list[_Trial]:
        """The nearest on each side."""
        view, span, found = self.view, len(self.run) + 1, []
        for start, way in ((self.run.start - 1 - span, -1), (self.run.stop, 1)):
            for at in range(start, start + 6 * way, way):
                a, truth, b = (self.sound(at + n) for n in (0, span // 2, span))
                if a and truth and b:
                    found.append(_Trial(view[a], view[truth], view[b], span // 2 / span))
                    break
        return found


def _best_rectangle(gains: Image) -> tuple[range, range]:
    """The rows and columns with the greatest sum (Kadane's method, for every two rows at once)."""
    sums = cv2.integral(gains)
    best = -np.inf, range(1), range(1)
    for top in range(len(gains)):
        strips = sums[top + 1 :] - sums[top]
        rises = strips - np.minimum.accumulate(strips, axis=1)
        row, end = divmod(int(rises.argmax()), rises.shape[1])
        if rises[row, end] > best[0]:
            best = rises[row, end], range(top, top + row + 1), range(strips[row, : end + 1].argmin(), end)
    return best[1:]
