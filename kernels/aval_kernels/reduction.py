"""Shrink a frame by averaging linear-light premultiplied RGBA."""

import numpy as np
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel
from aval_kernels.patch import PatchLike, check_patch, check_table

FULL = 65535  # the value of 1.0 in a reduced frame


def reduce(patch: PatchLike, *, shift: int, table: NDArray[np.float64]) -> NDArray[np.uint16]:
    """Average over cells of `2 ** shift` pixels a side, on a grid that starts at the canvas's corner.

    Returns (rows, columns, 4): the cells that the patch touches, from `(x >> shift, y >> shift)`.
    """
    check_patch(patch)
    check_table(table)
    if not 0 <= shift <= 13:
        raise ValueError("shift must be from 0 to 13")
    cell, (height, width) = 1 << shift, patch.pixels.shape
    left, top = patch.x % cell, patch.y % cell
    reduced = np.empty(((top + height + cell - 1) >> shift, (left + width + cell - 1) >> shift, 4), np.uint16)
    _reduce(patch.pixels, (left, top), patch.fill, cell, table, reduced)
    return reduced


@helper
def _linear(pixel: int, table: NDArray[np.float64]) -> tuple[float, float, float, float]:
    word, byte = np.uint64(pixel), np.uint64(255)
    alpha = float(word >> np.uint64(24))
    red, green, blue = word & byte, (word >> np.uint64(8)) & byte, (word >> np.uint64(16)) & byte
    return table[red] * alpha, table[green] * alpha, table[blue] * alpha, alpha


@kernel
def _reduce(
    pixels: NDArray[np.uint32],
    corner: tuple[int, int],
    fill: int,
    cell: int,
    table: NDArray[np.float64],
    reduced: NDArray[np.uint16],
) -> None:
    (height, width), (left, top), (rows, columns, _) = pixels.shape, corner, reduced.shape
    ground = _linear(fill, table)
    scale = FULL / (255.0 * cell * cell)
    for row in range(rows):
        y0, y1 = max(row * cell - top, 0), min((row + 1) * cell - top, height)
        for column in range(columns):
            x0, x1 = max(column * cell - left, 0), min((column + 1) * cell - left, width)
            red = green = blue = alpha = 0.0
            unfilled = 0
            for y in range(np.uint64(y0), np.uint64(y1)):
                for x in range(np.uint64(x0), np.uint64(x1)):
                    if pixels[y, x] != fill:
                        r, g, b, a = _linear(pixels[y, x], table)
                        red, green, blue, alpha = red + r, green + g, blue + b, alpha + a
                        unfilled += 1
            rest = cell * cell - unfilled
            reduced[row, column, 0] = (red + rest * ground[0]) * scale + 0.5
            reduced[row, column, 1] = (green + rest * ground[1]) * scale + 0.5
            reduced[row, column, 2] = (blue + rest * ground[2]) * scale + 0.5
            reduced[row, column, 3] = (alpha + rest * ground[3]) * scale + 0.5
