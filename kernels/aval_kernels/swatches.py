"""The finest detail of a picture, in small squares of it at full size."""

import numpy as np
from numpy import float32 as f32
from numpy import uint8, uintp
from numpy.typing import NDArray

from aval_kernels.compiling import helper, loose_kernel
from aval_kernels.image import Image
from aval_kernels.patch import PatchLike, check_patch
from aval_kernels.plane import Rows, Samples, rows_of

SWATCH = 32  # pixels a side, of which the outermost are only neighbours
_INNER, _BLOCK = SWATCH - 2, 6
_BLOCKS, _NUMBERS = _INNER // _BLOCK, 5
_IS_INNER = np.tile(np.pad(np.ones(_INNER, f32), 1), _INNER)

Corners = NDArray[np.intp]
_Scratch = tuple[Image, Image, Image]


def plane_swatches(
    luma: Samples, corners: Corners, *, span: int, alpha: tuple[Samples, int, int] | None = None
) -> Image:
    """(swatches, 5), in 8-bit levels of luma over a ground of mid grey. `corners` has each one's x and y.

    The numbers are the RMS of the second difference across, and down; the mean size of both; and the mean
    and the standard deviation of the means of 25 blocks. `span` is from black to white, in samples, and
    `alpha` is a plane with its values for clear and opaque.
    """
    cover, clear, opaque = alpha or (luma, 0, 0)
    is_inside = corners.min(initial=0) >= 0 and (corners <= np.subtract(luma.shape[::-1], SWATCH)).all()
    if corners.shape[1:] != (2,) or not is_inside or (cover.shape, cover.dtype) != (luma.shape, luma.dtype):
        raise ValueError("every swatch must lie within both planes")
    found, gain, grey = np.empty((len(corners), _NUMBERS), f32), 255 / span, 2.0 ** (span.bit_length() - 1)
    weights = (-clear * gain / (opaque - clear), gain / (opaque - clear)) if alpha else (gain, 0.0)
    _of_planes((rows_of(luma), rows_of(cover)), corners, grey, weights, _scratch(), found)
    return found


def patch_swatches(patch: PatchLike, corners: Corners) -> Image:
    """As `plane_swatches`."""
    check_patch(patch)
    if corners.shape[1:] != (2,):
        raise ValueError("a corner is an x and a y")
    found = np.empty((len(corners), _NUMBERS), f32)
    _of_patch(patch.pixels, corners - (patch.x, patch.y), patch.fill, _scratch(), found)
    return found


def _scratch() -> _Scratch:
    """A swatch as one row, since long loops vectorise; which of its middle rows' pixels count; and sums."""
    return np.empty(SWATCH * SWATCH, f32), _IS_INNER, np.empty(SWATCH, f32)


@loose_kernel
def _of_planes(
    planes: tuple[Rows, Rows],
    corners: Corners,
    grey: float,
    weights: tuple[float, float],
    scratch: _Scratch,
    found: Image,
) -> None:
    (lumas, step, _), (alphas, own_step, _), swatch = planes[0], planes[1], scratch[0]
    middle, least, more = f32(grey), f32(weights[0]), f32(weights[1])
    for at in range(len(corners)):
        left, top = corners[at, 0], corners[at, 1]
        for y in range(SWATCH):
            luma, alpha, out = uintp((top + y) * step + left), uintp((top + y) * own_step + left), y * SWATCH
            for x in range(SWATCH):  # an index without a sign needs no test, and so vectorises
                weight = least + more * f32(alphas[alpha + uintp(x)])
                swatch[uintp(out + x)] = (f32(lumas[luma + uintp(x)]) - middle) * weight
        _tally(scratch, found[at])


@helper
def _over_grey(pixel: int) -> np.float32:
    red, green, blue = f32(uint8(pixel)), f32(uint8(pixel >> 8)), f32(uint8(pixel >> 16))
    luma = f32(0.2126) * red + f32(0.7152) * green + f32(0.0722) * blue
    return (luma - f32(128)) * f32(uint8(pixel >> 24)) * f32(1 / 255)


@loose_kernel
def _of_patch(
    pixels: NDArray[np.uint32], corners: Corners, fill: int, scratch: _Scratch, found: Image
) -> None:
    ground, swatch = _over_grey(fill), scratch[0]
    for at in range(len(corners)):
        left, top = corners[at, 0], corners[at, 1]
        first, end = max(-left, 0), min(pixels.shape[1] - left, SWATCH)
        for x in range(swatch.size):
            swatch[x] = ground
        for y in range(max(-top, 0), min(len(pixels) - top, SWATCH) * (first < end)):
            own, out = pixels[top + y, left + first :], swatch[y * SWATCH + first :]
            for x in range(end - first):
                out[x] = _over_grey(own[x])
        _tally(scratch, found[at])


@helper
def _tally(scratch: _Scratch, found: Image) -> None:
    swatch, counts, sums = scratch
    left, own, right, below = (
        swatch[SWATCH - 1 :],
        swatch[SWATCH:],
        swatch[SWATCH + 1 :],
        swatch[2 * SWATCH :],
    )
    across, down, size, total, squares = f32(0), f32(0), f32(0), f32(0), f32(0)
    for x in range(counts.size):
        twice = own[x] + own[x]
        one, other = (twice - left[x] - right[x]) * counts[x], (twice - swatch[x] - below[x]) * counts[x]
        across, down, size = across + one * one, down + other * other, size + abs(one) + abs(other)
    for band in range(_BLOCKS):
        for x in range(SWATCH):
            column = f32(0)
            for y in range(_BLOCK):
                column += own[uintp((band * _BLOCK + y) * SWATCH + x)]
            sums[x] = column
        for block in range(_BLOCKS):
            mean = f32(0)
            for x in range(_BLOCK):
                mean += sums[1 + block * _BLOCK + x] * f32(1 / _BLOCK**2)
            total, squares = total + mean, squares + mean * mean
    share, mean = f32(1 / _INNER**2), total * f32(1 / _BLOCKS**2)
    found[0], found[1], found[2] = np.sqrt(across * share), np.sqrt(down * share), size * share / f32(2)
    found[3], found[4] = mean, np.sqrt(max(squares * f32(1 / _BLOCKS**2) - mean * mean, f32(0)))
