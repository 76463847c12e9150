"""Shift, scale or regrade one full-size frame."""

from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity import remedies
from aval_continuity.features import tone
from aval_continuity.features.backdrop import Backdrop
from aval_continuity.features.images import Image, solid
from aval_continuity.media.convert import Original
from aval_continuity.mending.light import as_fractions, as_levels, from_light, to_light

_VISIBLE = 0.04  # of alpha, or of a matte: what is fainter may leave the canvas unremarked


class Retouched(NamedTuple):
    """`cropped` is how far, in pixels, something visible has gone off the canvas."""

    pixels: Original
    cropped: float = 0


def retouched(
    pixels: Original, remedy: remedies.Retouch, share: float, canvas_width: int, backdrop: Backdrop | None
) -> Retouched:
    """With a `backdrop`, only what is in front of it changes."""
    size = pixels.shape[1] / canvas_width
    match remedy:
        case remedies.Shift() | remedies.Scale():
            factor, x, y = remedy.movement(share)
            centred = (factor - 1) / 2
            return moved(pixels, (x * size + centred, y * size + centred), factor, backdrop)
        case remedies.Grade():
            return Retouched(graded(pixels, tone.Grade(*remedy.terms), share, backdrop))
    image = as_fractions(pixels)
    image[..., :3] /= np.maximum(image[..., 3:], 1e-4)
    return Retouched(as_levels(image, pixels.dtype))


def graded(
    pixels: Original, grade: tone.Grade, share: float = 1, backdrop: Backdrop | None = None
) -> Original:
    image = as_fractions(pixels)
    cover = solid(backdrop.matte(image)) if backdrop else image[..., 3] > 0
    image[..., :3] += (grade.of_colours(image[..., :3], share) - image[..., :3]) * cover[..., None]
    return as_levels(image, pixels.dtype)


def moved(
    pixels: Original, shift: tuple[float, float], factor: float = 1, backdrop: Backdrop | None = None
) -> Retouched:
    """Scaled about the first pixel's centre, and then shifted. Whole pixels are copied, and not resampled."""
    matrix = np.array([[factor, 0, shift[0]], [0, factor, shift[1]]], np.float64)
    is_whole = factor == 1 and np.allclose(shift, np.round(shift), atol=0.02)
    is_opaque = pixels[..., 3].min() == np.iinfo(pixels.dtype).max

    def warped(image: Original) -> Original:
        method = cv2.INTER_NEAREST if is_whole else cv2.INTER_LANCZOS4
        border = cv2.BORDER_REPLICATE if is_opaque else cv2.BORDER_CONSTANT
        return cv2.warpAffine(
            image, matrix.round() if is_whole else matrix, image.shape[1::-1], None, method, border
        )

    result = warped(pixels) if is_whole else from_light(warped(to_light(pixels)), pixels.dtype)
    cover = backdrop.matte(as_fractions(pixels)) if backdrop else as_fractions(pixels[..., 3])
    if backdrop:
        # The backdrop goes back to its place, wherever the subject is not and was not.
        now = warped(solid(cover)).clip(0, 1)[..., None]
        was = cv2.dilate((cover > _VISIBLE).view(np.uint8), np.ones((5, 5), np.uint8))[..., None]
        image = as_fractions(result) + (backdrop.image - warped(backdrop.image)) * (1 - now)
        result = np.where(was | warped(was)[..., None], as_levels(image, pixels.dtype), pixels)
    return Retouched(result, _overhang(cover, factor, shift))


def _overhang(cover: Image, factor: float, shift: tuple[float, float]) -> float:
    x, y, width, height = cv2.boundingRect((cover > _VISIBLE).view(np.uint8))
    low, high = (np.multiply(corner, factor) + shift for corner in ((x, y), (x + width - 1, y + height - 1)))
    return float(max(0, *-low, *(high + 1 - cover.shape[::-1]))) if width else 0.0
