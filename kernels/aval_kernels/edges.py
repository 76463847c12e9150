"""Which way a reduced frame's edges run, and how they are drawn."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from aval_kernels.compiling import loose_kernel
from aval_kernels.image import Image, flat

_FLAT = f32(0.006)  # a slope that counts as half flat


class Edges(NamedTuple):
    """Sums over the inner cells, where a slope is the complex number z.

    `bends` are the squared second differences, across and down. `turns` has the real and imaginary parts of
    zⁿ / |z|ⁿ⁻², for n = 2, 3 and 4.
    """

    length: float  # |z|
    energy: float  # |z|²
    flat: float  # alpha, where there is no slope
    haze: float  # alpha (1 - alpha)
    bends: list[float]
    turns: list[float]


def edges(image: Image) -> Edges:
    """Of the mean of the four channels, so that an outline counts, even a black one."""
    if image.ndim != 3:
        raise ValueError("an image must have rows and columns")
    sums = np.zeros(12, np.float32)
    _edges(flat(image), np.empty((2, *image.shape[:2]), np.float32), sums)
    length, energy, level, haze, *rest = sums.tolist()
    return Edges(length, energy, level, haze, rest[:2], rest[2:])


@loose_kernel
def _edges(image: Image, planes: Image, sums: Image) -> None:
    rows, columns = planes.shape[1:]
    for y in range(rows):
        cells, grey, alpha = image[4 * y * columns :], planes[0, y], planes[1, y]
        for x in range(columns):
            alpha[x] = cells[4 * x + 3]
            grey[x] = (cells[4 * x] + cells[4 * x + 1] + cells[4 * x + 2] + cells[4 * x + 3]) * f32(0.25)
    length = energy = level = haze = wide = tall = re2 = im2 = re3 = im3 = re4 = im4 = f32(0)
    for y in range(1, rows - 1):
        above, own, below, alpha = planes[0, y - 1], planes[0, y], planes[0, y + 1], planes[1, y]
        for x in range(columns - 2):
            left, middle, right, up, down = own[x], own[x + 1], own[x + 2], above[x + 1], below[x + 1]
            re, im, cover = right - left, down - up, alpha[x + 1]
            square = re * re + im * im
            inverse = f32(1) / np.sqrt(square + f32(1e-9))
            a, b = re * re - im * im, f32(2) * re * im
            length, energy = length + square * inverse, energy + square
            level += cover * _FLAT * _FLAT / (square + _FLAT * _FLAT)
            haze += cover * (f32(1) - cover)
            across, along = left + right - middle - middle, up + down - middle - middle
            wide, tall, re2, im2 = wide + across * across, tall + along * along, re2 + a, im2 + b
            re3, im3 = re3 + (a * re - b * im) * inverse, im3 + (a * im + b * re) * inverse
            re4, im4 = re4 + (a * a - b * b) * inverse * inverse, im4 + f32(2) * a * b * inverse * inverse
    for at, total in enumerate((length, energy, level, haze, wide, tall, re2, im2, re3, im3, re4, im4)):
        sums[at] = total
