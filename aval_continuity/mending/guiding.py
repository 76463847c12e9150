"""Mend a picture with the help of others, which are first bent to its pose. All are premultiplied."""

from collections.abc import Sequence

import cv2
import numpy as np

from aval_continuity.features.images import LEVEL, Image
from aval_continuity.mending.morph import best_flow, flow, sampled
from aval_continuity.mending.pixels import softened

_COARSEST = 12  # pixels, of the shorter side of a band
_MOST_RAISED = 3  # times, that a band which was blurred away may be amplified
_AGREES = 0.08  # from 0 to 1, within which two fields show the same


def bent_to(image: Image, other: Image) -> Image:
    """`other`, in the pose of `image`."""
    return sampled(other, best_flow(image, other))


def unexplained(image: Image, others: Sequence[Image]) -> float:
    """RMS, from 0 to 1, of what none of the others shows, in whatever pose."""
    misses = [softened(energy(softened(image - bent_to(image, other), 0.6)), 1.5) for other in others]
    return float(np.sqrt(np.min(misses, axis=0).mean()))


def energy(differences: Image) -> Image:
    """The mean square of each pixel's channels."""
    return np.asarray(cv2.transform(np.square(differences), np.full((1, 4), 0.25)), np.float32)


def detail(image: Image) -> float:
    """Blur lowers it, and noise raises it."""
    return float(cv2.norm(image, softened(image, 1))) + 1e-6


def retextured(image: Image, before: Image, after: Image, share: float) -> Image:
    """The pose of `image`, with the detail of the others.

    It is a Wiener filter in each band of a Laplacian pyramid: `image` counts for more wherever the others
    disagree, and for less in a band that blur has taken or noise has filled.
    """
    sides = [
        sampled(other, best_flow(_as_soft(image, other), _as_soft(other, image)), cv2.INTER_CUBIC)
        for other in (before, after)
    ]
    near = [
        own / np.square(softened(energy(_as_soft(side, image) - _as_soft(image, side)), 2) + (4 * LEVEL) ** 2)
        for side, own in zip(sides, (1 - share, share), strict=True)
    ]
    guess = sides[0] + (sides[1] - sides[0]) * (near[1] / (near[0] + near[1]))[..., None]
    return _valid(guess + _trusted(image, guess, sides[1] - sides[0]))


def _as_soft(image: Image, other: Image) -> Image:
    """Blurred, if need be, until it has no more detail."""
    most, sigma, soft = 1.2 * detail(other), 0.5, image
    while detail(soft) > most and sigma < max(image.shape) / 16:
        soft, sigma = softened(image, sigma), 1.4 * sigma
    return soft


def _trusted(image: Image, guess: Image, spread: Image) -> Image:
    """What to add to the guess, from this band down."""
    if min(image.shape[:2]) < _COARSEST:
        return image - guess
    smaller = [np.asarray(cv2.pyrDown(each), np.float32) for each in (image, guess, spread)]
    size = image.shape[1::-1]
    ours, theirs, doubt = (
        each - cv2.pyrUp(small, dstsize=size)
        for each, small in zip((image, guess, spread), smaller, strict=True)
    )
    errors = softened(energy(doubt), 2) / 2 + LEVEL**2 / 4
    kept = min(float(np.vdot(ours, theirs)) / (float(np.vdot(theirs, theirs)) + 1e-9), 1)
    news = ours - np.float32(kept) * theirs
    weights = 1 / (errors + errors.mean())
    noise = max(float(np.average(energy(news) - kept**2 * errors, weights=weights)), 0) + LEVEL**2
    gains = np.minimum(kept * errors / (kept**2 * errors + noise), _MOST_RAISED).clip(0)
    return np.asarray(news * gains[..., None] + cv2.pyrUp(_trusted(*smaller), dstsize=size), np.float32)


def patched(image: Image, other: Image, share: Image) -> Image:
    """With `other` where `share` is 1, bent so that it meets what is around."""
    plain = image + (other - image) * share[..., None]
    reach = max(np.sqrt(share.sum()) / 3, 2)
    # Flow means nothing where the picture is flat, nor inside the patch. It is carried in from the rest.
    known = np.sqrt(softened(energy(plain - softened(plain, 1.5)), 1.5)) * (share < 0.01)
    moves = np.dstack([flow(plain, other) * known[..., None], known])
    side = 2 * round(reach) + 1
    moves = cv2.blur(cv2.blur(moves, (side, side)), (side, side))
    bent = sampled(other, moves[..., :2] / (moves[..., 2:] + LEVEL / 4), cv2.INTER_CUBIC)
    return _valid(image + (bent - image) * share[..., None])


def combing(image: Image) -> float:
    """How much rows differ from the next, against the next but one. It is under 1 in a sound picture."""
    if len(image) < 4:
        return 0
    return float(cv2.norm(image[1:-1], image[:-2]) / (cv2.norm(image[2:], image[:-2]) + 1e-6))


def deinterlaced(image: Image, field: int) -> Image:
    """Every other row is kept, from row `field`. The rest are moved to agree, or else are interpolated."""
    own, other = _from_field(image, field), _from_field(image, 1 - field)
    bent = bent_to(own, other)
    trust = np.exp(-softened(energy(softened(bent - own, 1)), 1.5) / _AGREES**2)
    result = own + (bent - own) * trust[..., None]
    result[field::2] = image[field::2]
    return np.asarray(result, np.float32)


def _from_field(image: Image, field: int) -> Image:
    result = cv2.filter2D(image, -1, np.array([[0.5], [0], [0.5]], np.float32))
    result[field::2] = image[field::2]
    return np.asarray(result, np.float32)


def _valid(image: Image) -> Image:
    image = image.clip(0, 1)
    return np.asarray(np.minimum(image, image[..., 3:]), np.float32)
