"""What an export may have done to a picture's transparency.

Each slip is done to the picture on the other side of a join. The one that then makes the two alike is named,
unless a grade or a zoom does about as well. All pictures are premultiplied.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from aval_continuity.features.images import LEVEL, Image, blurred, solid, straight, warped
from aval_continuity.features.registration import register
from aval_continuity.features.straightness import is_straight, is_within_alpha
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes.estimates.sides import EXACT
from aval_continuity.verdict.codecs.codec_noise import Picture
from aval_continuity.verdict.trial.diagnosis import NEARER

Kind = Literal["inverted", "veiled", "faint", "hard", "bare", "matted", "divided", "choked", "spread"]

_SIDE = 256  # pixels that are sampled, at most, along the longer side
_BLUR = 1.2  # of those, so that a little motion does not hide a slip
_NOISE = Threshold(3 * LEVEL, "of alpha, from 0 to 1, that a codec may add or take", "visible")
_PURE = Threshold(0.06, "from 0 to 1, within which all of a matte's channels are taken to be empty or full")
_CUT_OFFS = 0.02, 0.25, 0.5, 0.75, 0.95  # of alpha
_MOST_CHOKED = 0.03  # of the subject's longer side


class Slip(NamedTuple):
    """`amounts` are a veil's alpha, the share of opacity that is left, a matte's colour, or a share
    of the canvas's height.
    """

    kind: Kind
    amounts: tuple[float, ...] = ()


_PREMULTIPLIED, _DIVIDED = Slip("matted", (0, 0, 0)), Slip("divided")


class _Side:
    """Its `image` is sampled and not averaged, so that each pixel keeps its own alpha."""

    def __init__(self, picture: Picture, whole_height: int) -> None:
        self.whole_height = whole_height
        self._stride, self.matte = -(-max(picture.shape) // _SIDE), np.ascontiguousarray(picture[..., 3])
        self._picture, self.image = picture, self.sampled(picture)
        self.rgb, self.alpha, self.colours = self.image[..., :3], self.image[..., 3:], straight(self.image)
        self._soft = blurred(self.image, _BLUR)

    def sampled(self, pixels: cv2.typing.MatLike) -> Image:
        return np.multiply(np.atleast_3d(pixels)[:: self._stride, :: self._stride], LEVEL, dtype=np.float32)

    def apart_from(self, image: Image) -> float:
        return cv2.norm(self._soft, blurred(image, _BLUR))

    def prefers(self, image: Image, rival: Image) -> bool:
        """Plainly nearer; or nearer where the two differ, since motion elsewhere leaves both as far off."""
        left, other = self.apart_from(image), self.apart_from(rival)
        between = cv2.norm(blurred(image - rival, _BLUR))
        return left < NEARER * other or other**2 - left**2 > between**2 / 2

    def moved_to(self, other: "_Side") -> "_Side":
        """By what is solid in both, which no slip changes much."""
        movement = register(self._core, other._core).resized(self._stride)
        moved = movement.apply(np.multiply(self._picture, LEVEL, dtype=np.float32), cv2.INTER_LINEAR)
        return _Side(np.rint(moved / LEVEL).astype(np.uint8), self.whole_height)

    @property
    def _core(self) -> Image:
        cover = solid(self.alpha)
        return np.asarray(cv2.GaussianBlur(np.dstack([self.colours * cover, cover]), (0, 0), 1), np.float32)

    def with_rgb(self, rgb: ArrayLike) -> Image:
        return np.dstack([np.clip(rgb, 0, self.alpha), self.alpha]).astype(np.float32)


def slips_between(a: Picture, b: Picture) -> list[Slip | None]:
    """For two that should be one picture: the slip that has made one of the other, in that one's place.

    A clip may set out quickly, so the two are also held against each other once they are brought together.
    """
    if not all(each[..., 3].min() < each[..., 3].max() for each in (a, b)):
        return [None, None]
    x, y, width, height = cv2.boundingRect(cv2.max(a[..., 3], b[..., 3]))
    box = np.s_[max(y - 1, 0) : y + height + 1, max(x - 1, 0) : x + width + 1]
    first, second = (_Side(picture[box], len(picture)) for picture in (a, b))
    if any(slips := [_veil(first, second), _veil(second, first)]) or any(slips := _explained(first, second)):
        return slips
    moved = first.moved_to(second)
    is_left = second.apart_from(moved.image) > EXACT * second.apart_from(first.image)
    return _explained(moved, second) if is_left else slips


def _veil(own: _Side, other: _Side) -> Slip | None:
    """Nothing in it is clear. That shows whatever the subject does, so it needs no trial."""
    behind = own.alpha[other.alpha < _NOISE]
    if own.alpha.min() > _NOISE and len(behind) and (veil := float(np.median(behind))) < _CUT_OFFS[-1]:
        return Slip("veiled", (veil,))
    return None


def _explained(first: _Side, second: _Side) -> list[Slip | None]:
    ways = (first, second), (second, first)
    trials = ((*way, *trial) for way in ways for trial in _trials(*way))
    own, other, slip, image = min(trials, key=lambda trial: trial[0].apart_from(trial[3]))
    is_close = own.apart_from(image) < EXACT * own.apart_from(other.image)
    if not (is_close and all(own.prefers(image, rival) for rival in _rivals(own, other))):
        return [None, None]
    slips = {own: slip, other: _converse(slip)}
    dark, light = (own, other) if slip == _PREMULTIPLIED else (other, own)
    if slips[dark] == _PREMULTIPLIED and is_straight(dark.image):
        slips[dark] = None
    elif slips[dark] == _PREMULTIPLIED and is_within_alpha(dark.image):
        slips[light] = None
    return [slips[first], slips[second]]


def _converse(slip: Slip) -> Slip | None:
    """What the other side may have had done to it instead. Only the other joins can tell."""
    if slip.kind == "choked":
        return slip._replace(kind="spread")
    return {_PREMULTIPLIED: _DIVIDED, _DIVIDED: _PREMULTIPLIED}.get(slip)


def _trials(own: _Side, other: _Side) -> Iterator[tuple[Slip, Image]]:
    """What each slip would make of the other."""
    yield from _of_colour(own, other)
    colours = np.where(other.alpha > _NOISE, other.colours, own.colours)  # what was hidden may be anything
    for slip, alpha in _of_alpha(own, other):
        yield slip, np.dstack([colours * alpha, alpha]).astype(np.float32)


def _of_colour(own: _Side, other: _Side) -> Iterator[tuple[Slip, Image]]:
    yield _DIVIDED, other.with_rgb(other.colours)
    behind, kept = other.alpha * (1 - other.alpha), other.rgb * other.alpha
    matte = _share(own.rgb - kept, behind * (np.abs(own.alpha - other.alpha) < _NOISE)).clip(0, 1)
    matte = matte.round() if np.abs(matte - matte.round()).max() < _PURE else matte
    yield Slip("matted", tuple(matte.tolist())), other.with_rgb(kept + behind * matte)


def _of_alpha(own: _Side, other: _Side) -> Iterator[tuple[Slip, Image]]:
    ours, theirs = own.alpha, other.alpha
    if ours[[0, -1]].mean() > 0.5 > theirs[[0, -1]].mean():
        yield Slip("inverted"), 1 - theirs
    if (share := float(_share(ours, theirs)[0])) < 1 - _NOISE:
        yield Slip("faint", (share,)), theirs * share
    is_hard = bool(np.abs(ours - ours.round()).max() < _NOISE)
    for kept in (np.greater(theirs, cut_off).astype(np.float32) for cut_off in _CUT_OFFS):
        yield (Slip("hard"), kept) if is_hard else (Slip("bare"), theirs * kept)
    yield from _choked(own, other)


def _choked(own: _Side, other: _Side) -> Iterator[tuple[Slip, Image]]:
    """By as many pixels as leave the same area. Each pixel takes about as much off as the first."""

    def eroded(pixels: int) -> Image:
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * pixels + 1,) * 2)
        return other.sampled(cv2.erode(other.matte, disc))

    lost, rim = ((other.alpha - alpha).sum() for alpha in (own.alpha, eroded(1)))
    if 0 < (pixels := round(lost / (rim + 1e-6))) <= max(_MOST_CHOKED * max(other.matte.shape), 2):
        yield Slip("choked", (pixels / own.whole_height,)), eroded(pixels)


def _rivals(own: _Side, other: _Side) -> Iterator[Image]:
    """Graded; with a glow or a shadow of another colour; and scaled and moved."""
    terms = other.image.reshape(-1, 4).astype(np.float64)
    grade = np.linalg.solve(terms.T @ terms + 1e-6 * np.eye(4), terms.T @ own.rgb.reshape(-1, 3))
    yield other.with_rgb(other.image @ grade)
    soft = other.alpha * (other.alpha < _CUT_OFFS[-1])
    yield other.with_rgb(other.rgb + soft * _share(own.rgb - other.rgb, soft))
    (now, here), (was, there) = map(_area_and_centre, (own.alpha, other.alpha))
    yield warped(other.image, here - there, np.sqrt(now / was), tuple(there.tolist()), cv2.INTER_LINEAR)


def _share(image: Image, of: Image) -> Image:
    """For each channel, by least squares."""
    return np.asarray((image * of).sum(axis=(0, 1)) / (np.square(of).sum() + 1e-6), np.float32)


def _area_and_centre(alpha: Image) -> tuple[float, Image]:
    sums = cv2.moments(alpha[..., 0].astype(np.float64) + 1e-9)
    return sums["m00"], np.array([sums["m10"], sums["m01"]], np.float32) / sums["m00"] + 0.5
