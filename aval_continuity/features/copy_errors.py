"""How a copy of a picture differs from its original: in places, in position and in colour."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features.images import LEVEL, Image, Values

_SHADES = 4  # a palette has this many bins along each of red, green and blue
_STAGGERS = 4  # one more than the channels, so that in one set no channel is near an edge
_WIDE = 3  # times the blur, for differences that are faint but broad
_TINY = 1e-6


class Displacement(NamedTuple):
    """`cells` is across, down, and outwards from the subject's middle. It explains this `share` of the error.

    `doubt` is its standard error, in cells.
    """

    cells: Values
    share: float
    doubt: float


class Palette(NamedTuple):
    """For each bin of the original's colours: the cells in it, and the sum of their errors in RGBA levels.

    Both are there for several staggered sets of bins, since a regrade may carry a colour over a bin's edge.
    """

    cells: Values
    errors: Values

    @classmethod
    def of(cls, parts: Iterable["Palette"]) -> "Palette":
        cells, errors = zip(*parts, strict=True)
        return cls(np.sum(cells, axis=0), np.sum(errors, axis=0))


class CopyErrors(NamedTuple):
    """In levels of 255. All but `damage` are taken after a blur, which removes most of an encoder's noise.

    `damage` is the RMS of what the blur removed, as far as the loss of detail accounts for it.
    `cast` is the error of the mean colour. Without that, `rms` is the error and `spot` its largest.
    `patch` is the largest after a wider blur, without any linear change of colour.
    `nearest` is the least `rms` against the frames beside the original.
    """

    damage: float
    cast: float
    rms: float
    spot: float
    patch: float
    nearest: float
    displacement: Displacement
    palette: Palette


def copy_errors(
    original: Image, copy: Image, beside: Sequence[Image], blur: float, noise: float
) -> CopyErrors:
    """The images are premultiplied RGBA. A copy may gain `noise` levels RMS while it loses no detail."""
    cover = np.maximum(original[..., 3], copy[..., 3])
    area = max(float(cover.sum()), 1)

    def levels(image: Image) -> float:
        return cv2.norm(image) / math.sqrt(3 * area) / LEVEL

    soft_original, soft_copy = _soft(original, blur), _soft(copy, blur)
    change = soft_copy - soft_original
    # An encoder errs by about as much as the detail that it loses. Another picture has detail of its own.
    lost = math.sqrt(max(levels(original - soft_original) ** 2 - levels(copy - soft_copy) ** 2, 0))
    cast = np.array(cv2.sumElems(change), np.float32) / area
    tint = _soft(cover, blur)[..., None] * cast
    rest = change - tint
    recoloured = cv2.transform(soft_original, _colour_fit(soft_original[::2, ::2], change[::2, ::2]))
    return CopyErrors(
        damage=min(levels(copy - original - change), max(lost, noise)),
        cast=float(np.abs(cast).max()) / LEVEL,
        rms=levels(rest),
        spot=cv2.norm(rest, cv2.NORM_INF) / LEVEL,
        patch=cv2.norm(_soft(change - np.asarray(recoloured, np.float32), _WIDE * blur), cv2.NORM_INF)
        / LEVEL,
        nearest=min((levels(soft_copy - tint - _soft(other, blur)) for other in beside), default=math.inf),
        displacement=_displacement(soft_original, change, blur),
        palette=_palette(soft_original[::2, ::2], soft_copy[::2, ::2]),
    )


class Grading(NamedTuple):
    """The `levels` by which the same colours err differently in two copies.

    Such colours are this `shared` part of each, and `flatness` is the commonest one's part of those.
    """

    levels: float
    shared: float
    flatness: float


def palettes_apart(a: Palette, b: Palette) -> Grading:
    """A conversion errs differently on each colour, so only like is compared with like."""
    common = np.minimum(*(cells / max(cells[0].sum(), _TINY) for cells, _ in (a, b)))
    shared = common[best := common.sum(axis=1).argmax()]
    first, second = (errors[best] / np.maximum(cells[best], _TINY)[:, None] for cells, errors in (a, b))
    weights, apart = shared / max(shared.sum(), _TINY), first - second
    # A change of contrast cancels over the bins. So does noise, which is why the sizes count for less.
    levels = max(np.abs(weights @ apart).max(), (weights @ np.abs(apart)).max() / 2)
    return Grading(float(levels), float(shared.sum()), float(weights.max()))


def _soft(image: Image, sigma: float) -> Image:
    taps = 2 * math.ceil(2.5 * sigma) + 1
    return np.asarray(cv2.GaussianBlur(image, (taps, taps), sigma), np.float32)


def _colour_fit(colours: Image, values: Image) -> Values:
    """The matrix that best takes each cell's RGBA to its `values`, by least squares."""
    given, wanted = (part.reshape(-1, part.shape[2]).astype(np.float64) for part in (colours, values))
    return np.asarray(np.linalg.solve(given.T @ given + _TINY * np.eye(4), given.T @ wanted).T, np.float64)


