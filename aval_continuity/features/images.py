"""Small operations on images."""

import math
from functools import lru_cache
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

import aval_kernels

Image = NDArray[np.float32]
Values = NDArray[np.float64]
Real = TypeVar("Real", np.float32, np.float64)
Box = tuple[int, int, int, int]  # column, row, columns and rows

LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)  # ITU-R BT.709
GAMMA = 2.2  # the power that stands in for the sRGB curve: a gain g in light is g ** (1 / GAMMA) here
LEVEL = 1 / 255
DARK = aval_kernels.DARK


def blurred(image: Image, sigma: float) -> Image:
    """Blurred by `sigma` cells, on a grid as coarse as that allows."""
    step = max(int(sigma + 0.75), 1)
    size = max(image.shape[1] // step, 1), max(image.shape[0] // step, 1)
    if step > 1:
        image = np.asarray(
            cv2.resize(image[: size[1] * step, : size[0] * step], size, interpolation=cv2.INTER_AREA),
            np.float32,
        )
    weights = _gaussian(sigma / step)
    return np.asarray(cv2.sepFilter2D(image, -1, weights, weights), np.float32)


@lru_cache(64)
def _gaussian(sigma: float) -> Image:
    """OpenCV takes as long to work these weights out as to blur a small image with them."""
    return np.asarray(cv2.getGaussianKernel(2 * math.ceil(2.5 * sigma) + 1, sigma, cv2.CV_32F), np.float32)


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


def warped(
    image: Image,
    shift: ArrayLike,
    factor: ArrayLike = 1,
    anchor: tuple[float, float] = (0, 0),
    method: int = cv2.INTER_LANCZOS4,
) -> Image:
    """Scaled about `anchor`, and then moved. All are in cells, counted from the first cell's corner.

    `factor` may differ across and down. OpenCV's cubic `method` takes a picture up to half as far again, for
    a small part of a cell.
    """
    factors = np.multiply(factor, (1, 1))
    matrix = np.column_stack([np.diag(factors), shift + (1 - factors) * np.subtract(anchor, 0.5)])
    moved = cv2.warpAffine(image, matrix, image.shape[1::-1], None, method, cv2.BORDER_REPLICATE)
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
    others = (other for other in range(values.ndim) if other != axis % values.ndim)
    ordered, size = values.transpose(*others, axis).copy(), values.shape[axis]
    ordered.sort()
    return np.asarray((ordered[..., size // 2] + ordered[..., (size - 1) // 2]) / 2, values.dtype)


def ranked_at(values: NDArray[np.floating], *levels: float) -> list[float]:
    """`np.quantile` of one row, which for a few thousand values takes several times as long."""
    ordered, last, found = np.sort(values), len(values) - 1, []
    for level in levels:
        place, share = divmod(level * last, 1)
        lower, upper = ordered.item(int(place)), ordered.item(min(int(place) + 1, last))
        found.append(lower + (upper - lower) * share)
    return found


def running_totals(values: NDArray[np.floating]) -> Values:
    """Along each row, from 0 before its first cell."""
    totals = np.zeros((len(values), values.shape[1] + 1))
    values.cumsum(axis=1, dtype=np.float64, out=totals[:, 1:])
    return totals


def row_sums(images: Image) -> Image:
    """(..., rows, 4), of (..., rows, columns, 4). Numpy is slow to add four numbers at a time."""
    sums = cv2.reduce(images.reshape(-1, *images.shape[-2:]), 1, cv2.REDUCE_SUM)
    return np.asarray(sums, np.float32).reshape(*images.shape[:-2], 4)


def quantiles(profiles: NDArray[np.floating], levels: list[float]) -> Values:
    """Where each row of `profiles` reaches each share of its total, in fractional cells."""
    totals = running_totals(profiles.astype(np.float64) + 1e-9)
    edges, wanted = np.arange(float(totals.shape[1])), totals[:, -1:] * levels
    return np.array([np.interp(own, total, edges) for own, total in zip(wanted, totals, strict=True)])
