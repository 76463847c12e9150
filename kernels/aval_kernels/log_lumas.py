"""How a subject's tones are spread, on a scale along which a change of exposure slides them."""

import math

import numpy as np
from numpy import float32 as f32

from aval_kernels.compiling import helper, loose_kernel
from aval_kernels.image import Image, flat, three

LOG_BIN, _LOG_BINS = 0.03, 96
DARK = 0.08  # sRGB; added before a logarithm, so that noise in the blacks stays small
_MOST_CELLS = 3000  # of a larger image, every other row and column stands for it


def log_lumas(image: Image, cover: Image, weights: Image, *, cored: bool) -> Image:
    """A histogram of the logarithm of luma in a subject's solid parts, in bins of `LOG_BIN`.

    `weights` make luma. If `cored`, a cell on the subject's outline counts for a tenth.
    """
    if cover.shape != image.shape[:-1] or cover.ndim != 2:
        raise ValueError("the image and its cover must have one size")
    histogram, scratch = np.zeros(_LOG_BINS, np.float32), np.empty((2, cover.size + 1), np.float32)
    cells = np.asarray(cover, np.float32).ravel()
    _log_lumas(flat(image), cells, cover.shape[1], three(weights), cored, scratch, histogram)
    return histogram


@helper
def _log(value: np.float32) -> np.float32:
    """From 1 to 14, within 1e-6 and with no call: by the series for atanh, about the nearest of 2 and 8."""
    middle, offset = (f32(2), f32(math.log(2))) if value < f32(4) else (f32(8), f32(math.log(8)))
    t = (value - middle) / (value + middle)
    square = t * t
    tail = f32(2 / 7) + square * (f32(2 / 9) + square * (f32(2 / 11) + square * f32(2 / 13)))
    return offset + t * (f32(2) + square * (f32(2 / 3) + square * (f32(2 / 5) + square * tail)))


@helper
def _solid(cover: np.float32, most: np.float32) -> np.float32:
    square = (cover / most) * (cover / most)
    return square * square


@loose_kernel
def _log_lumas(
    image: Image, cover: Image, columns: int, weights: Image, cored: bool, scratch: Image, histogram: Image
) -> None:
    rows, most, solid, taken = cover.size // columns, f32(1e-6), np.int32(0), 0
    for at in range(cover.size):
        most, solid = max(most, cover[at]), np.int32(solid + (cover[at] > f32(0.5)))
    step, places, shares = 1 + (solid > _MOST_CELLS), scratch[0], scratch[1]
    for y in range(0, rows, step):
        own, cells = cover[y * columns :], image[4 * y * columns :]
        above, below = cover[max(y - 1, 0) * columns :], cover[min(y + 1, rows - 1) * columns :]
        for at in range(0, columns, step):
            x = max(at, 0)  # which spares the tests for a negative index
            if own[x] <= f32(0.4) * most:  # its weight would be too small
                continue
            weight = _solid(own[x], most)
            if cored:
                core = min(own[max(x - 1, 0)], own[x], own[min(x + 1, columns - 1)], above[x], below[x])
                weight = _solid(core, most) + f32(0.1) * weight
            light = cells[4 * x] * weights[0] + cells[4 * x + 1] * weights[1] + cells[4 * x + 2] * weights[2]
            places[taken], shares[taken] = light / max(cells[4 * x + 3], f32(1e-3)), weight
            taken += int(weight > f32(0.05))
    for at in range(taken):
        luma = min(max(places[at], f32(0)), f32(1))
        places[at] = f32(4) + _log(f32(1) + luma * f32(1 / DARK)) * f32(1 / LOG_BIN)
    total = 0.0
    for at in range(taken):
        lower = np.uint32(places[at])
        upper = shares[at] * (places[at] - f32(lower))
        histogram[lower] += shares[at] - upper
        histogram[lower + 1] += upper
        total += shares[at]
    for at in range(histogram.size):
        histogram[at] /= max(total, 1e-6)
