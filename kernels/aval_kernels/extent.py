"""How much of a plane is not an even ground."""

import numpy as np
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel
from aval_kernels.plane import Rows, Samples, row, rows_of


def busy_box(plane: Samples) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of all that differs from the first sample. If none does, all are 0."""
    box = np.zeros(4, np.intp)
    _busy_box(rows_of(plane), len(plane), box)
    left, top, right, bottom = box.tolist()
    return left, top, right, bottom


@helper
def _differs(samples: Samples, ground: int) -> bool:
    narrow = samples.dtype.type  # or numba would widen each to 64 bits
    marks = narrow(0)
    for x in range(samples.size):
        marks = narrow(marks | (samples[x] ^ ground))
    return bool(marks)


@kernel
def _busy_box(plane: Rows, bottom: int, box: NDArray[np.intp]) -> None:
    """From the edges in, so that what lies inside the box is never read."""
    (samples, step, width), ground, top = plane, plane[0][0], 0
    while top < bottom and not _differs(row(plane, top), ground):
        top += 1
    if top == bottom:
        return
    while not _differs(row(plane, bottom - 1), ground):
        bottom -= 1
    first = last = False
    # This fetches many rows from memory at once, where the next loop would wait for each.
    for y in range(top, bottom):
        first, last = first | (samples[y * step] != ground), last | (samples[y * step + width - 1] != ground)
    left, right = 0 if first else width, width if last else 0
    for y in range(top, bottom):
        line = row(plane, y)
        if _differs(line[:left], ground):
            left = 0
            while line[left] == ground:
                left += 1
        if _differs(line[right:], ground):
            right = width
            while line[right - 1] == ground:
                right -= 1
    box[0], box[1], box[2], box[3] = left, top, right, bottom
