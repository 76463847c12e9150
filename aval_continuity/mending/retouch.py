"""Carry a correction out on one frame, of any size and depth."""

from collections.abc import Sequence

import cv2
import numpy as np

from aval_continuity.features.images import LEVEL, Values
from aval_continuity.media.convert import Original
from aval_continuity.mending.correction import MATRIX_TERMS, Correction, curve_terms
from aval_continuity.mending.pixels import (
    as_fractions,
    as_levels,
    fills_canvas,
    from_premultiplied,
    is_opaque,
    premultiplied,
    top_of,
)

_VISIBLE = 0.04  # from 0 to 1: what is fainter may leave the canvas unremarked


def graded(pixels: Original, correction: Correction) -> Original:
    if not any(correction.tone):
        return pixels
    top, matrix = top_of(pixels), np.eye(4, 5)
    matrix[:3, [0, 1, 2, 4]] += np.reshape(correction.tone[:MATRIX_TERMS], (3, 4)) * [1, 1, 1, top]
    if not any(correction.tone[MATRIX_TERMS:]):
        result = cv2.transform(pixels, matrix)
    else:
        greys, bend = np.linspace((0, 0, 0), 1, top + 1), np.zeros((top + 1, 4), np.float32)
        bend[:, :3] = curve_terms(greys) @ correction.tone[MATRIX_TERMS:] * top
        bent = cv2.LUT(pixels, bend[None]) if top == 255 else bend[pixels, np.arange(4)]
        result = as_levels((cv2.transform(pixels.astype(np.float32), matrix) + bent) / top, pixels.dtype)
    return result if is_opaque(pixels) else np.where(pixels[..., 3:] > 0, result, pixels)


def unpremultiplied(pixels: Original, matte: Sequence[int]) -> Original:
    image = as_fractions(pixels)
    image[..., :3] -= (1 - image[..., 3:]) * np.multiply(matte, LEVEL, dtype=np.float32)
    return from_premultiplied(image, pixels.dtype)


def levelled(pixels: Original, gains: Sequence[float], lifts: Sequence[float]) -> Original:
    matrix = np.column_stack([np.diag(gains), np.multiply(lifts, float(top_of(pixels)))])
    return np.where(pixels[..., 3:] > 0, cv2.transform(pixels, matrix), pixels)


def matrix_of(correction: Correction, scale: float) -> Values:
    """For OpenCV, in a picture that has `scale` pixels to one of the canvas."""
    return in_pixels(np.column_stack([np.diag(correction.factors), correction.move[1:3]]), scale)


def in_pixels(matrix: Values, scale: float) -> Values:
    """The canvas counts from its corner, and OpenCV from the middle of the first pixel."""
    linear = matrix[:, :2]
    return np.column_stack([linear, matrix[:, 2] * scale + (linear.sum(axis=1) - 1) / 2])


def moved(pixels: Original, matrix: Values, *, repeats: bool = False) -> Original:
    """Whole pixels are copied, and not resampled. A whole scene always `repeats` its edge."""
    repeats = repeats or fills_canvas(pixels)
    if np.allclose(matrix, matrix.round(), atol=1e-6) and (np.abs(matrix.diagonal()) == 1).all():
        return _warped(pixels, matrix.round(), cv2.INTER_NEAREST, repeats)
    if is_opaque(pixels):
        return _warped(pixels, matrix, cv2.INTER_CUBIC, repeats)
    return from_premultiplied(_warped(premultiplied(pixels), matrix, cv2.INTER_CUBIC, repeats), pixels.dtype)


def moved_over(pixels: Original, matrix: Values, plate: Original) -> Original:
    """All that the move leaves bare is taken from `plate`."""
    is_covered = _warped(np.ones(pixels.shape[:2], np.uint8), matrix, cv2.INTER_NEAREST, False)
    return np.where(is_covered[..., None], moved(pixels, matrix), plate)


def _warped(image: Original, matrix: Values, method: int, repeats: bool) -> Original:
    border = cv2.BORDER_REPLICATE if repeats else cv2.BORDER_CONSTANT
    return cv2.warpAffine(image, matrix, image.shape[1::-1], None, method, border)


def overhang(pixels: Original, matrix: Values) -> float:
    """How far, in pixels, a move takes off the canvas what differs from its corner."""
    image = premultiplied(pixels)
    shown = np.abs(image - image[0, 0]).max(axis=2) > _VISIBLE
    x, y, width, height = cv2.boundingRect(shown.view(np.uint8))
    low, high = (matrix @ [*corner, 1] for corner in ((x, y), (x + width - 1, y + height - 1)))
    return float(max(0, *-low, *(high + 1 - shown.shape[::-1]))) if width else 0.0
