"""How much fine detail a reduced frame has."""

import math

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from aval_kernels.compiling import helper, loose_kernel
from aval_kernels.image import Image, flat, mirrored

_SIGMA = 0.8  # cells
_SIDE = 1 / (2 + math.exp(1 / (2 * _SIGMA**2)))  # the outer two of three weights


def detail(image: Image) -> tuple[float, float]:
    """The distance from the image to its Gaussian blur over 3 cells; and from that to its own mean over 5.

    The picture is mirrored at its edges.
    """
    if image.ndim != 3 or not image.size:
        raise ValueError("an image must have rows and columns")
    rows, squares = flat(image).reshape(len(image), -1), np.zeros(2)
    _detail(rows, np.empty_like(rows), np.empty(rows.shape[1] + 16, np.float32), squares)
    return math.sqrt(squares[0]), math.sqrt(squares[1])


@helper
def _mirror_ends(line: Image) -> None:
    """Two cells at each end."""
    columns = line.size // 4 - 4
    for cell in (-2, -1, columns, columns + 1):
        for channel in range(4):
            line[8 + 4 * cell + channel] = line[8 + 4 * mirrored(cell, columns) + channel]


@loose_kernel
def _detail(image: Image, once: Image, line: Image, squares: NDArray[np.float64]) -> None:
    (rows, size), side, middle = image.shape, f32(_SIDE), f32(1 - 2 * _SIDE)
    for y in range(rows):
        above, own, below, total = (
            image[mirrored(y - 1, rows)],
            image[y],
            image[mirrored(y + 1, rows)],
            f32(0),
        )
        for x in range(size):
            line[8 + x] = middle * own[x] + side * (above[x] + below[x])
        _mirror_ends(line)
        for x in range(size):
            once[y, x] = blurred = middle * line[8 + x] + side * (line[4 + x] + line[12 + x])
            total += (blurred - own[x]) * (blurred - own[x])
        squares[0] += total
    for y in range(rows):
        a, b, own = once[mirrored(y - 2, rows)], once[mirrored(y - 1, rows)], once[y]
        c, d, total = once[mirrored(y + 1, rows)], once[mirrored(y + 2, rows)], f32(0)
        for x in range(size):
            line[8 + x] = a[x] + b[x] + own[x] + c[x] + d[x]
        _mirror_ends(line)
        for x in range(size):
            lost = (line[x] + line[4 + x] + line[8 + x] + line[12 + x] + line[16 + x]) * f32(1 / 25) - own[x]
            total += lost * lost
        squares[1] += total
