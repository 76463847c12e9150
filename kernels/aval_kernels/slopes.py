"""How a picture would change under a small movement or grade, beside how it does change."""

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel, loose_helper
from aval_kernels.image import Image

Cells = NDArray[np.uint32]

MOVEMENTS = "across", "down", "zoom", "tilt", "stretch", "shear"
GRADES = "gain", "red", "blue", "lift", "saturation", "curve", "hue", "opacity"

# The kernel takes one channel at a time, and so one line serves for several grades.
_LINES = (*MOVEMENTS, "value", "lift", "saturation", "curve", "hue", "change", "excess")
_COUNT, _PADDED = len(_LINES), len(_LINES) + 3
_VALUED = {"gain": (0, 1, 2), "red": (0,), "blue": (2,), "opacity": (0, 1, 2, 3)}
_TILE = 256  # cells, whose lines stay in the processor's nearest cache


def _line_of(image: str, channel: int) -> int:
    """The one past the last, which is all 0, if this channel has no part in the image."""
    if image in _VALUED:
        return _LINES.index("value") if channel in _VALUED[image] else _COUNT
    return _LINES.index(image) if channel < 3 or image not in GRADES else _COUNT


_IMAGES = (*MOVEMENTS, *GRADES, "change", "excess")
_TAKEN = np.array([[_line_of(image, channel) for image in _IMAGES] for channel in range(4)])
# (channels, images, images): where each product lies among a step's sums.
_PAIRS = (np.arange(4)[:, None, None] * _PADDED + _TAKEN[:, :, None]) * _PADDED + _TAKEN[:, None]


def slope_products(images: Image, around: NDArray[np.intp], weights: Image) -> NDArray[np.float64]:
    """For each step, the weighted product of each two of these images.

    First come the slopes, midway through the step, for `MOVEMENTS` (in cells, and as shares of the rows) and
    `GRADES`. The last two are the step's change, and that less the mean of the two steps beside it.
    `around` is (steps, 4): which of the `images` are each step's own two, with one before and one after.
    Alpha takes no part where it is opaque, even and still.
    """
    if weights.ndim != 2 or images.shape[1:] != (*weights.shape, 4) or images.dtype != np.float32:
        raise ValueError("the images and the weights must have one size")
    if around.shape[1:] != (4,) or (around.size and not 0 <= around.min() <= around.max() < len(images)):
        raise ValueError("each step must have four of the images around it")
    (rows, columns), (ys, xs) = weights.shape, np.nonzero(weights)
    beside = np.array(
        [0 * xs, -1 * (xs > 0), xs < columns - 1, -columns * (ys > 0), columns * (ys < rows - 1)]
    )
    cells = np.ascontiguousarray(4 * (ys * columns + xs + beside).T, np.uint32)
    places = np.array([weights[ys, xs], (xs + 0.5 - columns / 2) / rows, (ys + 0.5) / rows - 0.5], np.float32)
    frames = np.ascontiguousarray(images).reshape(len(images), -1)
    sizes = frames.shape[1], 20 * _TILE, _PADDED * _TILE
    scratch = tuple(np.zeros(size, np.float32) for size in sizes)
    sums = np.zeros((len(around), 4, _PADDED, _PADDED))
    _products(frames, np.ascontiguousarray(around, np.intp), cells, places, scratch, sums)
    return np.asarray(sums.reshape(len(sums), 4 * _PADDED**2).take(_PAIRS, axis=1).sum(axis=1))


@helper
def _gather(frames: tuple[Image, Image, Image, Image], middle: Image, cells: Cells, found: Image) -> None:
    """`found` gets five rows for each channel: its value, two slopes, the change and its excess."""
    before, a, b, after = frames
    for x in range(len(cells)):
        here, left, right, up, down = cells[x, 0], cells[x, 1], cells[x, 2], cells[x, 3], cells[x, 4]
        for channel in range(4):
            at, change = channel * _TILE + x, b[here + channel] - a[here + channel]
            found[at] = middle[here + channel]
            found[at + 4 * _TILE] = middle[right + channel] - middle[left + channel]
            found[at + 8 * _TILE] = middle[down + channel] - middle[up + channel]
            found[at + 12 * _TILE] = change
            found[at + 16 * _TILE] = f32(3) * change - (after[here + channel] - before[here + channel])


@helper
def _fill(found: Image, channel: int, places: tuple[Image, Image, Image], lines: Image) -> bool:
    """Returns whether any cell takes part."""
    own, (weights, xs, ys), used = found[channel * _TILE :], places, np.int32(0)
    following, last = found[(channel + 1) % 3 * _TILE :], found[(channel + 2) % 3 * _TILE :]
    for at in range(weights.size):
        value, alpha, x, y = own[at], found[3 * _TILE + at], xs[at], ys[at]
        across, down, change = own[4 * _TILE + at], own[8 * _TILE + at], own[12 * _TILE + at]
        is_idle = (channel == 3) & (alpha > f32(0.999)) & (across == 0) & (down == 0) & (change == 0)
        weight, used = weights[at] * f32(not is_idle), np.int32(used + (not is_idle))
        across, down = across * f32(0.5) * weight, down * f32(0.5) * weight
        grey = (found[at] + found[_TILE + at] + found[2 * _TILE + at]) / f32(3)
        lines[at], lines[_TILE + at] = across, down
        lines[2 * _TILE + at], lines[3 * _TILE + at] = x * across + y * down, x * down - y * across
        lines[4 * _TILE + at], lines[5 * _TILE + at] = x * across - y * down, x * down + y * across
        lines[6 * _TILE + at], lines[7 * _TILE + at] = value * weight, alpha * weight
        lines[8 * _TILE + at] = (value - grey) * weight
        lines[9 * _TILE + at] = value * (f32(1) - value / max(alpha, f32(0.02))) * weight
        lines[10 * _TILE + at] = (following[at] - last[at]) * weight
        lines[11 * _TILE + at] = change * weight
        lines[12 * _TILE + at] = own[16 * _TILE + at] * f32(0.5) * weight
    return bool(used)


@loose_helper
def _multiply(lines: Image, size: int, sums: NDArray[np.float64]) -> None:
    """Each line by itself and all after it, four at a time."""
    for first in range(_COUNT):
        for second in range(first, _COUNT, 4):
            one, others = lines[first * _TILE :], lines[second * _TILE :]
            a = b = c = d = f32(0)
            for x in range(size):
                a, b = a + one[x] * others[x], b + one[x] * others[_TILE + x]
                c, d = c + one[x] * others[2 * _TILE + x], d + one[x] * others[3 * _TILE + x]
            for at, total in enumerate((a, b, c, d)):
                sums[first, second + at] += total
        for second in range(first):
            sums[first, second] = sums[second, first]


@kernel
def _products(
    images: Image,
    around: NDArray[np.intp],
    cells: Cells,
    places: Image,
    scratch: tuple[Image, ...],
    sums: NDArray[np.float64],
) -> None:
    middle, found, lines = scratch
    for step in range(len(around)):
        a, b = images[around[step, 1]], images[around[step, 2]]
        for x in range(middle.size):
            middle[x] = (a[x] + b[x]) * f32(0.5)
        for start in range(0, len(cells), _TILE):
            end = min(start + _TILE, len(cells))
            _gather((images[around[step, 0]], a, b, images[around[step, 3]]), middle, cells[start:end], found)
            for channel in range(4):
                if _fill(found, channel, (places[0][start:end], places[1][start:], places[2][start:]), lines):
                    _multiply(lines, end - start, sums[step, channel])
