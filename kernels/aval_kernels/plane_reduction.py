"""Shrink an opaque picture straight from its 8-bit YUV 4:2:0 planes."""

import numpy as np
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel
from aval_kernels.plane import Rows, Samples, row, rows_of

_FULL = 65535  # the value of 1.0 in a reduced frame
_NARROW = 16  # samples a side, of the largest cell whose sum fits in 16 bits, of which a vector holds more


def reduce_planes(
    luma: Samples, blue: Samples, red: Samples, *, cell: int, to_srgb: NDArray[np.float32]
) -> NDArray[np.uint16]:
    """(rows, columns, 4): each whole cell's mean colour.

    `to_srgb` takes Y, U, V and 1 to sRGB from 0 to 1.
    """
    if luma.shape != (2 * blue.shape[0], 2 * blue.shape[1]) or blue.shape != red.shape:
        raise ValueError("each chroma plane must be half as wide and half as high as the luma plane")
    if cell < 2 or cell % 2 or to_srgb.shape != (3, 4) or {p.itemsize for p in (luma, blue, red)} != {1}:
        raise ValueError("a cell must be an even number of 8-bit samples a side, and the matrix 3 by 4")
    rows, columns = luma.shape[0] // cell, luma.shape[1] // cell
    cells, wide = np.empty((rows, 4 * columns), np.uint16), "u2" if cell <= _NARROW else "u4"
    samples = np.array([cell**2, cell**2 // 4, cell**2 // 4, 1])
    matrix = (to_srgb.astype(np.float64) * _FULL / samples).astype(np.float32)  # for sums, to whole numbers
    scratch, sums = np.empty(2 * columns * cell, wide), np.empty((3, columns), wide)
    _reduce((rows_of(luma), rows_of(blue), rows_of(red)), cell, matrix, scratch, sums, cells)
    return cells.reshape(rows, columns, 4)


@helper
def _add_up(plane: Rows, top: int, cell: int, scratch: Samples, sums: Samples) -> None:
    """One row of cells: down, and then across in runs that double, since both of those vectorise."""
    width, run = sums.size * cell, 1
    columns, free = scratch[:width], scratch[width:]
    first = row(plane, top)
    for x in range(width):
        columns[x] = first[x] * (cell % 2)
    for y in range(top + cell % 2, top + cell, 2):
        upper, lower = row(plane, y), row(plane, y + 1)
        for x in range(width):
            columns[x] += np.uint16(upper[x] + lower[x])
    while cell % (2 * run) == 0:
        ahead = columns[run:width]
        for x in range(ahead.size):
            free[x] = columns[x] + ahead[x]
        columns, free, run = free, columns, 2 * run
    for x in range(sums.size):
        sums[x] = columns[np.uintp(x * cell)]
    for part in range(1, cell // run):
        for x in range(sums.size):
            sums[x] += columns[np.uintp(x * cell + part * run)]


@helper
def _level(weights: NDArray[np.float32], y: np.float32, u: np.float32, v: np.float32) -> np.float32:
    value = y * weights[0] + u * weights[1] + v * weights[2]
    return np.float32(min(max(value + weights[3], np.float32(0)), np.float32(_FULL)) + np.float32(0.5))


@kernel
def _reduce(
    planes: tuple[Rows, Rows, Rows],
    cell: int,
    matrix: NDArray[np.float32],
    scratch: Samples,
    sums: Samples,
    cells: NDArray[np.uint16],
) -> None:
    ys, us, vs, red, green, blue = sums[0], sums[1], sums[2], matrix[0], matrix[1], matrix[2]
    luma, blues, reds = planes
    for at in range(len(cells)):
        for plane in range(3):
            side, samples = (cell, luma) if plane == 0 else (cell // 2, blues if plane == 1 else reds)
            _add_up(samples, at * side, side, scratch, sums[plane])
        out = cells[at]
        for x in range(ys.size):
            y, u, v = np.float32(ys[x]), np.float32(us[x]), np.float32(vs[x])
            levels = _level(red, y, u, v), _level(green, y, u, v), _level(blue, y, u, v)
            out[4 * x], out[4 * x + 1], out[4 * x + 2], out[4 * x + 3] = (
                levels[0],
                levels[1],
                levels[2],
                _FULL,
            )
