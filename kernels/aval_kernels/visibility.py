"""What can be seen of a frame, in a form that does not depend on how it was stored."""

import numba
import numpy as np
from numpy.typing import NDArray

from aval_kernels.compiling import PIXELS, kernel
from aval_kernels.patch import Patch, PatchLike, check_patch

_LEAST_VISIBLE = 1 << 24  # a pixel below this has alpha 0


def visible_part(patch: PatchLike) -> Patch:
    """Zero the colour under alpha 0, and trim to the pixels that differ from the fill."""
    check_patch(patch)
    fill = patch.fill if patch.fill >= _LEAST_VISIBLE else 0
    pixels, left, top = _trim(patch.pixels, fill)
    return Patch(pixels, patch.x + left, patch.y + top, fill) if pixels.size else Patch(pixels, 0, 0, fill)


@kernel(PIXELS, numba.uint32)
def _trim(pixels: NDArray[np.uint32], fill: int) -> tuple[NDArray[np.uint32], int, int]:
    height, width = pixels.shape
    columns = np.zeros(width, np.uint32)
    top, bottom = height, 0
    for y in range(height):
        row = pixels[y]
        marks = np.uint32(0)
        for x in range(width):
            mark = np.uint32((row[x] if row[x] >= _LEAST_VISIBLE else np.uint32(0)) ^ fill)
            columns[x] |= mark
            marks = np.uint32(marks | mark)
        if marks:
            top, bottom = min(top, y), y + 1
    left, right = width, 0
    for x in range(width):
        if columns[x]:
            left, right = min(left, x), x + 1
    trimmed = np.empty((max(bottom - top, 0), max(right - left, 0)), np.uint32)
    for y in range(top, bottom):
        row, target = pixels[y, left:right], trimmed[y - top]
        for x in range(row.size):
            target[x] = row[x] if row[x] >= _LEAST_VISIBLE else np.uint32(0)
    return trimmed, left, top
