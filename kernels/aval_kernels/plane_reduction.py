"""Shrink an opaque picture straight from its 8-bit YUV 4:2:0 planes."""

import numba
import numpy as np
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel
from aval_kernels.plane import PLANE, Bytes, check_420

Sums = NDArray[np.uint32]

_FULL = 65535  # the value of 1.0 in a reduced frame


def busy_box(plane: Bytes) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of all that differs from the first sample. If none does, all are 0."""
    if not plane.size:
        raise ValueError("a plane must have samples")
    return _busy_box(plane)


def reduce_planes(
    luma: Bytes, blue: Bytes, red: Bytes, *, cell: int, to_srgb: NDArray[np.float32]
) -> NDArray[np.uint16]:
    """(rows, columns, 4): each whole cell's mean colour.

    `to_srgb` takes Y, U, V and 1 to sRGB from 0 to 1.
    """
    check_420(luma, blue, red)
    if cell < 2 or cell % 2 or to_srgb.shape != (3, 4):
        raise ValueError("a cell must be an even number of samples a side, and the matrix 3 by 4")
    cells = np.empty((luma.shape[0] // cell, luma.shape[1] // cell, 4), np.uint16)
    _reduce(luma, blue, red, cell, to_srgb, cells)
    return cells


@helper
def _differs(samples: Bytes, ground: np.uint8) -> bool:
    marks = np.uint8(0)
    for x in range(samples.size):
        marks = np.uint8(marks | (samples[x] ^ ground))
    return bool(marks)


@kernel(PLANE)
def _busy_box(plane: Bytes) -> tuple[int, int, int, int]:
    """From the edges in, so that what lies inside the box is never read."""
    (bottom, width), ground, top = plane.shape, plane[0, 0], 0
    while top < bottom and not _differs(np.ascontiguousarray(plane[top]), ground):
        top += 1
    if top == bottom:
        return 0, 0, 0, 0
    while not _differs(np.ascontiguousarray(plane[bottom - 1]), ground):
        bottom -= 1
    left, right = width, 0
    for y in range(top, bottom):
        if left == 0 and right == width:
            break
        row = np.ascontiguousarray(plane[y])
        if _differs(row[:left], ground):
            left = 0
            while row[left] == ground:
                left += 1
        if _differs(row[right:], ground):
            right = width
            while row[right - 1] == ground:
                right -= 1
    return left, top, right, bottom


@helper
def _add_up(plane: Bytes, row: int, cell: int, scratch: Sums, sums: Sums) -> None:
    """One row of cells: down first, and then across by halves, since both of those vectorise."""
    width, run = sums.size * cell, cell
    columns, free = scratch[:width], scratch[width:]
    columns[:] = 0
    for y in range(row * cell, (row + 1) * cell - 1, 2):
        upper, lower = np.ascontiguousarray(plane[y]), np.ascontiguousarray(plane[y + 1])
        for x in range(width):
            columns[x] += np.uint16(upper[x] + lower[x])
    if cell % 2:
        last = np.ascontiguousarray(plane[(row + 1) * cell - 1])
        for x in range(width):
            columns[x] += last[x]
    while run % 2 == 0:
        halved, free, run = free[: columns.size // 2], free[columns.size // 2 :], run // 2
        for x in range(halved.size):
            halved[x] = columns[2 * x] + columns[2 * x + 1]
        columns = halved
    sums[:] = 0
    for part in range(run):
        every = columns[part::run]
        for x in range(sums.size):
            sums[x] += every[x]


@kernel(PLANE, PLANE, PLANE, numba.int64, numba.float32[:, ::1], numba.uint16[:, :, ::1])
def _reduce(
    luma: Bytes, blue: Bytes, red: Bytes, cell: int, to_srgb: NDArray[np.float32], cells: NDArray[np.uint16]
) -> None:
    rows, columns = cells.shape[:2]
    matrix = np.empty((3, 4), np.float32)  # for sums, and to whole numbers
    for column, samples in enumerate((cell * cell, cell * cell // 4, cell * cell // 4, 1)):
        for channel in range(3):
            matrix[channel, column] = to_srgb[channel, column] * _FULL / samples
    scratch, sums = np.zeros(2 * columns * cell, np.uint32), np.empty((3, columns), np.uint32)
    ys, us, vs = sums[0], sums[1], sums[2]
    none, full, half = np.float32(0), np.float32(_FULL), np.float32(0.5)
    for row in range(rows):
        _add_up(luma, row, cell, scratch, ys)
        _add_up(blue, row, cell // 2, scratch, us)
        _add_up(red, row, cell // 2, scratch, vs)
        out = cells[row].reshape(-1)
        for x in range(columns):
            y, u, v = np.float32(ys[x]), np.float32(us[x]), np.float32(vs[x])
            for channel in range(3):
                value = y * matrix[channel, 0] + u * matrix[channel, 1] + v * matrix[channel, 2]
                out[4 * x + channel] = min(max(value + matrix[channel, 3], none), full) + half
            out[4 * x + 3] = _FULL
