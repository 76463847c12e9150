"""The colours of a reduced frame: how they are spread, and where they differ from a backdrop's."""

import math
from typing import NamedTuple

import numba
import numpy as np
from numpy import float32 as f32

from aval_kernels.compiling import helper, kernel
from aval_kernels.image import FLOATS, Image, flat

_LEVELS = 6  # of each channel, in a palette
_VISIBLE = 0.02  # alpha
LOG_BIN, _LOG_BINS = 0.03, 96
_DARK = 0.08  # added before a logarithm, so that noise in the blacks stays small
_MOST_CELLS = 3000  # of a larger image, every other row and column stands for it


class Spread(NamedTuple):
    """Of straight colours, each weighted by its alpha."""

    palette: Image  # a histogram that adds up to 1, with soft bins
    luma: float  # the standard deviation
    chroma: float  # the RMS distance from grey


def colour_spread(image: Image, weights: Image, lift: float = 0) -> Spread:
    """`weights` make luma. `lift` is added to each colour before it goes into the palette."""
    palette = np.zeros(_LEVELS**3, np.float32)
    return Spread(palette, *_spread(flat(image), _three(weights), f32(lift), palette))


def log_lumas(image: Image, cover: Image, weights: Image, *, cored: bool) -> Image:
    """A histogram, from 0 to 1, of the logarithm of the luma of a subject's solid parts. Bins are `LOG_BIN`
    wide.

    `weights` make luma. If `cored`, a cell on the subject's outline counts for a tenth.
    """
    if cover.shape != image.shape[:-1] or cover.ndim != 2:
        raise ValueError("the image and its cover must have one size")
    histogram = np.zeros(_LOG_BINS, np.float32)
    _log_lumas(
        flat(image), np.asarray(cover, np.float32).ravel(), cover.shape[1], _three(weights), cored, histogram
    )
    return histogram


