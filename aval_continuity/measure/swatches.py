"""A frame's swatches, from whichever form the decoder gives it in."""

from typing import Any

import cv2
from numpy.typing import NDArray

import aval_kernels
from aval_continuity.features.swatches import Swatches, corners_on
from aval_continuity.media import Frame
from aval_continuity.media.planes import Planes


def swatches_of(picture: Planes | Frame, canvas: tuple[int, int]) -> Swatches:
    if isinstance(picture, Frame):
        return Swatches(canvas, aval_kernels.patch_swatches(picture, corners_on(canvas)))
    luma, span = _near(picture.colour[0], canvas), round(1 / picture.to_srgb.item(0))
    alpha = None if picture.alpha is None else (_near(picture.alpha, canvas), *picture.alpha_levels)
    size = luma.shape[1], luma.shape[0]
    return Swatches(size, aval_kernels.plane_swatches(luma, corners_on(size), span=span, alpha=alpha))


def _near(plane: NDArray[Any], canvas: tuple[int, int]) -> NDArray[Any]:
    """Without the detail that is far too fine for the canvas. To fit it exactly would cost too much."""
    while plane.shape[1] >= 2 * canvas[0] and plane.shape[0] >= 2 * canvas[1]:
        plane = cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return plane
