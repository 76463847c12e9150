"""How far the whole picture moves across a step, beyond what its own motion explains."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features.images import Image
from aval_continuity.features.look import Look
from aval_continuity.features.registration import Movement, register
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.site import Site

_EXPLAINS = Threshold(0.92, "of the step's difference, that a movement may leave")
_PLAINLY = Threshold(0.72, "of the step's difference, that a movement may leave and be beyond doubt")
_EXACT = Threshold(
    0.45, "of the difference between two pictures that should be one, that a movement may leave"
)
_KEEPS_DETAIL = Threshold(1.6, "times the contrast of the picture that a moved one should match")
_MOST_ZOOM = Threshold(0.75, "natural logarithm of size", "geometry")
_NEIGHBOURS = (-3, -2, -1, 1, 2, 3)  # steps that say how the picture ordinarily moves


class Jolt(NamedTuple):
    """`movement` takes the side before the step to the side after.

    `usual` is the most that its parts vary by.
    """

    movement: Movement
    usual: Movement
    plain: bool  # it explains much of the step's difference
    before: Movement = Movement()  # in the step before
    after: Movement = Movement()


def whole_pixels(pixels: float) -> float:
    """Rounded, unless it is plainly a fraction."""
    return float(round(pixels) if abs(pixels) > 3 or abs(pixels - round(pixels)) < 0.3 else round(pixels, 1))


@lru_cache(1)  # more than one cause asks
def jolts(site: Site) -> list[Jolt]:
    return list(_jolts(site))


def _jolts(site: Site) -> Iterator[Jolt]:
    before, after = site.pair
    backdrop = site.grid.backdrop if site.keeps_backdrop else None

    def smooth(look: Look) -> Image:
        """A backdrop that stays would hold the estimate back, so it is taken away."""
        image = (
            look.image
            if backdrop is None
            else (look.image - backdrop.image) * look.cover[..., None] / 2 + 0.5
        )
        return np.asarray(cv2.GaussianBlur(image, (3, 3), 0.7), np.float32)

    def between(a: Look, b: Look) -> Movement:
        x, y = ((b.centre - a.centre) * a.grid.height).tolist()
        return register(smooth(a), smooth(b), (x, y))

    def left(a: Look, b: Look, movement: Movement) -> float:
        first, second = smooth(a), smooth(b)
        moved = movement.apply(first)
        detail = [float(np.linalg.norm(cv2.meanStdDev(image)[1])) + 1e-6 for image in (moved, second)]
        if max(detail) > _KEEPS_DETAIL * min(detail) or abs(movement.zoom) > _MOST_ZOOM:
            return np.inf  # to push a subject off the canvas also lowers a difference
        return cv2.norm(moved, second) / max(cv2.norm(first, second), 1e-9)

    if site.twins:
        movement = between(*site.twins[0])
        if all(left(a, b, movement) < _EXACT for a, b in site.twins):
            yield Jolt(movement, Movement(), plain=True)
            return
    if not site.is_suspect:
        return
    across = between(before, after)
    if (remaining := left(before, after, across)) > (_EXPLAINS if site.is_broken else _PLAINLY):
        return
    pairs = {tick: (site.look(tick), site.look(tick + 1)) for tick in _NEIGHBOURS}
    steps = {tick: between(a, b) for tick, (a, b) in pairs.items() if a and b and tick % site.window.size}
    beside = [steps[tick] for tick in (-1, 1) if tick in steps] or [Movement()]
    usual = np.abs(list(steps.values()) or [Movement()]).max(axis=0)
    yield Jolt(
        Movement(*np.subtract(across, np.mean(beside, axis=0)).tolist()),
        Movement(*usual.tolist()),
        remaining < _PLAINLY,
        beside[0],
        beside[-1],
    )
