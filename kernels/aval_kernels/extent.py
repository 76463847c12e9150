"""How much of a plane is not an even ground."""

import numpy as np
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel
from aval_kernels.plane import Rows, Samples, row, rows_of

_ROWS = 16  # that are read between two moves of the box's sides
_RUN = 32  # samples are read in whole runs, since the last few of a row are slow


def busy_box(plane: Samples) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of all that differs from the first sample. If none does, all are 0."""
    box = np.zeros(4, np.intp)
    _busy_box(rows_of(plane), len(plane), np.zeros(plane.shape[1], plane.dtype), box)
    left, top, right, bottom = box.tolist()
    return left, top, right, bottom


@helper
def _differs(samples: Samples, ground: int) -> bool:
    narrow = samples.dtype.type  # or numba would widen each to 64 bits
    marks = narrow(0)
    for x in range(samples.size):
        marks = narrow(marks | (samples[x] ^ ground))
    return bool(marks)


@helper
def _mark(samples: Samples, ground: int, marks: Samples) -> None:
    for x in range(samples.size):
        marks[x] |= samples[x] ^ ground


@kernel
def _busy_box(plane: Rows, bottom: int, marks: Samples, box: NDArray[np.intp]) -> None:
    """From the edges in, so that what lies inside the box is hardly read. `marks` is for each column."""
    width, ground, none, top = marks.size, plane[0][0], marks[0], 0
    while top < bottom and not _differs(row(plane, top), ground):
        top += 1
    if top == bottom:
        return
    while not _differs(row(plane, bottom - 1), ground):
        bottom -= 1
    left, right = width, 0
    for start in range(top, bottom, _ROWS):
        ends = min(-(-left // _RUN) * _RUN, width), max(width + (right - width) // _RUN * _RUN, 0)
        for y in range(start, min(start + _ROWS, bottom)):
            _mark(row(plane, y)[: ends[0]], ground, marks)
            _mark(row(plane, y)[max(ends) :], ground, marks[max(ends) :])
        if _differs(marks[:left], none):
            left = 0
            while not marks[left]:
                left += 1
        if _differs(marks[right:], none):
            right = width
            while not marks[right - 1]:
                right -= 1
    box[0], box[1], box[2], box[3] = left, top, right, bottom
