"""From 8-bit YUV 4:2:0 to RGBA: the bytes that AVAL gets from FFmpeg's scaler, in a quarter of the time.

The scaler works in whole numbers, so its result can be matched exactly. It doubles the chroma with a Lanczos
filter, across with 14-bit weights and then down with 12-bit ones; applies a 13-bit matrix; and gives 16 bits,
which AVAL rounds to 8.
"""

from collections.abc import Sequence

import numba
import numpy as np
from numpy import int32 as i32
from numpy import uint32 as u32
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel
from aval_kernels.plane import PLANE, Bytes, check_420

Row = NDArray[np.int32]

_TAPS = 6
_REACH = _TAPS // 2


def _weights(one: int, *, first: bool = True) -> list[int]:
    """For a sample a quarter of the way back from the fourth of six. They add up to `one` exactly."""
    away = np.arange(_TAPS) - 2.75
    lanczos = np.sinc(away) * np.sinc(away / _REACH) * [first, 1, 1, 1, 1, 1]
    return list(np.diff(np.rint(np.cumsum(lanczos) / lanczos.sum() * one), prepend=0).astype(int))


# Where the first weight would fall before the picture's start, the scaler does without it.
_ACROSS, _DOWN = (
    np.array([_weights(one), _weights(one, first=False)], np.int32) for one in (1 << 14, 1 << 12)
)


def to_rgba(luma: Bytes, blue: Bytes, red: Bytes, matrix: Sequence[int]) -> NDArray[np.uint32]:
    """`matrix` is luma's black level and then, in units of 2 ** -13, the weight of luma, of V in red, of U
    and V in green, and of U in blue.
    """
    check_420(luma, blue, red)
    if len(matrix) != 6 or min(luma.shape) < _TAPS:
        raise ValueError("a matrix must have six numbers, and a picture at least six pixels a side")
    pixels = np.empty(luma.shape, np.uint32)
    _convert(luma, blue, red, np.array(matrix, np.int32), pixels)
    return pixels


@helper
def _weighted(weights: Row, a: int, b: int, c: int, d: int, e: int, f: int) -> np.int32:
    """Each step is cut to 32 bits, or numba would widen it to 64, and half as many would fit a vector."""
    total = i32(i32(a * weights[0]) + i32(b * weights[1]))
    total = i32(i32(total + i32(c * weights[2])) + i32(d * weights[3]))
    return i32(i32(total + i32(e * weights[4])) + i32(f * weights[5]))


@helper
def _across(samples: Bytes, padded: Bytes, doubled: Row) -> None:
    """One row of chroma, to twice its width and 19 bits."""
    width, most = samples.size, i32((1 << 19) - 1)
    middle = padded[_REACH:]
    for x in range(width):
        middle[x] = samples[x]
    padded[:_REACH], padded[_REACH + width :] = samples[0], samples[width - 1]
    for x in range(width):
        a, b, c, d = padded[x], padded[x + 1], padded[x + 2], padded[x + 3]
        e, f, g = padded[x + 4], padded[x + 5], padded[x + 6]
        doubled[2 * x] = min(i32(_weighted(_ACROSS[0], a, b, c, d, e, f) >> 3), most)
        doubled[2 * x + 1] = min(i32(_weighted(_ACROSS[0], g, f, e, d, c, b) >> 3), most)
    for x in range(_REACH):
        a, b, c, d, e, f = (
            padded[x],
            padded[x + 1],
            padded[x + 2],
            padded[x + 3],
            padded[x + 4],
            padded[x + 5],
        )
        doubled[2 * x] = min(i32(_weighted(_ACROSS[1], a, b, c, d, e, f) >> 3), most)


@helper
def _down(rows: NDArray[np.int32], y: int, last: int, out: Row) -> None:
    """To row `y` of the picture, as 17 bits about zero. `rows` holds chroma's row n at n % 8."""
    way = 1 - 2 * (y & 1)  # an odd row has the same weights, from the other end
    first = y // 2 - way * _REACH
    weights = _DOWN[int(first < 0)]
    a, b = rows[min(max(first, 0), last) & 7], rows[min(max(first + way, 0), last) & 7]
    c, d = rows[min(max(first + 2 * way, 0), last) & 7], rows[min(max(first + 3 * way, 0), last) & 7]
    e, f = rows[min(max(first + 4 * way, 0), last) & 7], rows[min(max(first + 5 * way, 0), last) & 7]
    for x in range(out.size):
        out[x] = i32(_weighted(weights, a[x], b[x], c[x], d[x], e[x], f[x]) - (128 << 23)) >> 14


@helper
def _byte(grey: np.int32, tint: np.int32) -> np.int32:
    """The sum is 30 bits about zero. It is cut to 16, and that is divided by 257 and rounded."""
    deep = i32(i32(grey + tint) >> 14)
    return min(max(i32(i32(deep * 255 + (32768 * 255 + 32895)) >> 16), i32(0)), i32(255))


@helper
def _mix(luma: Bytes, chroma: Row, matrix: Row, out: NDArray[np.uint32]) -> None:
    gain, start = i32(matrix[1] << 9), i32((1 << 13) - (1 << 29) - matrix[0] * (matrix[1] << 9))
    red_v, green_u, green_v, blue_u = matrix[2], matrix[3], matrix[4], matrix[5]
    blues, reds = chroma[: out.size], chroma[out.size :]
    for x in range(out.size):
        grey, u, v = i32(i32(luma[x] * gain) + start), blues[x], reds[x]
        red, blue = _byte(grey, i32(v * red_v)), _byte(grey, i32(u * blue_u))
        green = _byte(grey, i32(i32(u * green_u) + i32(v * green_v)))
        out[x] = u32(red) | u32(green << 8) | u32(blue << 16) | u32(0xFF000000)


@kernel(PLANE, PLANE, PLANE, numba.int32[::1], numba.uint32[:, ::1])
def _convert(luma: Bytes, blue: Bytes, red: Bytes, matrix: Row, pixels: NDArray[np.uint32]) -> None:
    height, width = pixels.shape
    half, last = width // 2, height // 2 - 1
    padded = np.empty(half + _TAPS, np.uint8)
    rows, chroma = np.empty((8, 2 * width), np.int32), np.empty(2 * width, np.int32)  # blue, and then red
    doubled = 0
    for y in range(height):
        while doubled <= min(y // 2 + _REACH, last):
            _across(np.ascontiguousarray(blue[doubled]), padded, rows[doubled & 7][:width])
            _across(np.ascontiguousarray(red[doubled]), padded, rows[doubled & 7][width:])
            doubled += 1
        _down(rows, y, last, chroma)
        _mix(np.ascontiguousarray(luma[y]), chroma, matrix, pixels[y])
