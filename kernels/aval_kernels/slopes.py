"""How a picture would change under a small movement or grade, beside how it does change."""

import numba
import numpy as np
from numpy import float32 as f32

from aval_kernels.compiling import kernel
from aval_kernels.image import FLOATS, Image, flat

MOVEMENTS = "across", "down", "zoom", "tilt", "stretch", "shear"
GRADES = "gain", "red", "blue", "lift", "saturation", "curve", "hue", "opacity"
_ROWS = len(MOVEMENTS) + len(GRADES) + 2


def slope_products(frames: tuple[Image, Image, Image, Image], weights: Image) -> Image:
    """For the step between the middle two of four frames: the weighted product of each two of these images.

    First come the slopes, midway through the step, for `MOVEMENTS` (in cells, and as shares of the rows) and
    `GRADES`. The last two are the step's change, and that less the mean of the two steps beside it.
    """
    if weights.ndim != 2 or any(frame.shape[:-1] != weights.shape for frame in frames):
        raise ValueError("the frames and the weights must have one size")
    images = np.empty((4 * weights.size, _ROWS), np.float32)
    before, a, b, after = map(flat, frames)
    used = _fill(before, a, b, after, np.asarray(weights, np.float32).ravel(), weights.shape[1], images)
    return images[:used].T @ images[:used]


@kernel(FLOATS, FLOATS, FLOATS, FLOATS, FLOATS, numba.intp, numba.float32[:, ::1])
def _fill(before: Image, a: Image, b: Image, after: Image, weights: Image, columns: int, out: Image) -> int:
    rows, used, middle = weights.size // columns, 0, (a + b) * f32(0.5)
    for row in range(rows):
        y, up, down = f32((row + 0.5) / rows - 0.5), min(row, 1) * columns, min(rows - 1 - row, 1) * columns
        for column in range(columns):
            cell = row * columns + column
            at, weight = 4 * cell, weights[cell]
            if weight == 0:
                continue
            x, left, right = (
                f32((column + 0.5 - columns / 2) / rows),
                min(column, 1),
                min(columns - 1 - column, 1),
            )
            alpha = middle[at + 3]
            grey, unveil = (middle[at] + middle[at + 1] + middle[at + 2]) / f32(3), 1 / max(alpha, f32(0.02))
            for channel in range(4):
                here = at + channel
                across = (middle[here + 4 * right] - middle[here - 4 * left]) * f32(0.5) * weight
                downwards = (middle[here + 4 * down] - middle[here - 4 * up]) * f32(0.5) * weight
                change = (b[here] - a[here]) * weight
                if channel == 3 and alpha > f32(0.999) and across == downwards == change == 0:
                    continue
                value, colour, line = middle[here], weight * f32(channel < 3), out[used]
                line[0], line[1] = across, downwards
                line[2], line[3] = x * across + y * downwards, x * downwards - y * across
                line[4], line[5] = x * across - y * downwards, x * downwards + y * across
                line[6] = value * colour
                line[7], line[8] = value * weight * f32(channel == 0), value * weight * f32(channel == 2)
                line[9], line[10] = alpha * colour, (value - grey) * colour
                line[11] = value * (1 - value * unveil) * colour
                line[12] = (middle[at + (channel + 1) % 3] - middle[at + (channel + 2) % 3]) * colour
                line[13] = value * weight
                line[14] = change
                line[15] = f32(1.5) * change - (after[here] - before[here]) * f32(0.5) * weight
                used += 1
    return used