def stand_out(image: Image, backdrop: Image, border: Image, dark: float) -> Image:
    """(3, rows, columns): for each cell, its largest difference from the backdrop in any channel; and the
    least and the greatest of its channels over the backdrop's.

    It is first exposed so that its outermost cells have the mean colour `border`, with `dark` added to
    both.
    """
    if image.shape != backdrop.shape or image.ndim != 3 or not image.size:
        raise ValueError("the image and the backdrop must have one size")
    found = np.empty((3, image.size // 4), np.float32)
    _stand_out(flat(image), image.shape[1], flat(backdrop), _three(border), dark, found)
    return found.reshape(3, *image.shape[:2])


def _three(factors: Image) -> Image:
    return np.asarray(factors, np.float32).reshape(3)


@helper
def _binned(colour: np.float32) -> tuple[int, np.float32]:
    """The lower of two bins, and the upper one's share: sin², so that its root is smooth."""
    position = min(colour, f32(1)) * f32(_LEVELS - 1.001)
    lower = int(position)
    angle = (position - f32(lower)) * f32(math.pi / 2)
    square = angle * angle  # Taylor's series is within 4e-6 here, and needs no call
    tail = f32(1 / 120) - square * (f32(1 / 5040) - square * f32(1 / 362880))
    sine = angle * (f32(1) - square * (f32(1 / 6) - square * tail))
    return lower, min(sine * sine, f32(1))


@kernel(FLOATS, FLOATS, numba.float32, numba.float32[::1])
def _spread(image: Image, weights: Image, lift: f32, palette: Image) -> tuple[float, float]:
    of_red, of_green, of_blue = weights[0], weights[1], weights[2]
    total = lumas = squares = chromas = 0.0
    bins, none, one = np.zeros(palette.size), f32(0), f32(1)
    for at in range(0, image.size, 4):
        alpha = image[at + 3]
        if not alpha > _VISIBLE:
            continue
        scale = one / alpha
        red, green = min(max(image[at] * scale, none), one), min(max(image[at + 1] * scale, none), one)
        blue = min(max(image[at + 2] * scale, none), one)
        luma = np.float64(red * of_red + green * of_green + blue * of_blue)
        total, lumas, squares = total + alpha, lumas + alpha * luma, squares + alpha * luma * luma
        chromas += alpha * ((red - luma) ** 2 + (green - luma) ** 2 + (blue - luma) ** 2)
        (r, redder), (g, greener), (b, bluer) = (
            _binned(red + lift),
            _binned(green + lift),
            _binned(blue + lift),
        )
        for up, of_plane in ((0, alpha * (one - bluer)), (_LEVELS**2, alpha * bluer)):
            for across, share in ((0, of_plane * (one - greener)), (_LEVELS, of_plane * greener)):
                first = r + _LEVELS * g + _LEVELS**2 * b + up + across
                bins[np.uint64(first)] += share * (one - redder)
                bins[np.uint64(first + 1)] += share * redder
    total = max(total, 1e-6)
    for at in range(palette.size):
        palette[at] = bins[at] / total
    return math.sqrt(max(squares / total - (lumas / total) ** 2, 0.0)), math.sqrt(chromas / total / 3)


@kernel(FLOATS, FLOATS, numba.int64, FLOATS, numba.boolean, numba.float32[::1])
def _log_lumas(
    image: Image, cover: Image, columns: int, weights: Image, cored: bool, histogram: Image
) -> None:
    rows, most, total, solid = cover.size // columns, f32(1e-6), 0.0, 0
    for value in cover:
        most, solid = value if value > most else most, solid + (value > 0.5)
    step = 1 + (solid > _MOST_CELLS)
    for y in range(0, rows, step):
        for x in range(0, columns, step):
            at = y * columns + x
            weight = (cover[at] / most) ** 4
            if cored and weight > 0.04:
                across = min(cover[at - (x > 0)], cover[at], cover[at + (x < columns - 1)])
                down = min(cover[at - columns * (y > 0)], cover[at + columns * (y < rows - 1)])
                weight = (min(across, down) / most) ** 4 + f32(0.1) * weight
            if weight > 0.05:
                light = (
                    image[4 * at] * weights[0]
                    + image[4 * at + 1] * weights[1]
                    + image[4 * at + 2] * weights[2]
                )
                luma = light / max(image[4 * at + 3], f32(1e-3))
                place = 4 + math.log1p(luma / _DARK if 0 < luma < 1 else (luma >= 1) / _DARK) / LOG_BIN
                histogram[int(place)] += weight * (int(place) + 1 - place)
                histogram[int(place) + 1] += weight * (place - int(place))
                total += weight
    for at in range(histogram.size):
        histogram[at] /= max(total, 1e-6)


@helper
def _border(image: Image, columns: int, channel: int) -> float:
    rows, total = image.size // 4 // columns, 0.0
    for x in range(columns):
        total += image[4 * x + channel] + image[4 * ((rows - 1) * columns + x) + channel]
    for y in range(rows):
        total += image[4 * y * columns + channel] + image[4 * (y * columns + columns - 1) + channel]
    return total / (2 * (rows + columns))


@kernel(FLOATS, numba.int64, FLOATS, FLOATS, numba.float64, numba.float32[:, ::1])
def _stand_out(image: Image, columns: int, backdrop: Image, border: Image, dark: float, found: Image) -> None:
    to_red = f32((border[0] + dark) / (_border(image, columns, 0) + dark))
    to_green = f32((border[1] + dark) / (_border(image, columns, 1) + dark))
    to_blue = f32((border[2] + dark) / (_border(image, columns, 2) + dark))
    distance, least, most, tiny = found[0], found[1], found[2], f32(1e-3)
    for x in range(distance.size):
        red, green, blue = image[4 * x] * to_red, image[4 * x + 1] * to_green, image[4 * x + 2] * to_blue
        r, g, b = backdrop[4 * x], backdrop[4 * x + 1], backdrop[4 * x + 2]
        distance[x] = max(abs(red - r), abs(green - g), abs(blue - b))
        red, green, blue = red / (r + tiny), green / (g + tiny), blue / (b + tiny)
        least[x], most[x] = min(red, green, blue), max(red, green, blue)
