"""The difference of two frames in linear-light premultiplied RGBA."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel
from aval_kernels.patch import PatchLike, check_patch, check_table

_BLOCK = 256  # pixels that take one path together; short enough to skip most of a still or empty row
_OPAQUE = 0xFF000000

Row = NDArray[np.uint32]
Table = NDArray[np.float64]
Placed = tuple[NDArray[np.uint32], int, int]  # a patch's pixels, and its corner


class Difference(NamedTuple):
    colour: float  # RMS over all pixels and the three colour channels
    alpha: float  # RMS over all pixels
    identical: bool  # byte for byte, colour under alpha 0 included


def difference(a: PatchLike, b: PatchLike, *, canvas: tuple[int, int], table: Table) -> Difference:
    """Compare two frames of a (width, height) canvas. `table` maps a byte to linear light."""
    check_patch(a, canvas)
    check_patch(b, canvas)
    check_table(table)
    area = canvas[0] * canvas[1]
    fills, sums = np.array([[a.fill], [b.fill]], np.uint32), np.empty(3)
    scratch = np.empty((2, canvas[0]), np.uint32)
    _sums((a.pixels, a.x, a.y), (b.pixels, b.x, b.y), fills, area, table, scratch, sums)
    colour, alpha, changed = sums.tolist()
    return Difference(math.sqrt(colour / (3 * area)), math.sqrt(alpha / area) / 255, not changed)


@helper
def _light(pixel: np.uint32, shift: int, table: Table) -> float:
    return table[(np.uint64(pixel) >> np.uint64(shift)) & np.uint64(255)]  # type: ignore[no-any-return]


@helper
def _opaque_sum(a: Row, b: Row, start: int, stop: int, table: Table) -> float:
    """Two pixels at a time, into sums of their own, so that no addition waits for the one before."""
    red = green = blue = red2 = green2 = blue2 = 0.0
    for half in range(np.uint64(start // 2), np.uint64(stop // 2)):
        i = np.uint64(2) * np.uint64(half)
        p, q = a[i], b[i]
        red += (_light(p, 0, table) - _light(q, 0, table)) ** 2
        green += (_light(p, 8, table) - _light(q, 8, table)) ** 2
        blue += (_light(p, 16, table) - _light(q, 16, table)) ** 2
        p, q = a[i + np.uint64(1)], b[i + np.uint64(1)]
        red2 += (_light(p, 0, table) - _light(q, 0, table)) ** 2
        green2 += (_light(p, 8, table) - _light(q, 8, table)) ** 2
        blue2 += (_light(p, 16, table) - _light(q, 16, table)) ** 2
    return red + green + blue + red2 + green2 + blue2


@helper
def _blended_sums(a: Row, b: Row, start: int, stop: int, table: Table) -> tuple[float, float]:
    red = green = blue = alpha = 0.0
    for i in range(np.uint64(start), np.uint64(stop)):  # unsigned, so no test for a negative index
        p, q = a[i], b[i]
        if p != q:  # also keeps equal pixels at exactly 0, which a fused multiply-add would not
            u, v = float(p >> 24), float(q >> 24)
            red += (_light(p, 0, table) * u - _light(q, 0, table) * v) ** 2
            green += (_light(p, 8, table) * u - _light(q, 8, table) * v) ** 2
            blue += (_light(p, 16, table) * u - _light(q, 16, table) * v) ** 2
            alpha += (u - v) ** 2
    return (red + green + blue) / 255**2, alpha


@helper
def _row_sums(a: Row, b: Row, table: Table) -> tuple[float, float, bool]:
    colour = alpha = 0.0
    changed = False
    for start in range(0, a.size, _BLOCK):
        stop = min(start + _BLOCK, a.size)
        unequal, both = np.uint32(0), np.uint32(_OPAQUE)
        for i in range(np.uint64(start), np.uint64(stop)):
            unequal = np.uint32(unequal | (a[i] ^ b[i]))
            both = np.uint32(both & a[i] & b[i])
        if unequal == 0:
            continue
        changed = True
        if both == _OPAQUE and stop % 2 == 0:
            colour += _opaque_sum(a, b, start, stop, table)
        else:
            block = _blended_sums(a, b, start, stop, table)
            colour += block[0]
            alpha += block[1]
    return colour, alpha, changed


@helper
def _row(pixels: NDArray[np.uint32], column: int, row: int, fill: int, scratch: Row) -> Row:
    """One row of a patch that starts at `column`, as wide as `scratch`."""
    inside = 0 <= row < pixels.shape[0]
    if inside and pixels.shape[1] == scratch.size:
        return pixels[row]  # type: ignore[no-any-return]
    for i in range(scratch.size):
        scratch[i] = fill
    if inside:
        source, target = pixels[row], scratch[column:]
        for i in range(source.size):
            target[i] = source[i]
    return scratch


@kernel
def _sums(
    first: Placed, second: Placed, fills: Row, area: int, table: Table, scratch: Row, sums: Table
) -> None:
    """`sums` gets the squares of colour and of alpha, and whether any byte differs."""
    (a, ax, ay), (b, bx, by) = first, second
    left, right = min(ax, bx), max(ax + a.shape[1], bx + b.shape[1])
    top, bottom = min(ay, by), max(ay + a.shape[0], by + b.shape[0])
    outside = area - (right - left) * (bottom - top)
    colour, alpha, changed = _row_sums(fills[0], fills[1], table)
    colour, alpha, changed = colour * outside, alpha * outside, changed and outside > 0
    a_row, b_row = scratch[0][: right - left], scratch[1][: right - left]
    for y in range(top, bottom):
        p, q = _row(a, ax - left, y - ay, fills[0, 0], a_row), _row(b, bx - left, y - by, fills[1, 0], b_row)
        row = _row_sums(p, q, table)
        colour += row[0]
        alpha += row[1]
        changed |= row[2]
    sums[0], sums[1], sums[2] = colour, alpha, changed
