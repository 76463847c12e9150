"""From YUV to RGBA in floating point, as a player's shader does it."""

import numpy as np
from numpy import float32 as f32
from numpy import uint32 as u32
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel
from aval_kernels.plane import Rows, Samples, row, rows_of

Floats = NDArray[np.float32]


def shaded(luma: Samples, blue: Floats, red: Floats, to_levels: Floats) -> NDArray[np.uint32]:
    """Opaque pixels, from planes of one size. `to_levels` takes Y, U, V and 1 to sRGB from 0 to 255."""
    if not luma.shape == blue.shape == red.shape or to_levels.shape != (3, 4):
        raise ValueError("the planes must have one size, and the matrix must be 3 by 4")
    pixels = np.empty(luma.shape, np.uint32)
    blue, red, matrix = (np.ascontiguousarray(part, np.float32) for part in (blue, red, to_levels))
    _shade(rows_of(luma), blue, red, matrix, pixels)
    return pixels


@helper
def _level(weights: tuple[np.float32, ...], y: np.float32, u: np.float32, v: np.float32) -> np.uint32:
    value = weights[0] * y + weights[1] * u + weights[2] * v + weights[3]
    return u32(np.rint(min(max(value, f32(0)), f32(255))))


@kernel
def _shade(luma: Rows, blues: Floats, reds: Floats, matrix: Floats, pixels: NDArray[np.uint32]) -> None:
    red = matrix[0, 0], matrix[0, 1], matrix[0, 2], matrix[0, 3]
    green = matrix[1, 0], matrix[1, 1], matrix[1, 2], matrix[1, 3]
    blue = matrix[2, 0], matrix[2, 1], matrix[2, 2], matrix[2, 3]
    for at in range(len(pixels)):
        ys, us, vs, out = row(luma, at), blues[at], reds[at], pixels[at]
        for x in range(out.size):
            y, u, v = f32(ys[x]), us[x], vs[x]
            colour = (
                _level(red, y, u, v) | u32(_level(green, y, u, v) << 8) | u32(_level(blue, y, u, v) << 16)
            )
            out[x] = colour | u32(0xFF000000)