def _displacement(original: Image, change: Image, blur: float) -> Displacement:
    """Least squares on the gradients (Lucas and Kanade, 1981), less any linear change of colour."""
    across, down = (cv2.Sobel(original, -1, *axis, ksize=1, scale=0.5)[::2, ::2] for axis in ((1, 0), (0, 1)))
    edges = (np.square(across) + np.square(down)) @ np.ones(4, np.float32)
    weights = edges / max(float(edges.sum()), _TINY)
    y, x = (axis - (axis * weights).sum() for axis in np.indices(edges.shape, np.float32))
    radius = max(math.sqrt(((x * x + y * y) * weights).sum()), 1)
    outwards = (across * x[..., None] + down * y[..., None]) / radius
    colours, parts = (
        original[::2, ::2],
        np.concatenate([across, down, outwards, change[::2, ::2]], 2, dtype=np.float32),
    )
    columns = parts.reshape(-1, 16) - colours.reshape(-1, 4) @ _colour_fit(colours, parts).T
    sums = np.einsum("icjc->ij", (columns.T @ columns).reshape(4, 4, 4, 4))  # over the channels
    inverse = np.linalg.inv(sums[:3, :3] + (_TINY + 0.01 * np.trace(sums[:3, :3])) * np.eye(3))
    cells = inverse @ sums[:3, 3]
    error, explained = max(sums[3, 3], _TINY), cells @ sums[:3, 3]
    # Errors lie along the edges, and the blur has tied each to its neighbours.
    samples = max(4 / max(float(np.square(weights).sum()), _TINY) / (4 * math.pi * blur**2), 1)
    direction = cells / max(float(np.linalg.norm(cells)), _TINY)
    doubt = math.sqrt(max(error - explained, 0) * (direction @ inverse @ direction) / samples)
    return Displacement(-cells, float(explained / error), doubt)


def _palette(original: Image, copy: Image) -> Palette:
    """Cells at the outline count for little: compression mixes their colour with what lies outside."""
    pair = np.stack([original.reshape(-1, 4), copy.reshape(-1, 4)])
    weights = np.square(np.square(pair[..., 3].min(axis=0)))
    pair[..., :3] /= np.maximum(pair[..., 3:], LEVEL)
    shades, side = pair[0, :, :3].clip(0, 0.999) * _SHADES, _SHADES + 1
    sets = [(shades + n / _STAGGERS).astype(int) @ side ** np.arange(3) for n in range(_STAGGERS)]
    terms = weights, *(weights * error / LEVEL for error in (pair[1] - pair[0]).T)
    sums = np.array([[np.bincount(bins, term, side**3) for term in terms] for bins in sets], np.float64)
    return Palette(sums[:, 0], sums[:, 1:].transpose(0, 2, 1))
