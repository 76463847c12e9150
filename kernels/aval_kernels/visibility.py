"""What can be seen of a frame, in a form that does not depend on how it was stored."""

import numpy as np
from numpy.typing import NDArray

from aval_kernels.compiling import kernel
from aval_kernels.patch import Patch, PatchLike, check_patch

_LEAST_VISIBLE = 1 << 24  # a pixel below this has alpha 0


def visible_part(patch: PatchLike) -> Patch:
    """Zero the colour under alpha 0, and trim to the pixels that differ from the fill.

    Copies only if it must.
    """
    check_patch(patch)
    fill = patch.fill if patch.fill >= _LEAST_VISIBLE else 0
    bounds = np.empty(5, np.intp)
    _bounds(patch.pixels, fill, np.zeros(patch.pixels.shape[1], np.uint32), bounds)
    left, top, right, bottom, hides = bounds.tolist()
    pixels = np.array(patch.pixels[top:bottom, left:right], order="C", copy=bool(hides) or None)
    if hides:
        _clear(pixels.ravel())
    return Patch(pixels, patch.x + left, patch.y + top, fill) if pixels.size else Patch(pixels, 0, 0, fill)


@kernel
def _bounds(
    pixels: NDArray[np.uint32], ground: int, columns: NDArray[np.uint32], bounds: NDArray[np.intp]
) -> None:
    """Left, top, right and bottom; and whether any colour lies under alpha 0."""
    height, width = pixels.shape
    fill, hidden = np.uint32(ground), np.uint32(0)
    left, top, right, bottom = width, height, 0, 0
    for y in range(height):
        row, marks = pixels[y], np.uint32(0)
        for x in range(width):
            seen = np.uint32(row[x] if row[x] >= _LEAST_VISIBLE else np.uint32(0))
            columns[x] |= seen ^ fill
            marks, hidden = np.uint32(marks | (seen ^ fill)), np.uint32(hidden | (seen ^ row[x]))
        if marks:
            top, bottom = min(top, y), y + 1
    for x in range(width):
        if columns[x]:
            left, right = min(left, x), x + 1
    bounds[0], bounds[1], bounds[2], bounds[3], bounds[4] = left, top, right, bottom, hidden != 0


@kernel
def _clear(pixels: NDArray[np.uint32]) -> None:
    for x in range(pixels.size):
        pixels[x] = pixels[x] if pixels[x] >= _LEAST_VISIBLE else np.uint32(0)
