"""A picture part of the way from one to another, by optical flow."""

import cv2
import numpy as np

from aval_continuity.features.images import LUMA, Image
from aval_continuity.media.convert import Original
from aval_continuity.mending.light import from_light, premultiplied, to_light

_LEAST_SIDE, _MOST_SIDE = 256, 1024  # pixels, of the pictures in which flow is found
_TRACING = 4  # steps of the search for where a pixel came from


def morph(a: Original, b: Original, share: float) -> Original:
    """Each is moved part of the way along its flow, and the two are mixed in linear light."""
    grey = [_grey(pixels) for pixels in (a, b)]
    sides = [
        _carried(to_light(pixels), _flow(own, other, a.shape[1::-1]) * np.float32(part))
        for pixels, own, other, part in ((a, grey[0], grey[1], share), (b, grey[1], grey[0], 1 - share))
    ]
    return from_light(sides[0] * np.float32(1 - share) + sides[1] * np.float32(share), a.dtype)


def _grey(pixels: Original) -> Original:
    """Alpha counts too, so that a dark subject stands out from nothing."""
    image, longer = premultiplied(pixels), max(pixels.shape[:2])
    grey = 0.75 * image[..., :3] @ LUMA + 0.25 * image[..., 3]
    scale = np.clip(longer, _LEAST_SIDE, _MOST_SIDE) / longer
    size = [max(round(side * scale), 32) for side in grey.shape[::-1]]
    resized = cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    return np.asarray(cv2.convertScaleAbs(resized, alpha=255), np.uint8)


def _flow(a: Original, b: Original, size: tuple[int, ...]) -> Image:
    """In pixels of `size`, by dense inverse search (Kroeger, Timofte, Dai and Van Gool, 2016)."""
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    search.setFinestScale(0)
    field = search.calc(a, b, np.zeros((*a.shape, 2), np.float32))
    return np.asarray(cv2.resize(field, size) * np.divide(size, a.shape[::-1]), np.float32)


def _carried(light: Image, moves: Image) -> Image:
    """`moves` says where each pixel goes. To fill every pixel, each is traced back to where it came from."""
    here = origins = np.indices(light.shape[:2], np.float32)[::-1].transpose(1, 2, 0).copy()

    def sampled(image: Image, method: int) -> Image:
        return np.asarray(
            cv2.remap(image, origins, np.empty(0), method, None, cv2.BORDER_REPLICATE), np.float32
        )

    for _ in range(_TRACING):
        origins = here - sampled(moves, cv2.INTER_LINEAR)
    return sampled(light, cv2.INTER_CUBIC).clip(0, 1)
