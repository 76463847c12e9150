"""The change between two pictures, summed up over small cells."""

import numpy as np
from numpy import int16 as i16
from numpy import int32 as i32
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel

Picture = NDArray[np.uint8]
Cells = NDArray[np.float32]

_CELL = 4  # pixels a side


def change_by_cell(before: Picture, after: Picture) -> tuple[Cells, Cells]:
    """The mean of `after - before`, and its mean square, for each channel of each cell of 4 by 4 pixels."""
    height, width, channels = before.shape
    if after.shape != before.shape or channels != 4 or height % _CELL or width % _CELL:
        raise ValueError("both pictures must be RGBA of one size, in whole cells")
    means, squares = np.empty((2, height // _CELL, width), np.float32)
    a, b = (np.ascontiguousarray(picture).reshape(height, -1) for picture in (before, after))
    _sums(a, b, np.empty((2, 4 * width), np.int32), means, squares)
    return means.reshape(len(means), -1, 4), squares.reshape(len(means), -1, 4)


@helper
def _less(a: np.uint8, b: np.uint8) -> np.int16:
    """Each step is cut short, or numba would widen it to 64 bits, and few would fit a vector."""
    return i16(np.uint16(a) - np.uint16(b))


@helper
def _across(columns: NDArray[np.int32], means: Cells) -> None:
    for cell in range(columns.size // 16):
        for channel in range(4):
            at = 16 * cell + channel
            total = i32(columns[at] + columns[at + 4] + columns[at + 8] + columns[at + 12])
            means[4 * cell + channel] = np.float32(total) * np.float32(1 / _CELL**2)


@kernel
def _sums(before: Picture, after: Picture, scratch: NDArray[np.int32], means: Cells, squares: Cells) -> None:
    size = before.shape[1]
    plain, squared = scratch[0], scratch[1]
    for row in range(len(means)):
        y = _CELL * row
        a0, a1, a2, a3 = before[y], before[y + 1], before[y + 2], before[y + 3]
        b0, b1, b2, b3 = after[y], after[y + 1], after[y + 2], after[y + 3]
        for x in range(size):
            p, q = _less(b0[x], a0[x]), _less(b1[x], a1[x])
            r, s = _less(b2[x], a2[x]), _less(b3[x], a3[x])
            plain[x] = i16(i16(p + q) + i16(r + s))
            squared[x] = i32(i32(p * p) + i32(q * q)) + i32(i32(r * r) + i32(s * s))
        _across(plain, means[row])
        _across(squared, squares[row])
