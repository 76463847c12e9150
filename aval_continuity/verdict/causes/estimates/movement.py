"""How far the whole picture moves across a step, beyond what its own motion explains."""

from functools import lru_cache

import cv2
import numpy as np

from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.images import DARK, LEVEL, LUMA, Image, median
from aval_continuity.features.registration import Movement, leaves, register
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes.estimates.sides import EXACT, keeps_backdrop, unlike_twins
from aval_continuity.verdict.steps.context import StepContext

_MOST_ZOOM = Threshold(0.75, "natural logarithm of size", "geometry")
_SLIGHT = Threshold(0.2, "of a stretch of one side, below which that of the other is motion", "geometry")
_SAMPLED, _LEAST_CELLS = 3, 20  # one cell in so many; and how many of those must be lit


def whole_pixels(pixels: float) -> float:
    """Rounded, unless it is plainly a fraction."""
    return float(round(pixels) if abs(pixels) > 3 or abs(pixels - round(pixels)) < 0.3 else round(pixels, 1))


@lru_cache(1)  # more than one cause asks
def exact_movement(here: StepContext) -> Movement | None:
    """The one that makes the same pictures of the two sides' twins, if any does."""
    pairs = [_comparable(here, a, b) for a, b in unlike_twins(here)]
    if not pairs:
        return None
    movement = movement_between(here, *unlike_twins(here)[0], zoom=True)

    def is_exact(a: Image, b: Image) -> bool:
        """A stretch has been weighed already, and moves little but the rim, where it crops."""
        if movement.stretch and leaves(movement, Movement(), a, b) < EXACT:
            return True
        return cv2.norm(movement.apply(a), b) < EXACT * cv2.norm(a, b)

    return movement if all(is_exact(a, b) for a, b in pairs) else None


def light_once_moved(here: StepContext, a: FrameFeatures, b: FrameFeatures) -> Image | None:
    """What takes each channel of one to the other, if that and a movement make one picture of them."""
    movement = movement_between(here, a, b, zoom=True)
    first, second = _comparable(here, a, b, movement[:2])
    light = _light_between(a, b, movement[:2], subject_only=keeps_backdrop(here))
    apart = np.hypot(cv2.norm(first, second), cv2.norm(a.image * (light - 1)) / 2)
    return light if cv2.norm(movement.apply(first), second) < EXACT * apart else None


def movements(here: StepContext, *, zoom: bool) -> list[Movement]:
    """Each takes the side before the step to the side after: less the motion beside it, and then as it is.

    Motion hides a stretch, so one that twins show comes first.
    """
    across = movement_between(here, *here.pair, zoom=zoom)
    pairs = [(here.features(tick), here.features(tick + 1)) for tick in (-1, 1)]
    beside = np.mean(
        [movement_between(here, a, b, zoom=zoom) for a, b in pairs if a and b] or [Movement()], axis=0
    )
    of_twins = (movement_between(here, a, b, zoom=True) for a, b in here.twins(1) if zoom)
    found = [movement for movement in of_twins if movement.stretch]
    found += [Movement(*np.subtract(across, beside).tolist()), across]
    return [movement for movement in found if movement.growth < _MOST_ZOOM]


def movement_between(here: StepContext, a: FrameFeatures, b: FrameFeatures, *, zoom: bool) -> Movement:
    if a.grid.has_outline:
        x, y = (np.subtract(b.traits.centre, a.traits.centre) * a.grid.height).tolist()
    elif min(a.image.shape[:2]) == 1:  # which OpenCV refuses
        x = y = 0
    else:
        (x, y), _ = cv2.phaseCorrelate(*(_windowed(frame.image) for frame in (a, b)))
    return _one_sided(register(*_comparable(here, a, b, (x, y)), (x, y), zoom=zoom))


def _one_sided(movement: Movement) -> Movement:
    """A wrong export changes one side. A slight change in the other is the subject's, and is in both."""
    if abs(abs(movement.zoom) - abs(movement.stretch)) >= _SLIGHT * movement.growth:
        return movement
    return movement._replace(zoom=float(np.copysign(movement.stretch, movement.zoom)))


def _windowed(image: Image) -> Image:
    """Its luma, fading towards the edges, which would otherwise match each other best."""
    luma = image[..., :3] @ LUMA
    return np.asarray((luma - luma.mean()) * np.outer(*map(np.hanning, luma.shape)), np.float32)


def _comparable(
    here: StepContext, a: FrameFeatures, b: FrameFeatures, shift: tuple[float, float] = (0, 0)
) -> tuple[Image, Image]:
    """Softened, and in the same light. A backdrop that stays would hold the estimate back, so it goes."""
    backdrop = here.grid.backdrop if keeps_backdrop(here) else None
    images = [a.image * _light_between(a, b, shift, subject_only=backdrop is not None), b.image]
    if backdrop:
        images = [
            (image - backdrop.image) * frame.cover[..., None] / 2 + 0.5
            for image, frame in zip(images, (a, b), strict=True)
        ]
    first, second = (np.asarray(cv2.GaussianBlur(image, (3, 3), 0.7), np.float32) for image in images)
    return first, second


def _light_between(
    a: FrameFeatures, b: FrameFeatures, shift: tuple[float, float], *, subject_only: bool
) -> Image:
    """By channel. Once roughly in place most cells agree, so their median ratio is that of the light."""
    back = np.rint(shift).astype(int)[::-1].tolist()
    ours, theirs = np.roll(a.image, back, (0, 1)), b.image
    covers = (np.roll(a.cover, back, (0, 1)), b.cover) if subject_only else (ours[..., 3], theirs[..., 3])
    ours, theirs = (image[np.minimum(*covers) > 0.9][::_SAMPLED] for image in (ours, theirs))
    lit = np.minimum(ours, theirs)[:, :3].max(axis=1) > DARK
    if lit.sum() < _LEAST_CELLS:
        return np.ones(4, np.float32)
    return median((theirs[lit] + LEVEL) / (ours[lit] + LEVEL))
