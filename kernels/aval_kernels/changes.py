"""How reduced frames change from one to the next."""

import numba
import numpy as np
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel
from aval_kernels.image import FLOATS, Image, flat

_TILE = 256  # cells whose largest changes stay in the processor's nearest cache
_LANES = 256  # values that are added side by side, since one running sum cannot be vectorised


def ranked_change(images: Image, steps: NDArray[np.bool_], places: int) -> Image:
    """(places, rows, columns): each cell's largest changes over the chosen steps, the largest first.

    A cell changes by as much as its channel that changes most. Places beyond the last step get 0.
    """
    if images.ndim != 4 or len(steps) != len(images) - 1 or places < 1:
        raise ValueError("there must be one step fewer than images, and at least one place")
    ranked = np.zeros((places, *images.shape[1:3]), np.float32)
    _rank(flat(images), np.flatnonzero(steps), ranked.reshape(places, -1))
    return ranked


def levelled_distance(a: Image, b: Image, gain: float) -> tuple[float, float]:
    """The distance from `a` to `b`; and the same, once the colours of `a` are multiplied by `gain`."""
    if a.shape != b.shape:
        raise ValueError("both images must have one size")
    return _distances(flat(a), flat(b), gain)


@helper
def _sift(carried: Image, place: Image) -> None:
    for x in range(place.size):
        new, old = carried[x], place[x]
        place[x], carried[x] = (new, old) if new > old else (old, new)


@kernel(FLOATS, numba.intp[::1], numba.float32[:, ::1])
def _rank(images: Image, steps: NDArray[np.intp], ranked: Image) -> None:
    places, cells = ranked.shape
    carried = np.empty(_TILE, np.float32)
    for start in range(0, cells, _TILE):
        size = min(_TILE, cells - start)
        for taken, step in enumerate(steps):
            a, b = images[4 * (step * cells + start) :], images[4 * ((step + 1) * cells + start) :]
            for x in range(size):
                red, green = abs(a[4 * x] - b[4 * x]), abs(a[4 * x + 1] - b[4 * x + 1])
                blue, alpha = abs(a[4 * x + 2] - b[4 * x + 2]), abs(a[4 * x + 3] - b[4 * x + 3])
                carried[x] = max(max(red, green), max(blue, alpha))
            for place in range(min(places, taken + 1)):
                _sift(carried, ranked[place][start : start + size])


@kernel(FLOATS, FLOATS, numba.float32)
def _distances(a: Image, b: Image, gain: float) -> tuple[float, float]:
    plain, levelled = np.zeros(_LANES, np.float32), np.zeros(_LANES, np.float32)
    gains = np.full(_LANES, gain, np.float32)
    gains[3::4] = 1
    for start in range(0, a.size, _LANES):
        first, second = a[start : start + _LANES], b[start : start + _LANES]
        for x in range(first.size):
            change, left = second[x] - first[x], second[x] - first[x] * gains[x]
            plain[x] += change * change
            levelled[x] += left * left
    return np.sqrt(np.float64(plain.sum())), np.sqrt(np.float64(levelled.sum()))
