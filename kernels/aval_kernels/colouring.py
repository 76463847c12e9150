"""How the colours of a reduced frame are spread.

The kernel first works out where every cell goes, which vectorises, and only then adds them to their bins.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from aval_kernels.compiling import helper, loose_kernel
from aval_kernels.image import Image, flat, three

Bins = NDArray[np.uint32]

PALETTE_LEVELS = 6  # of each channel, in a palette
_VISIBLE = 0.02  # alpha
_TILE = 256  # cells that are placed at once


class Spread(NamedTuple):
    """Of straight colours, each weighted by its alpha."""

    palette: Image  # a histogram that adds up to 1, with soft bins
    luma: float  # the standard deviation
    chroma: float  # the RMS distance from grey


def colour_spread(image: Image, weights: Image, lift: float = 0) -> Spread:
    """`weights` make luma. `lift` is added to each colour before it goes into the palette."""
    palette, sums = np.zeros(PALETTE_LEVELS**3), np.zeros(4)
    scratch = np.empty(5 * _TILE, np.float32), np.empty(_TILE, np.uint32)
    _spread(flat(image), three(weights), float(lift), scratch, palette, sums)
    total, lumas, squares, chromas = sums.tolist()
    total = max(total, 1e-6)
    luma = math.sqrt(max(squares / total - (lumas / total) ** 2, 0))
    return Spread((palette / total).astype(np.float32), luma, math.sqrt(chromas / total / 3))


@helper
def _binned(colour: np.float32) -> tuple[np.int32, np.float32]:
    """The lower of two bins, and the upper one's share: sin², so that its root is smooth."""
    position = min(colour, f32(1)) * f32(PALETTE_LEVELS - 1.001)
    lower = np.int32(position)
    angle = (position - f32(lower)) * f32(math.pi / 2)
    square = angle * angle  # Taylor's series is within 4e-6 here, and needs no call
    tail = f32(1 / 120) - square * (f32(1 / 5040) - square * f32(1 / 362880))
    sine = angle * (f32(1) - square * (f32(1 / 6) - square * tail))
    return lower, min(sine * sine, f32(1))


@helper
def _place(cells: Image, weights: Image, lift: np.float32, shares: Image, firsts: Bins) -> float:
    """`shares` gets a row each of alpha, three upper shares, and luma. Returns the sum for chroma."""
    of_red, of_green, of_blue, none, one, chromas = weights[0], weights[1], weights[2], f32(0), f32(1), f32(0)
    for x in range(cells.size // 4):
        scale = one / max(cells[4 * x + 3], f32(_VISIBLE))
        alpha = cells[4 * x + 3] if cells[4 * x + 3] > f32(_VISIBLE) else none
        red, green = min(max(cells[4 * x] * scale, none), one), min(max(cells[4 * x + 1] * scale, none), one)
        blue = min(max(cells[4 * x + 2] * scale, none), one)
        luma = red * of_red + green * of_green + blue * of_blue
        away = red - luma, green - luma, blue - luma
        chromas += alpha * (away[0] * away[0] + away[1] * away[1] + away[2] * away[2])
        r, shares[_TILE + x] = _binned(red + lift)
        g, shares[2 * _TILE + x] = _binned(green + lift)
        b, shares[3 * _TILE + x] = _binned(blue + lift)
        shares[x], shares[4 * _TILE + x], firsts[x] = (
            alpha,
            luma,
            r + PALETTE_LEVELS * (g + PALETTE_LEVELS * b),
        )
    return float(chromas)


@loose_kernel
def _spread(
    image: Image,
    weights: Image,
    lift: float,
    scratch: tuple[Image, Bins],
    palette: NDArray[np.float64],
    sums: NDArray[np.float64],
) -> None:
    shares, firsts = scratch
    total = lumas = squares = 0.0
    for start in range(0, image.size, 4 * _TILE):
        cells = image[start : start + 4 * _TILE]
        sums[3] += _place(cells, weights, f32(lift), shares, firsts)
        for x in range(cells.size // 4):
            alpha, luma = np.float64(shares[x]), np.float64(shares[4 * _TILE + x])
            if alpha == 0:
                continue
            total, lumas, squares = total + alpha, lumas + alpha * luma, squares + alpha * luma * luma
            redder, greener, bluer = shares[_TILE + x], shares[2 * _TILE + x], shares[3 * _TILE + x]
            for up, of_plane in ((0, alpha - alpha * bluer), (PALETTE_LEVELS**2, alpha * bluer)):
                for across, share in (
                    (0, of_plane - of_plane * greener),
                    (PALETTE_LEVELS, of_plane * greener),
                ):
                    first = np.intp(firsts[x]) + up + across
                    palette[first] += share * (f32(1) - redder)
                    palette[first + 1] += share * redder
    sums[0], sums[1], sums[2] = total, lumas, squares
