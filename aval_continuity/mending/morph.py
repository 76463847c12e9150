"""A picture part of the way from one to another: by optical flow, by a dissolve, or in its noise alone."""

from itertools import chain

import cv2
import numpy as np

from aval_continuity.features.images import LEVEL, LUMA, Image, largest_change
from aval_continuity.media.convert import Original
from aval_continuity.mending.pixels import (
    box_around,
    cropped,
    extent,
    from_premultiplied,
    premultiplied,
    softened,
    spread,
)

_LEAST_SIDE, _MOST_SIDE = 160, 640  # pixels, of the pictures in which flow is found
_FAR = 0.03  # of a picture's side
_TRACING = 4  # steps of the search for where a pixel came from
_NEARBY, _BROAD = 0.05, 0.1  # of a picture's side: over which a path is judged, and a broad one smoothed
_STILL = 0.3  # trust in no motion at all, which a thin thing that moves far would also seem to have
_OWN_MOTION = 3  # times the gap at a seam, nearby: a difference that is left wholly undissolved
_NOISE = 3  # times the RMS difference between two frames; what is more is motion
_RESTS = 0.04  # from 0 to 1, after a blur, within which a part of the picture has not moved


def morph(a: Original, b: Original, share: float) -> Original:
    """The two are mixed, once each is moved part of the way to the other."""
    images = premultiplied(a), premultiplied(b)
    result = np.asarray(cv2.addWeighted(images[0], 1 - share, images[1], share, 0), np.float32)
    box = box_around(np.asarray(cv2.absdiff(*images), np.float32), 0.2)
    cropped(result, box)[:] = between(cropped(images[0], box), cropped(images[1], box), share)
    return from_premultiplied(result, a.dtype)


def dissolve(a: Original, b: Original, share: float, own: Original, goal: Original) -> Original:
    """The two are mixed, but not where they differ far more than `own` and `goal` do, at the seam.

    That is motion which meets the other side by itself, and would be seen twice. If they differ no more than
    at the seam, but only elsewhere, it is the gap that has moved.
    """
    ours, theirs = premultiplied(a), premultiplied(b)
    change, gap = largest_change(ours, theirs), largest_change(premultiplied(own), premultiplied(goal))
    excess = change / (_OWN_MOTION * _greatest_near(gap) + LEVEL)
    is_motion = np.clip(2 * softened(change).max() / (softened(gap).max() + LEVEL) - 2.2, 0, 1)
    kept = is_motion * (2 * _greatest_near(excess.clip(0.5, 1)) - 1)
    return from_premultiplied(ours + (theirs - ours) * (share * (1 - kept))[..., None], a.dtype)


def _greatest_near(values: Image) -> Image:
    reach = np.ones((round(_NEARBY * max(values.shape)) | 1,) * 2, np.uint8)
    return spread(np.asarray(cv2.dilate(values, reach), np.float32), _NEARBY / 2)


def between(a: Image, b: Image, share: float) -> Image:
    """As `morph`, for premultiplied images.

    Each pixel lies on a path from one to the other. Of several guesses at that, each counts by how well its
    two ends agree nearby. So where the flow is lost, the result is soft and not shredded.
    """
    forwards, backwards = _through(best_flow(a, b), share), -_through(best_flow(b, a), 1 - share)
    change = largest_change(a, b)[..., None] + np.float32(1e-3)
    broad = spread((forwards + backwards) / 2 * change, _BROAD) / spread(change, _BROAD)[..., None]
    ends = (_ends_of(path, a, b, share) for path in (forwards, backwards, broad))
    total, weights = np.zeros_like(a), np.zeros_like(change)
    for (first, second), trust in zip(chain(ends, [(a, b)]), (1, 1, 1, _STILL), strict=True):
        misfit = spread(np.vecdot(first - second, first - second), _NEARBY)[..., None]
        weights += (weight := trust / (misfit + 1e-4))
        total += cv2.addWeighted(first, 1 - share, second, share, 0) * weight
    return (total / weights).clip(0, 1)


def _ends_of(path: Image, a: Image, b: Image, share: float) -> tuple[Image, Image]:
    behind, ahead = path * np.float32(-share), path * np.float32(1 - share)
    return sampled(a, behind, cv2.INTER_CUBIC), sampled(b, ahead, cv2.INTER_CUBIC)


def _through(moves: Image, share: float) -> Image:
    """`moves` says where each pixel goes. This has, for each, the move that is there `share` of its way."""
    found = moves
    for _ in range(_TRACING - 1):
        found = sampled(moves, found * np.float32(-share))
    return found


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


def noise_faded(pixels: Original, own: Original, other: Original, share: float) -> Original:
    """With a share of the noise of `other` in place of that of `own`, wherever it rests as `own` does."""
    image, ours, theirs = map(premultiplied, (pixels, own, other))
    noise = theirs - ours
    most = _NOISE * float(np.sqrt(np.square(noise).sum() / max(np.count_nonzero(noise), 1)))
    rests = np.exp(
        -np.square(softened(largest_change(softened(image, 1.5), softened(ours, 1.5)), 2) / _RESTS)
    )
    return from_premultiplied(image + noise.clip(-most, most) * (rests * share)[..., None], pixels.dtype)
