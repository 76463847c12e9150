"""The shift, zoom and stretch that take one image to another."""

from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features.images import Image, Values, warped
from aval_continuity.thresholds import Threshold

_LEAST_SIDE = 12  # cells, of the coarsest level
_ITERATIONS = 8
_UNKNOWN = 1e6  # the residual where nothing is known, which is so large that it has no weight
_BLUR = 2  # cells, over which an edge is spread
_OUTLIER = 0.06  # a residual this large counts half: it is a limb, not the whole picture
_STRETCHED = Threshold(0.8, "of the difference that an even zoom leaves, for a stretch to be believed")
_LEAST_STRETCH = Threshold(0.003, "natural logarithm of size", "visible")


class Movement(NamedTuple):
    """Scale about the image's centre, and then move by `x`, `y` cells.

    The logarithm of the scale is `zoom`, plus `stretch` across and less it down.
    """

    x: float = 0
    y: float = 0
    zoom: float = 0
    stretch: float = 0

    @property
    def factors(self) -> Values:
        return np.exp([self.zoom + self.stretch, self.zoom - self.stretch])

    @property
    def growth(self) -> float:
        """The logarithm of the greater change of size, whichever way."""
        return abs(self.zoom) + abs(self.stretch)

    def is_a_zoom(self, height: float) -> bool:
        """Whether the ends of a subject of this height move by more than a slight share of the shift."""
        return bool(self.growth * height / 2 > 0.15 * np.hypot(self.x, self.y))

    def resized(self, ratio: float) -> "Movement":
        """The same, for a picture with so many times the cells each way."""
        return self._replace(x=self.x * ratio, y=self.y * ratio)

    def then(self, other: "Movement") -> "Movement":
        x, y = (other.factors * self[:2] + other[:2]).tolist()
        return Movement(x, y, self.zoom + other.zoom, self.stretch + other.stretch)

    def apply(self, image: Image, method: int = cv2.INTER_LANCZOS4) -> Image:
        centre = image.shape[1] / 2, image.shape[0] / 2
        return warped(image, (self.x, self.y), self.factors, centre, method)


def register(a: Image, b: Image, start: tuple[float, float] = (0, 0), *, zoom: bool = True) -> Movement:
    """The movement of `a` that best matches `b`, looked for from no movement and from the shift `start`.

    Gauss-Newton on the squared difference, coarse to fine (Lucas and Kanade, 1981), with Cauchy weights.
    Most changes of pose stretch a subject a little, so it has a stretch only if that explains far more.
    """
    pairs = [(a, b)]
    while min(pairs[-1][0].shape[:2]) >= 2 * _LEAST_SIDE:
        pairs.append((_halved(pairs[-1][0]), _halved(pairs[-1][1])))
    levels = [_Level(*pair, pair[0].shape[1] / a.shape[1]) for pair in reversed(pairs)]

    def refined(movement: Movement, numbers: int) -> Movement:
        return reduce(lambda so_far, level: level.refined(so_far, numbers), levels, movement)

    starts, left = {(0.0, 0.0), start if np.hypot(*start) > 2 else (0.0, 0.0)}, levels[-1].left
    even = min((refined(Movement(x, y), 2 + zoom) for x, y in starts), key=left)
    # One step tells whether there is a stretch to look for.
    if not zoom or abs(levels[-1].refined(even, 4, 1).stretch) < _LEAST_STRETCH / 2:
        return even
    stretched = refined(even, 4)
    is_better = abs(stretched.stretch) > _LEAST_STRETCH and leaves(stretched, even, a, b) < _STRETCHED
    return stretched if is_better else even


def leaves(movement: Movement, other: Movement, a: Image, b: Image) -> float:
    """How far one movement of `a` is from `b`, over how far the other is; without the rim or finest noise."""
    box = _covered(b, movement, other, rim=_BLUR)
    misses = ((each.apply(a, cv2.INTER_LINEAR) - b)[box] for each in (movement, other))
    ours, theirs = (cv2.norm(cv2.blur(miss, (3, 3)), cv2.NORM_L1) for miss in misses)
    return ours / theirs if theirs else 1


def _covered(image: Image, *movements: Movement, rim: int = 0) -> tuple[slice, slice]:
    """The rows and columns that none leaves bare. What belongs there is unknown, and may be a border."""

    def along(axis: int, side: int) -> slice:
        ends = [((1 - float(each.factors[axis])) * side / 2, each[axis]) for each in movements]
        bare = (max(0, *(shrunk + way * shift for shrunk, shift in ends)) for way in (1, -1))
        first, last = (min(max(round(cells + min(cells, _BLUR)), rim), side // 3) for cells in bare)
        return slice(first, side - last)

    return along(1, image.shape[0]), along(0, image.shape[1])


def _halved(image: Image) -> Image:
    return np.asarray(
        cv2.resize(cv2.blur(image, (3, 3)), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.float32
    )


class _Level:
    """Two pictures, with `ratio` times the cells each way of those that movements are for."""

    def __init__(self, a: Image, b: Image, ratio: float) -> None:
        self._a, self._b, self._ratio, (rows, columns) = a, b, ratio, a.shape[:2]
        across, down = (cv2.Sobel(b, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
        x, y = ((np.arange(side, dtype=np.float32) + 0.5 - side / 2) / rows for side in (columns, rows))
        wider, taller = across * x[None, :, None], down * y[:, None, None]
        slopes = np.stack([across, down, wider + taller, wider - taller]).reshape(4, -1)
        self._busy = np.flatnonzero(np.abs(slopes[0]) + np.abs(slopes[1]) > 0.002)
        self._slopes, self._units = slopes[:, self._busy], np.array([ratio, ratio, rows, rows])

    def _moved(self, movement: Movement) -> Image:
        return movement.resized(self._ratio).apply(self._a, cv2.INTER_LINEAR)

    def left(self, movement: Movement) -> float:
        return cv2.norm(self._moved(movement), self._b, cv2.NORM_L1)

    def refined(self, movement: Movement, numbers: int, iterations: int = _ITERATIONS) -> Movement:
        """Only its first so many `numbers` change."""
        slopes = self._slopes[:numbers]
        for _ in range(iterations):
            box, misses = _covered(self._b, movement.resized(self._ratio)), np.full_like(self._b, _UNKNOWN)
            misses[box] = (self._moved(movement) - self._b)[box]
            residual = misses.ravel()[self._busy]
            weighted = slopes / (1 + np.square(residual / _OUTLIER))
            step = np.zeros(len(movement))
            step[:numbers] = np.linalg.solve(
                weighted @ slopes.T + 1e-4 * np.eye(numbers), weighted @ residual
            )
            movement = Movement(*(movement + step.clip(-2, 2) / self._units).tolist())
            if np.abs(step).max() < 0.02:
                break
        return movement
