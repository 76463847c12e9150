"""Whether all that changes in a step is noise, judged on pictures of the size that they were encoded."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import LEVEL, LUMA, Box, Image
from aval_continuity.thresholds import Threshold

Step = tuple[Image, Image]

_BLOCK = 8  # pixels: a codec's own unit of noise
_BLUR = (9, 7, 9)  # widths of boxes that make a Gaussian of 4 pixels, for an encoding without noise
_FLOW_PIXELS = 1_000_000  # in a larger picture, flow is found at half size
_BEYOND = Threshold(1.5, "times a block's change in the steps beside, from which it is renewed")
_WIDESPREAD = Threshold(0.15, "of the blocks that have any detail")
_STAYS_PUT = Threshold(0.6, "pixels that nearly all the renewed blocks may move, beyond the steps beside")
_OUTLASTS = Threshold(0.6, "of the change, that may outlast the blur")
_DRIFT = Threshold(2, "levels RMS that may outlast the blur anyhow: a codec rounds flat colours", "geometry")
_CAST = Threshold(2, "levels by which the mean colour, or the mean alpha, may change")
_SHARPER = Threshold(1.25, "times as much fine detail on one side as on the other")
_SPOT = Threshold(3, "times the noise, that the change in any one place may be after the blur")


class Renewal(NamedTuple):
    """`box` holds the renewed blocks, in pixels. The others are RMS levels.

    `levels` is the change in all that is not transparent, and `beside` the same in the steps beside.
    `within` is the change in the renewed blocks alone.
    """

    box: Box
    levels: float
    beside: float
    within: float


def renewal_in(step: Step, beside: Sequence[Step]) -> Renewal | None:
    """None unless much of the picture changes anew, stays where it is, and is mended by a blur."""
    before, after = step
    change = _by_block(after - before)
    usual = np.max([np.zeros_like(change), *(_by_block(b - a) for a, b in beside)], axis=0)
    renewed = change > np.maximum(_BEYOND * usual, LEVEL / 2)
    detailed = renewed | (_by_block(before - _blurred(before)) > LEVEL)
    if not renewed.any() or renewed.sum() < _WIDESPREAD * detailed.sum():
        return None
    noise = _rms(change[renewed])
    left = _by_block(_blurred(after - before))
    usual_left = np.max([np.zeros_like(change), *(_by_block(_blurred(b - a)) for a, b in beside)], axis=0)
    new = np.maximum(left - _BEYOND * cv2.dilate(usual_left, np.ones((3, 3), np.uint8)), 0)
    if _rms(new[renewed]) > max(_OUTLASTS * noise, _DRIFT * LEVEL) or new.max() > _SPOT * max(
        noise, _DRIFT * LEVEL
    ):
        return None
    if not _keeps_its_look(before, after):
        return None
    excess = _travel(step, renewed) - _STAYS_PUT
    if excess > 0 and all(_travel(other, renewed) < excess for other in beside):
        return None
    x, y, columns, rows = cv2.boundingRect(renewed.view(np.uint8))
    shown = renewed | (_by_block(before[..., 3:]) > 0.5)
    height, width = before.shape[:2]
    x, y = x * _BLOCK, y * _BLOCK
    box = x, y, min(columns * _BLOCK, width - x), min(rows * _BLOCK, height - y)
    return Renewal(box, _rms(change[shown]) / LEVEL, _rms(usual[shown]) / LEVEL, noise / LEVEL)


def _keeps_its_look(before: Image, after: Image) -> bool:
    """Noise has no mean, and leaves about as much detail as there was."""
    cover = max(float(before[..., 3].sum()), 1)
    cast = max(map(abs, cv2.sumElems(after - before))) / cover / LEVEL
    details = sorted(cv2.norm(image, cv2.GaussianBlur(image, (0, 0), 1)) for image in (before, after))
    return cast <= _CAST and details[1] <= _SHARPER * details[0]


def _blurred(image: Image) -> Image:
    for width in _BLUR:
        image = np.asarray(cv2.blur(image, (width, width)), np.float32)
    return image


def _by_block(change: Image) -> Image:
    """The RMS in each block: of colour, or of alpha where that is more."""
    height, width = change.shape[:2]
    whole = cv2.multiply(change, change)
    if height % _BLOCK or width % _BLOCK:
        whole = cv2.copyMakeBorder(whole, 0, -height % _BLOCK, 0, -width % _BLOCK, cv2.BORDER_REPLICATE)
    size = whole.shape[1] // _BLOCK, whole.shape[0] // _BLOCK
    means = cv2.resize(whole, size, interpolation=cv2.INTER_AREA).reshape(size[1], size[0], -1)
    return np.asarray(np.sqrt(np.maximum(means[..., :3].mean(axis=2), means[..., -1])), np.float32)


def _rms(values: Image) -> float:
    return float(np.sqrt(np.square(values).mean()))


def _travel(step: Step, blocks: NDArray[np.bool_]) -> float:
    """How far nearly all of these blocks move, in pixels (Farnebäck, 2003)."""
    first, second = (cv2.transform(image, np.append(LUMA, 1)[None] / LEVEL) for image in step)
    scale = 2 if first.size > _FLOW_PIXELS else 1
    pair = [
        cv2.resize(grey, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA)
        for grey in (first, second)
    ]
    field = cv2.calcOpticalFlowFarneback(pair[0], pair[1], np.empty(0), 0.5, 3, 20 // scale + 1, 3, 5, 1.1, 0)
    lengths = np.asarray(cv2.resize(scale * np.linalg.norm(field, axis=2), first.shape[::-1]), np.float32)
    return float(np.quantile(_by_block(lengths[..., None])[blocks], 0.9))
