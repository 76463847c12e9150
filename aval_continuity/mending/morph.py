"""A picture part of the way from one to another: by optical flow, or in its noise alone."""

import cv2
import numpy as np

from aval_continuity.features.images import LUMA, Image, largest_change
from aval_continuity.media.convert import Original
from aval_continuity.mending.pixels import (
    box_around,
    cropped,
    extent,
    from_premultiplied,
    premultiplied,
    softened,
)

_LEAST_SIDE, _MOST_SIDE = 160, 640  # pixels, of the pictures in which flow is found
_FAR = 0.03  # of a picture's side
_TRACING = 4  # steps of the search for where a pixel came from
_NOISE = 3  # times the RMS difference between two frames; what is more is motion
_RESTS = 0.04  # from 0 to 1, after a blur, within which a part of the picture has not moved


def morph(a: Original, b: Original, share: float, flows: bool = True) -> Original:
    """The two are mixed. If it `flows`, each is first moved part of the way to the other."""
    images = premultiplied(a), premultiplied(b)
    result = np.asarray(cv2.addWeighted(images[0], 1 - share, images[1], share, 0), np.float32)
    if flows:
        box = box_around(np.asarray(cv2.absdiff(*images), np.float32), 0.2)
        cropped(result, box)[:] = between(cropped(images[0], box), cropped(images[1], box), share)
    return from_premultiplied(result, a.dtype)


def between(a: Image, b: Image, share: float) -> Image:
    """As `morph`, for premultiplied images."""
    sides = (
        _carried(a, best_flow(a, b) * np.float32(share)),
        _carried(b, best_flow(b, a) * np.float32(1 - share)),
    )
    return np.asarray(cv2.addWeighted(sides[0], 1 - share, sides[1], share, 0), np.float32)


def best_flow(a: Image, b: Image) -> Image:
    """The search loses a subject that moves by more than its own width, unless it starts from there."""
    flows = [flow(a, b)]
    shift = np.rint(extent(b)[0] - extent(a)[0]).astype(np.float32)
    if np.hypot(*shift) > _FAR * max(a.shape[:2]):
        flows.append(flow(a, sampled(b, np.broadcast_to(shift, flows[0].shape))) + shift)
    return min(flows, key=lambda moves: cv2.norm(sampled(b, moves), a)) if flows[1:] else flows[0]


def flow(a: Image, b: Image) -> Image:
    """Where each pixel of `a` goes, by dense inverse search (Kroeger, Timofte, Dai and Van Gool, 2016)."""
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    first, second = _grey(a), _grey(b)
    search.setFinestScale(0 if max(first.shape) <= 2 * _LEAST_SIDE else 1)
    field = search.calc(first, second, np.zeros((*first.shape, 2), np.float32))
    size = a.shape[1::-1]
    return np.asarray(cv2.resize(field, size) * np.divide(size, first.shape[::-1], dtype=np.float32))


def sampled(image: Image, moves: Image, method: int = cv2.INTER_LINEAR) -> Image:
    """Each pixel shows the one that is so far from it."""
    across, down = (np.arange(side, dtype=np.float32) for side in image.shape[1::-1])
    places = moves[..., 0] + across, moves[..., 1] + down[:, None]
    return np.asarray(cv2.remap(image, *places, method, None, cv2.BORDER_REPLICATE), np.float32)


def _grey(image: Image) -> Original:
    """Alpha counts too, so that a dark subject stands out from nothing."""
    grey, longer = cv2.transform(image, np.append(0.75 * LUMA, 0.25)[None]), max(image.shape[:2])
    scale = np.clip(longer, _LEAST_SIDE, _MOST_SIDE) / longer
    size = [max(round(side * scale), 32) for side in grey.shape[::-1]]
    resized = cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    return np.asarray(cv2.convertScaleAbs(resized, alpha=255), np.uint8)


def _carried(image: Image, moves: Image) -> Image:
    """`moves` says where each pixel goes. To fill every pixel, each is traced back to where it came from."""
    back = -moves
    for _ in range(_TRACING - 1):
        back = -sampled(moves, back)
    return sampled(image, back, cv2.INTER_CUBIC).clip(0, 1)


def noise_faded(pixels: Original, own: Original, other: Original, share: float) -> Original:
    """With a share of the noise of `other` in place of that of `own`, wherever it rests as `own` does."""
    image, ours, theirs = map(premultiplied, (pixels, own, other))
    noise = theirs - ours
    most = _NOISE * float(np.sqrt(np.square(noise).sum() / max(np.count_nonzero(noise), 1)))
    rests = np.exp(
        -np.square(softened(largest_change(softened(image, 1.5), softened(ours, 1.5)), 2) / _RESTS)
    )
    return from_premultiplied(image + noise.clip(-most, most) * (rests * share)[..., None], pixels.dtype)
