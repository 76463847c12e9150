"""Between a source's own pixels and linear premultiplied light, in which pictures may be mixed and moved."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import DTypeLike

from aval_continuity.colours import colour_science
from aval_continuity.features.images import Image
from aval_continuity.media.convert import Original

_LEVELS = 65536
_GLIMPSE = 160  # pixels on the longer side


@cache
def _linear() -> Image:
    """The sRGB curve at every 16-bit level."""
    return np.asarray(colour_science().models.eotf_sRGB(np.linspace(0, 1, _LEVELS)), np.float32)


def as_fractions(pixels: Original) -> Image:
    return np.asarray(pixels / np.float32(np.iinfo(pixels.dtype).max), np.float32)


def as_levels(fractions: Image, depth: DTypeLike) -> Original:
    return np.asarray(np.rint(fractions.clip(0, 1) * np.iinfo(np.dtype(depth).name).max), depth)


def to_light(pixels: Original) -> Image:
    alpha = as_fractions(pixels[..., 3:])
    table = _linear()[:: (_LEVELS - 1) // np.iinfo(pixels.dtype).max]
    return np.dstack([table[pixels[..., :3]] * alpha, alpha])


def from_light(light: Image, depth: DTypeLike) -> Original:
    alpha = light[..., 3:].clip(0, 1)
    colour = light[..., :3] / np.maximum(light[..., 3:], 1e-6)
    encoded = np.searchsorted(_linear(), colour) / np.float32(_LEVELS - 1)
    pixels = as_levels(np.dstack([encoded, alpha]), depth)
    pixels[pixels[..., 3] == 0] = 0
    return pixels


def premultiplied(pixels: Original) -> Image:
    """In sRGB values, as the verdict sees pictures."""
    image = as_fractions(pixels)
    image[..., :3] *= image[..., 3:]
    return image


def glimpse(pixels: Original) -> Image:
    """Small and `premultiplied`, for comparing frames."""
    scale = min(_GLIMPSE / max(pixels.shape[:2]), 1)
    size = max(round(pixels.shape[1] * scale), 1), max(round(pixels.shape[0] * scale), 1)
    small = cv2.resize(premultiplied(pixels), size, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.GaussianBlur(small, (3, 3), 0.7), np.float32)
