"""Small operations on images."""

import math
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Image = NDArray[np.float32]
Values = NDArray[np.float64]
Real = TypeVar("Real", np.float32, np.float64)
Box = tuple[int, int, int, int]  # column, row, columns and rows

LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)  # ITU-R BT.709
GAMMA = 2.2  # the power that stands in for the sRGB curve: a gain g in light is g ** (1 / GAMMA) here
LEVEL = 1 / 255
DARK = 0.08  # sRGB; added before a logarithm, so that noise in the blacks stays small


def blurred(image: Image, sigma: float) -> Image:
    """Blurred by `sigma` cells, on a grid as coarse as that allows."""
    step = max(int(sigma + 0.75), 1)
    size = max(image.shape[1] // step, 1), max(image.shape[0] // step, 1)
    small = cv2.resize(image[: size[1] * step, : size[0] * step], size, interpolation=cv2.INTER_AREA)
    taps = 2 * math.ceil(2.5 * sigma / step) + 1
    return np.asarray(cv2.GaussianBlur(small, (taps, taps), sigma / step), np.float32)


def solid(cover: Image) -> Image:
    """Cover, with what is half transparent, as a baked shadow is, counting for little."""
    relative = cover / max(float(cover.max()), 1e-6)
    return np.asarray(np.square(np.square(relative)), np.float32)


def straight(pixels: Image) -> Image:
    """The three colours, with alpha divided out."""
    return np.asarray(pixels[..., :3] / np.maximum(pixels[..., 3:], 1e-3), np.float32)


def largest_change(a: Image, b: Image) -> Image:
    """For each cell, the change in whichever channel changes most."""
    red, green, blue, alpha = cv2.split(cv2.absdiff(a, b))
    return np.asarray(cv2.max(cv2.max(red, green), cv2.max(blue, alpha)), np.float32)


def warped(image: Image, shift: ArrayLike, factor: float = 1, anchor: tuple[float, float] = (0, 0)) -> Image:
    """Scaled about `anchor`, and then moved. All are in cells, counted from the first cell's corner."""
    offsets = np.add(shift, (1 - factor) * (np.array(anchor) - 0.5))
    matrix = np.array([[factor, 0, offsets[0]], [0, factor, offsets[1]]])
    moved = cv2.warpAffine(image, matrix, image.shape[1::-1], None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    return np.asarray(moved, np.float32).clip(0, 1)


def distances(vectors: NDArray[np.floating]) -> Values:
    """The Euclidean distance between each two rows."""
    return distances_within(centred(vectors.reshape(len(vectors), -1)))


def centred(rows: NDArray[Any]) -> NDArray[Any]:
    """Less the middle row: small numbers, so that little is lost to rounding."""
    return np.asarray(rows - rows[..., rows.shape[-2] // 2, None, :])


def distances_within(rows: NDArray[np.floating]) -> Values:
    """(..., rows, rows), from (..., rows, numbers) that are `centred`: |a - b|² = |a|² + |b|² - 2 a·b."""
    products = (rows @ rows.swapaxes(-1, -2)).astype(np.float64)
    own = products.diagonal(axis1=-2, axis2=-1)
    return np.asarray(np.sqrt(np.maximum(own[..., None] + own[..., None, :] - 2 * products, 0)), np.float64)


def median(values: NDArray[Real], axis: int = 0) -> NDArray[Real]:
    """By sorting, which numpy does several times faster than it partitions."""
    ordered, size = np.sort(np.moveaxis(values, axis, -1)), values.shape[axis]
    return np.asarray((ordered[..., size // 2] + ordered[..., (size - 1) // 2]) / 2, values.dtype)


def quantiles(profiles: NDArray[np.floating], levels: list[float]) -> Values:
    """Where each row of `profiles` reaches each share of its total, in fractional cells."""
    totals = np.cumsum(np.pad(profiles.astype(np.float64) + 1e-9, ((0, 0), (1, 0))), axis=1)
    edges = np.arange(totals.shape[1])
    return np.array([np.interp(np.multiply(levels, total[-1]), total, edges) for total in totals])
