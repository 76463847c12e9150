"""Where a reduced frame differs from a backdrop."""

import numba
import numpy as np
from numpy import float32 as f32

from aval_kernels.compiling import helper, kernel
from aval_kernels.image import FLOATS, Image, flat, three


def stand_out(image: Image, backdrop: Image, border: Image, dark: float) -> Image:
    """(3, rows, columns): each cell's largest difference from the backdrop in any channel; and the least and
    the greatest of its channels over the backdrop's.

    The image is first exposed to give its outermost cells the mean colour `border`. `dark` is added to both.
    """
    if image.shape != backdrop.shape or image.ndim != 3 or not image.size:
        raise ValueError("the image and the backdrop must have one size")
    found = np.empty((3, image.size // 4), np.float32)
    _stand_out(flat(image), image.shape[1], flat(backdrop), three(border), dark, found)
    return found.reshape(3, *image.shape[:2])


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
