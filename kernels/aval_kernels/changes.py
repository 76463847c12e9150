"""How reduced frames change from one to the next."""

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from aval_kernels.compiling import helper, loose_kernel
from aval_kernels.image import Image, flat

_TILE = 512  # cells whose largest changes stay in the processor's nearest cache


def ranked_change(images: Image, steps: NDArray[np.bool_], places: int) -> Image:
    """(places, rows, columns): each cell's largest changes over the chosen steps, the largest first.

    A cell changes by as much as its channel that changes most. Places beyond the last step get 0.
    """
    if images.ndim != 4 or len(steps) != len(images) - 1 or places < 1:
        raise ValueError("there must be one step fewer than images, and at least one place")
    ranked = np.zeros((places, *images.shape[1:3]), np.float32)
    _rank(flat(images), np.flatnonzero(steps), np.empty(_TILE, np.float32), ranked.reshape(places, -1))
    return ranked


def levelled_distances(images: Image, gains: NDArray[np.floating]) -> NDArray[np.float64]:
    """(steps, 2): the distance from each image to the next, and round to the first if there is a gain for it.

    The second is the same, once the earlier image's colours are multiplied by that step's gain.
    """
    if not 0 <= len(images) - len(gains) <= 1:
        raise ValueError("there must be a gain for each step")
    squares = np.empty((len(gains), 2))
    _distances(flat(images).reshape(len(images), -1), np.ascontiguousarray(gains, np.float32), squares)
    return np.sqrt(squares)


@helper
def largest_change(a: Image, b: Image, changes: Image) -> None:
    for x in range(changes.size):
        red, green = abs(a[4 * x] - b[4 * x]), abs(a[4 * x + 1] - b[4 * x + 1])
        blue, alpha = abs(a[4 * x + 2] - b[4 * x + 2]), abs(a[4 * x + 3] - b[4 * x + 3])
        changes[x] = max(max(red, green), max(blue, alpha))


@loose_kernel
def _rank(images: Image, steps: NDArray[np.intp], scratch: Image, ranked: Image) -> None:
    places, cells = ranked.shape
    for start in range(0, cells, _TILE):
        carried = scratch[: cells - start]
        for taken in range(steps.size):
            first = 4 * (steps[taken] * cells + start)
            largest_change(images[first:], images[first + 4 * cells :], carried)
            for place in range(min(places, taken + 1)):
                held = ranked[place][start:]
                for x in range(carried.size):
                    held[x], carried[x] = max(held[x], carried[x]), min(held[x], carried[x])


@loose_kernel
def _distances(images: Image, gains: Image, squares: NDArray[np.float64]) -> None:
    for step in range(gains.size):
        a, b, gain = images[step], images[(step + 1) % len(images)], gains[step]
        plain = levelled = f32(0)
        for x in range(a.size // 4):
            for channel in range(4):
                before, after = a[4 * x + channel], b[4 * x + channel]
                change, left = after - before, after - (before * gain if channel < 3 else before)
                plain, levelled = plain + change * change, levelled + left * left
        squares[step, 0], squares[step, 1] = plain, levelled
