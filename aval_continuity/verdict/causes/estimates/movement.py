"""How far the whole picture moves across a step, beyond what its own motion explains."""

from functools import lru_cache

import cv2
import numpy as np

from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.images import Image
from aval_continuity.features.registration import Movement, register
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes.estimates.sides import EXACT, keeps_backdrop, unlike_twins
from aval_continuity.verdict.steps.context import StepContext

_MOST_ZOOM = Threshold(0.75, "natural logarithm of size", "geometry")


def whole_pixels(pixels: float) -> float:
    """Rounded, unless it is plainly a fraction."""
    return float(round(pixels) if abs(pixels) > 3 or abs(pixels - round(pixels)) < 0.3 else round(pixels, 1))


@lru_cache(1)  # more than one cause asks
def exact_movement(here: StepContext) -> Movement | None:
    """The one that makes the same pictures of the two sides' twins, if any does."""
    pairs = [(_smooth(here, a), _smooth(here, b)) for a, b in unlike_twins(here)]
    if not pairs:
        return None
    movement = _between(here, *unlike_twins(here)[0], zoom=True)
    return (
        movement if all(cv2.norm(movement.apply(a), b) < EXACT * cv2.norm(a, b) for a, b in pairs) else None
    )


def movements(here: StepContext, *, zoom: bool) -> list[Movement]:
    """Each takes the side before the step to the side after: less the motion beside it, and then as it is."""
    across = _between(here, *here.pair, zoom=zoom)
    pairs = [(here.features(tick), here.features(tick + 1)) for tick in (-1, 1)]
    beside = np.mean([_between(here, a, b, zoom=zoom) for a, b in pairs if a and b] or [Movement()], axis=0)
    found = [Movement(*np.subtract(across, beside).tolist()), across]
    return [movement for movement in found if abs(movement.zoom) < _MOST_ZOOM]


def _between(here: StepContext, a: FrameFeatures, b: FrameFeatures, *, zoom: bool) -> Movement:
    x, y = (np.subtract(b.traits.centre, a.traits.centre) * a.grid.height).tolist()
    return register(_smooth(here, a), _smooth(here, b), (x, y), zoom=zoom)


def _smooth(here: StepContext, frame: FrameFeatures) -> Image:
    """A backdrop that stays would hold the estimate back, so it is taken away."""
    image, backdrop = frame.image, here.grid.backdrop
    if backdrop and keeps_backdrop(here):
        image = ((image - backdrop.image) * frame.cover[..., None] / 2 + 0.5).astype(np.float32)
    return np.asarray(cv2.GaussianBlur(image, (3, 3), 0.7), np.float32)
