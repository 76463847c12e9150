"""How the colours of a reduced frame are spread."""

import math
from typing import NamedTuple

import numba
import numpy as np
from numpy import float32 as f32

from aval_kernels.compiling import helper, kernel
from aval_kernels.image import FLOATS, Image, flat, three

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
    return Spread(palette, *_spread(flat(image), three(weights), f32(lift), palette))


def log_lumas(image: Image, cover: Image, weights: Image, *, cored: bool) -> Image:
    """A histogram of the logarithm of luma in a subject's solid parts, in bins of `LOG_BIN`.

    `weights` make luma. If `cored`, a cell on the subject's outline counts for a tenth.
    """
    if cover.shape != image.shape[:-1] or cover.ndim != 2:
        raise ValueError("the image and its cover must have one size")
    histogram = np.zeros(_LOG_BINS, np.float32)
    _log_lumas(
        flat(image), np.asarray(cover, np.float32).ravel(), cover.shape[1], three(weights), cored, histogram
    )
    return histogram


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
