"""From planar YUV to RGBA: the bytes that AVAL gets from FFmpeg's scaler, in a quarter of the time.

The scaler works in whole numbers, so its result can be matched exactly. It widens each sample to 19 bits;
doubles subsampled chroma with a Lanczos filter, across with 14-bit weights and then down with 12-bit ones;
applies a 13-bit matrix; and gives 16 bits, which AVAL rounds to 8.
"""

from collections.abc import Sequence

import numpy as np
from numpy import int32 as i32
from numpy import uint32 as u32
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel
from aval_kernels.plane import Rows, Samples, row, rows_of

Row = NDArray[np.int32]
Pixels = NDArray[np.uint32]

_TAPS = 6
_REACH = _TAPS // 2
_KEPT = 8  # rows of chroma: enough for the taps, and a power of two


def _weights(one: int, *, first: bool = True) -> list[int]:
    """For a sample a quarter of the way back from the fourth of six. They add up to `one` exactly."""
    away = np.arange(_TAPS) - 2.75
    lanczos = np.sinc(away) * np.sinc(away / _REACH) * [first, 1, 1, 1, 1, 1]
    return list(np.diff(np.rint(np.cumsum(lanczos) / lanczos.sum() * one), prepend=0).astype(int))


# Where the first weight would fall before the picture's start, the scaler does without it.
_ACROSS, _DOWN = (
    np.array([_weights(one), _weights(one, first=False)], np.int32) for one in (1 << 14, 1 << 12)
)


def to_rgba(planes: Sequence[Samples], matrix: Sequence[int], bits: int = 8) -> Pixels:
    """`planes` are Y, U, V and perhaps alpha, in 4:2:0, 4:2:2 or 4:4:4, with samples of so many `bits`.

    `matrix` is luma's black level and then, in units of 2 ** -13, the weight of luma, of V in red, of U and V
    in green, and of U in blue.
    """
    luma, blue, red, *alpha = planes
    (height, width), (rows, columns) = luma.shape, blue.shape
    if (
        (height, width) not in ((rows, columns), (rows, 2 * columns), (2 * rows, 2 * columns))
        or red.shape != blue.shape
        or any(plane.shape != luma.shape for plane in alpha)
    ):
        raise ValueError("chroma must be as large as luma, half as wide, or half as wide and high")
    if len(matrix) != 6 or (columns < width and min(luma.shape) < _TAPS) or not 8 <= bits <= 12:
        raise ValueError("there must be six numbers, 8 to 12 bits, and six pixels a side to double chroma")
    pixels, chroma = np.empty(luma.shape, np.uint32), np.empty((_KEPT + 1, 2 * width), np.int32)
    colour, padded = (rows_of(luma), rows_of(blue), rows_of(red)), np.empty(columns + _TAPS, np.int16)
    # Factors go in arrays. Numba takes a lone number for 64 bits, and widens every product to match.
    gains = np.array([1 << (depth - bits) for depth in (12, 19, 30)], np.int32)
    black, of_luma, *of_chroma = matrix
    start = (1 << 13) - (1 << 29) - black * (of_luma << 9)
    factors = np.array([start, of_luma << (17 - bits), *of_chroma]).astype(np.int32)
    _convert(colour, rows, gains, factors, padded, chroma, pixels)
    if alpha:
        _veil(rows_of(alpha[0]), gains[2:], pixels)
    return pixels


@helper
def _weighted(weights: Row, a: int, b: int, c: int, d: int, e: int, f: int) -> np.int32:
    """Each step is cut to 32 bits, or numba would widen it to 64, and half as many would fit a vector."""
    total = i32(i32(a * weights[0]) + i32(b * weights[1]))
    total = i32(i32(total + i32(c * weights[2])) + i32(d * weights[3]))
    return i32(i32(total + i32(e * weights[4])) + i32(f * weights[5]))


@helper
def _across(samples: Samples, gain: np.int32, padded: NDArray[np.int16], doubled: Row) -> None:
    """One row of chroma, to twice its width and 19 bits. It is first made 12 bits deep."""
    width, most, middle = samples.size, i32((1 << 19) - 1), padded[_REACH:]
    for x in range(width):
        middle[x] = samples[x] * gain
    for x in range(_REACH):
        padded[x], middle[width + x] = middle[0], middle[width - 1]
    for x in range(width):
        a, b, c, d = padded[x], padded[x + 1], padded[x + 2], padded[x + 3]
        e, f, g = padded[x + 4], padded[x + 5], padded[x + 6]
        doubled[2 * x] = min(i32(_weighted(_ACROSS[0], a, b, c, d, e, f) >> 7), most)
        doubled[2 * x + 1] = min(i32(_weighted(_ACROSS[0], g, f, e, d, c, b) >> 7), most)
    for x in range(_REACH):
        near = padded[x:]
        total = _weighted(_ACROSS[1], near[0], near[1], near[2], near[3], near[4], near[5])
        doubled[2 * x] = min(i32(total >> 7), most)


@helper
def _widen(samples: Samples, gain: np.int32, wide: Row) -> None:
    for x in range(samples.size):
        wide[x] = samples[x] * gain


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
def _mix(luma: Samples, chroma: Row, factors: Row, out: Pixels) -> None:
    gain, start = factors[1], factors[0]
    red_v, green_u, green_v, blue_u = factors[2], factors[3], factors[4], factors[5]
    blues, reds = chroma[: out.size], chroma[out.size :]
    for x in range(out.size):
        grey, u, v = i32(i32(luma[x] * gain) + start), blues[x], reds[x]
        red, blue = _byte(grey, i32(v * red_v)), _byte(grey, i32(u * blue_u))
        green = _byte(grey, i32(i32(u * green_u) + i32(v * green_v)))
        out[x] = u32(red) | u32(green << 8) | u32(blue << 16) | u32(0xFF000000)


@kernel
def _convert(
    planes: tuple[Rows, Rows, Rows],
    rows: int,
    gains: Row,
    factors: Row,
    padded: NDArray[np.int16],
    chroma: NDArray[np.int32],
    pixels: Pixels,
) -> None:
    """Each row of `chroma` has U and then V. The last is for the row of the picture, as `_down` gives it."""
    (luma, blues, reds), (height, width), ready = planes, pixels.shape, 0
    for y in range(height):
        while ready <= (y if rows == height else min(y // 2 + _REACH, rows - 1)):
            for plane in range(2):
                samples, wide = row(reds if plane else blues, ready), chroma[ready % _KEPT][plane * width :]
                if samples.size == width:
                    _widen(samples, gains[1], wide)
                else:
                    _across(samples, gains[0], padded, wide)
            ready += 1
        if rows < height:
            _down(chroma, y, rows - 1, chroma[_KEPT])
        else:
            for x in range(2 * width):
                chroma[_KEPT, x] = (chroma[y % _KEPT, x] >> 2) - (128 << 9)
        _mix(row(luma, y), chroma[_KEPT], factors, pixels[y])


@kernel
def _veil(alpha: Rows, gains: Row, pixels: Pixels) -> None:
    """The scaler widens alpha by a shift, so 8-bit video is never quite opaque."""
    gain = gains[0]
    for y in range(len(pixels)):
        samples, out = row(alpha, y), pixels[y]
        for x in range(out.size):
            opacity = _byte(i32(samples[x] * gain), i32(-1 << 29))
            out[x] = (out[x] & 0xFFFFFF) | u32(opacity << 24)
