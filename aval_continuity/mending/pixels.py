"""Between a source's own pixels and the premultiplied images in which pictures are moved and mixed."""

import cv2
import numpy as np
from numpy.typing import DTypeLike

from aval_continuity.features.images import Box, Image, Values
from aval_continuity.media.convert import Original
from aval_continuity.results import Region

_DEPTHS = {np.dtype(np.uint8): cv2.CV_8U, np.dtype(np.uint16): cv2.CV_16U}
_STIRS = 0.03  # from 0 to 1: a pixel that varies by less shows only noise


def top_of(pixels: Original) -> int:
    return int(np.iinfo(pixels.dtype).max)


def is_opaque(pixels: Original) -> bool:
    return bool(cv2.minMaxLoc(cv2.extractChannel(pixels, 3))[0] == top_of(pixels))


def fills_canvas(pixels: Original) -> bool:
    """Whether it is a whole scene, and no subject on nothing."""
    return bool(pixels[[0, 0, -1, -1], [0, -1, 0, -1], 3].min() > top_of(pixels) // 2)


def as_fractions(pixels: Original) -> Image:
    return np.multiply(pixels, np.float32(1 / top_of(pixels)), dtype=np.float32)


def as_levels(fractions: Image, depth: DTypeLike) -> Original:
    kind = np.dtype(depth)
    return cv2.addWeighted(fractions, np.iinfo(kind.name).max, fractions, 0, 0, dtype=_DEPTHS[kind])


def premultiplied(pixels: Original) -> Image:
    image = as_fractions(pixels)
    if not is_opaque(pixels):
        image[..., :3] *= image[..., 3:]
    return image


def from_premultiplied(image: Image, depth: DTypeLike) -> Original:
    if (alpha := image[..., 3:]).min() < 1:
        image = np.dstack([image[..., :3] / np.maximum(alpha, 1e-6), alpha])
    pixels = as_levels(image, depth)
    pixels[pixels[..., 3] == 0] = 0
    return pixels


def conformed(pixels: Original, size: tuple[int, ...], depth: DTypeLike) -> Original:
    """With this width, height and depth."""
    if pixels.shape[1::-1] == size:
        return pixels if pixels.dtype == depth else as_levels(as_fractions(pixels), depth)
    method = cv2.INTER_AREA if size[0] < pixels.shape[1] else cv2.INTER_CUBIC
    if is_opaque(pixels):
        return conformed(cv2.resize(pixels, size, interpolation=method), size, depth)
    return from_premultiplied(
        np.asarray(cv2.resize(premultiplied(pixels), size, interpolation=method)), depth
    )


def within(image: Image, side: int) -> Image:
    """Reduced, if need be, until neither side is longer."""
    if (scale := side / max(image.shape[:2])) >= 1:
        return image
    size = [max(round(length * scale), 1) for length in image.shape[1::-1]]
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.float32)


def softened(image: Image, sigma: float = 0.8) -> Image:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma), np.float32)


def spread(image: Image, reach: float) -> Image:
    """Blurred over a share of its side, as quickly for any."""
    size = (round(reach * max(image.shape[:2])) | 1,) * 2
    return np.asarray(cv2.blur(cv2.blur(image, size), size), np.float32)


def box_around(differences: Image, margin: float) -> Box:
    """Around all that is more than noise, with a share of its size to spare. With none, the whole."""
    rows, columns = differences.shape[:2]
    x, y, width, height = cv2.boundingRect((differences.max(axis=2) > _STIRS).view(np.uint8))
    if not width:
        return 0, 0, columns, rows
    spare = int(margin * max(width, height)) + 4
    left, top = max(x - spare, 0), max(y - spare, 0)
    return left, top, min(x + width + spare, columns) - left, min(y + height + spare, rows) - top


def grown(box: Box, share: float) -> Box:
    """By a share of its shorter side, all round."""
    x, y, width, height = box
    spare = round(share * min(width, height)) + 1
    left, top = max(x - spare, 0), max(y - spare, 0)
    return left, top, x + width + spare - left, y + height + spare - top


def cropped(pixels: Original, box: Box) -> Original:
    return pixels[box[1] : box[1] + box[3], box[0] : box[0] + box[2]]


def extent(image: Image) -> tuple[Values, float]:
    """Of what differs from the border: its centre, from the image's own, and its radius."""
    border = np.median(np.vstack([image[0], image[-1], image[:, 0], image[:, -1]]), axis=0)
    weights = (np.abs(image - border).max(axis=2) - 0.04).clip(1e-6, 0.15)
    sums = cv2.moments(weights.astype(np.float64))  # it would take two columns of float32 for a contour
    centre = np.array([sums["m10"], sums["m01"]]) / sums["m00"] + 0.5 - np.divide(image.shape[1::-1], 2)
    return centre, float(np.sqrt((sums["mu20"] + sums["mu02"]) / sums["m00"])) + 0.5


def feathered(region: Region, shape: tuple[int, ...], scale: float) -> Image:
    """1 over the region, and falling smoothly to 0 around it."""
    margin = scale * (0.1 * min(region.width, region.height) + 3)
    outside = [
        np.abs(np.arange(side) + 0.5 - scale * (start + length / 2)) - scale * length / 2
        for side, start, length in ((shape[0], region.y, region.height), (shape[1], region.x, region.width))
    ]
    down, across = (np.cos(np.clip(beyond / margin, 0, 1) * np.pi) / 2 + 0.5 for beyond in outside)
    return np.asarray(cv2.threshold(np.outer(down, across), 1e-6, 0, cv2.THRESH_TOZERO)[1], np.float32)
