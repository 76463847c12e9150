"""Where a reduced frame differs from a backdrop."""

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel
from aval_kernels.image import Image, flat, three

Exposure = tuple[Image, int, Image, float]  # a flat image, its columns, the border's colour and the noise

_TILE = 512  # cells that are exposed at once


def mark_standing_out(
    image: Image, backdrop: Image, border: Image, noise: float, clear: float, marks: NDArray[np.uint8]
) -> None:
    """Set `marks` where any colour is more than `clear` from the backdrop's, which is (3, rows, columns).

    The image is first exposed to give its outermost cells the mean colour `border`. `noise` is added to both.
    """
    if marks.shape != image.shape[:-1] or not marks.flags.c_contiguous:
        raise ValueError("there must be one mark for each cell")
    _mark(*_given(image, backdrop, border, noise), clear, marks.ravel())


def matte(
    image: Image, backdrop: Image, border: Image, noise: float, clear: float, shadow: tuple[float, float]
) -> Image:
    """From 0 where a cell is within `noise` of the backdrop, to 1 where `mark_standing_out` would mark it.

    A shadow gets half. It leaves each channel more than `shadow[0]` of the backdrop's, and less than all; and
    those shares are within `shadow[1]` of each other.
    """
    cover = np.empty(image.shape[:-1], np.float32)
    _matte(*_given(image, backdrop, border, noise), clear, shadow, cover.ravel())
    return cover


def _given(image: Image, backdrop: Image, border: Image, noise: float) -> tuple[Exposure, Image, Image]:
    if image.ndim != 3 or backdrop.shape != (3, *image.shape[:2]) or not image.size:
        raise ValueError("the image and the backdrop must have one size")
    exposure = flat(image), image.shape[1], three(border), float(noise)
    return (
        exposure,
        np.ascontiguousarray(backdrop, np.float32).reshape(3, -1),
        np.empty(4 * _TILE, np.float32),
    )


@helper
def _gains(exposure: Exposure) -> tuple[np.float32, np.float32, np.float32]:
    image, columns, border, noise = exposure
    rows, red, green, blue = image.size // 4 // columns, 0.0, 0.0, 0.0
    for count, step, across in ((columns, 4, 4 * (rows - 1) * columns), (rows, 4 * columns, 4 * columns - 4)):
        for cell in range(count):
            at = cell * step
            red += image[at] + image[at + across]
            green += image[at + 1] + image[at + across + 1]
            blue += image[at + 2] + image[at + across + 2]
    cells = 2 * (rows + columns)
    return (
        f32((border[0] + noise) / (red / cells + noise)),
        f32((border[1] + noise) / (green / cells + noise)),
        f32((border[2] + noise) / (blue / cells + noise)),
    )


@helper
def _separate(cells: Image, planes: Image) -> None:
    """Alpha too, since a loop that skips a channel does not vectorise."""
    for x in range(cells.size // 4):
        for channel in range(4):
            planes[channel * _TILE + x] = cells[4 * x + channel]


@kernel
def _mark(exposure: Exposure, backdrop: Image, planes: Image, clear: float, marks: NDArray[np.uint8]) -> None:
    to_red, to_green, to_blue = _gains(exposure)
    for start in range(0, marks.size, _TILE):
        _separate(exposure[0][4 * start : 4 * (start + _TILE)], planes)
        r, g, b, out = backdrop[0][start:], backdrop[1][start:], backdrop[2][start:], marks[start:][:_TILE]
        for x in range(out.size):
            red, green, blue = (
                planes[x] * to_red,
                planes[_TILE + x] * to_green,
                planes[2 * _TILE + x] * to_blue,
            )
            out[x] |= max(abs(red - r[x]), abs(green - g[x]), abs(blue - b[x])) > f32(clear)


@kernel
def _matte(
    exposure: Exposure,
    backdrop: Image,
    planes: Image,
    clear: float,
    shadow: tuple[float, float],
    cover: Image,
) -> None:
    noise, span, tiny = f32(exposure[3]), f32(clear - exposure[3]), f32(1e-3)
    to_red, to_green, to_blue = _gains(exposure)
    for start in range(0, cover.size, _TILE):
        _separate(exposure[0][4 * start : 4 * (start + _TILE)], planes)
        r, g, b, out = backdrop[0][start:], backdrop[1][start:], backdrop[2][start:], cover[start:][:_TILE]
        for x in range(out.size):
            red, green, blue = (
                planes[x] * to_red,
                planes[_TILE + x] * to_green,
                planes[2 * _TILE + x] * to_blue,
            )
            distance = max(abs(red - r[x]), abs(green - g[x]), abs(blue - b[x]))
            share = min(max(distance - noise, f32(0)) / span, f32(1))
            red, green, blue = red / (r[x] + tiny), green / (g[x] + tiny), blue / (b[x] + tiny)
            least, most = min(red, green, blue), max(red, green, blue)
            is_shadow = (most - least < f32(shadow[1])) & (least > f32(shadow[0])) & (most < f32(1))
            out[x] = share * f32(0.5) if is_shadow else share
