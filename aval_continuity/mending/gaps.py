"""The correction that takes one picture to another, though things may have moved between them."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import LEVEL, LUMA, Image, Values, largest_change, straight
from aval_continuity.features.registration import Movement, register
from aval_continuity.mending.correction import (
    CURVE_TERMS,
    MATRIX_TERMS,
    TONE_TERMS,
    Correction,
    move_of,
    tone_terms,
)
from aval_continuity.mending.morph import best_flow, flow, sampled
from aval_continuity.mending.pictures import Picture
from aval_continuity.mending.pixels import (
    as_levels,
    extent,
    from_premultiplied,
    premultiplied,
    softened,
    within,
)
from aval_continuity.mending.retouch import graded
from aval_continuity.mending.views import View
from aval_continuity.thresholds import Threshold

_SIMPLER = Threshold(0.08, "of the gap in colour, that a simpler grade may leave")
_LARGEST_ZOOM = Threshold(0.8, "natural logarithm of size", "geometry")
_BURNT = Threshold(0.005, "of its values that are white, for a picture to keep those bright")
_STAYED = Threshold(0.7, "of the difference that a move leaves, for a place to have had no part in it")
_WHITE = 1 - 6 * LEVEL  # or what a codec leaves of it
_COARSE, _FINE = 80, 480  # pixels a side
_SAMPLES = 1500


def _family(*changes: Values) -> Values:
    """Each change is a 3×4 matrix, or all the numbers of a tone."""
    return np.column_stack([np.pad(c.ravel(), (0, TONE_TERMS - c.size)) for c in changes])


_GAIN, _LIFT = np.eye(3, 4), np.ones((3, 1)) * [0, 0, 0, 1]
_SATURATION, _CHANNELS, _CURVE = (
    _GAIN - [*LUMA, 0],
    np.eye(3)[:, :, None],
    np.eye(TONE_TERMS)[MATRIX_TERMS:CURVE_TERMS],
)
_FAMILIES = (  # the simplest first
    _family(0 * _GAIN),
    _family(_GAIN),
    _family(_GAIN, _LIFT),
    _family(_GAIN, _SATURATION),
    _family(*(_CHANNELS * _GAIN)),
    _family(_GAIN, *_CURVE),
    _family(*(_CHANNELS * _GAIN), _LIFT, _SATURATION),
    _family(*(_CHANNELS * _GAIN), *(_CHANNELS * _LIFT), _SATURATION),
    _family(*np.eye(TONE_TERMS)[:MATRIX_TERMS]),
    _family(*np.eye(TONE_TERMS)[:CURVE_TERMS]),
)


def gap_between(view: View, first: Picture, second: Picture, *, closely: bool = False) -> Correction:
    """With `closely`, its move is right to a small part of a pixel."""
    a, b = view[first], view[second]
    movement = _coarse_movement(levelled := _levelled(a, b), b)
    moves = flow(b, movement.apply(levelled))
    carried, guide = (sampled(movement.apply(image), moves) for image in (a, levelled))
    # A backdrop may have stayed, and one that shades evenly would then seem to have changed its colour.
    has_stayed = softened(largest_change(levelled, b), 2) < _STAYED * softened(largest_change(guide, b), 2)
    tone = _tone(np.where(has_stayed[..., None], a, carried), b)
    if closely:
        side, (a, b) = max(a.shape[:2]), (within(view.close_up(p), _FINE) for p in (first, second))
        a, movement = regraded(a, Correction.of(tone=tone)), _resized(movement, side, a)
        movement = _best(a, b, [movement, _refined(a, b, movement)])
    return Correction.of(_on_canvas(movement, view, a), tone)


def tone_towards(images: Sequence[Image], others: Sequence[Image]) -> Correction:
    """One grade that gives all the images the colours of the others, which may be in other poses."""
    pairs = [(image, other) for image in images for other in others]
    ours, guides = np.vstack([a for a, _ in pairs]), [_levelled(*pair) for pair in pairs]
    for _ in range(2):  # the poses are matched better once the colours are
        bent = [sampled(b, best_flow(guide, b)) for guide, (_, b) in zip(guides, pairs, strict=True)]
        correction = Correction.of(tone=_tone(ours, np.vstack(bent)))
        guides = [regraded(a, correction) for a, _ in pairs]
    return correction


def move_between(view: View, first: Picture, second: Picture) -> Values:
    """The move alone, which is far less work."""
    a, b = view[first], view[second]
    return _on_canvas(_coarse_movement(_levelled(a, b), b), view, a)


def _on_canvas(movement: Movement, view: View, image: Image) -> Values:
    shift, centre = np.multiply(movement[:2], view.size[0] / image.shape[1]), view.corner + view.size / 2
    return move_of(movement.factors, shift + (1 - movement.factors) * centre)


def _coarse_movement(a: Image, b: Image) -> Movement:
    return _resized(_movement(within(a, _COARSE), within(b, _COARSE)), _COARSE, a)


def regraded(image: Image, correction: Correction) -> Image:
    if image[..., 3].min() >= 1:
        return premultiplied(graded(as_levels(image, np.uint8), correction))
    return premultiplied(graded(from_premultiplied(image, np.uint8), correction))


def colours_in(images: list[Image], number: int) -> Values:
    """Spread over what they show, so that a plain backdrop counts for little more than any other colour."""
    pixels = np.vstack([image.reshape(-1, 4) for image in images])
    shown = straight(pixels[pixels[:, 3] >= 0.6 * pixels[:, 3].max()]).astype(np.float64)
    return shown[_spread(shown, number)]


def _spread(colours: Values, number: int) -> NDArray[np.intp]:
    """The indices of some, where a kind of colour has a chance that goes as the root of its area."""
    kinds = (colours.clip(0, 0.999) * 8).astype(int) @ [64, 8, 1]
    chances = np.cumsum(1 / np.sqrt(np.bincount(kinds)[kinds]))
    return np.asarray(np.searchsorted(chances, (np.arange(number) + 0.5) / number * chances[-1]))


def _levelled(a: Image, b: Image) -> Image:
    """With the mean and the spread of each of the other's colours, so that only shape is left to differ."""
    masks = [(image[..., 3] > 0.5).view(np.uint8) for image in (a, b)]
    (ours, own), (theirs, other) = (cv2.meanStdDev(i, mask=m) for i, m in zip((a, b), masks, strict=True))
    gains = ((other + 0.01) / (own + 0.01))[:3, 0]
    matrix = np.diag([*gains, 1])
    matrix[:3, 3] = theirs[:3, 0] - gains * ours[:3, 0]
    return np.asarray(cv2.transform(a, matrix), np.float32).clip(0, 1)


def _resized(movement: Movement, side: int, image: Image) -> Movement:
    """From a picture of at most that side to this one."""
    return movement.resized(max(max(image.shape[:2]) / side, 1))


def _movement(a: Image, b: Image) -> Movement:
    """Looked for from no movement, and from the one that matches the centre and spread of the subjects."""
    a, b = softened(a), softened(b)
    (ours, own), (theirs, other) = extent(a), extent(b)
    zoom = float(np.clip(np.log(other / own), -_LARGEST_ZOOM, _LARGEST_ZOOM))
    x, y = (theirs - ours * np.exp(zoom)).tolist()
    starts = [Movement(), *[Movement(x, y, zoom)] * bool(np.hypot(x, y) + abs(zoom) * own > 1.5)]
    return _best(a, b, [Movement(), *(_refined(a, b, start) for start in starts)])


def _best(a: Image, b: Image, found: list[Movement]) -> Movement:
    """By absolute differences, which a part that moves on its own sways least."""
    plausible = [movement for movement in found if movement.growth <= _LARGEST_ZOOM]
    return min(plausible, key=lambda movement: cv2.norm(movement.apply(a), b, cv2.NORM_L1))


def _refined(a: Image, b: Image, start: Movement) -> Movement:
    return start.then(register(softened(start.apply(a), 0.6), softened(b, 0.6)))


def _tone(ours: Image, theirs: Image) -> Values:
    """Each pixel of the two shows the same thing. The simplest grade that fits about as well as any."""
    pairs = [softened(image).reshape(-1, 4) for image in (ours, theirs)]
    shared = np.minimum(pairs[0][:, 3], pairs[1][:, 3])
    if (both := shared > max(0.8 * shared.max(), 0.05)).sum() < 16:
        return np.zeros(TONE_TERMS)
    a, b = (straight(pixels[both]).astype(np.float64) for pixels in pairs)
    chosen = _spread(a + (b - a) / 2, _SAMPLES)
    a, b = a[chosen], b[chosen]
    # White on both sides says nothing of a gain, and nor does what is mixed with it.
    near_white = softened((np.minimum(ours, theirs) > _WHITE).astype(np.float32), 1).reshape(-1, 4)
    is_blind = near_white[both][chosen, :3] > 0.03
    # Least squares would take noise on both sides for a loss of contrast. Terms taken midway do not.
    terms, midway = (tone_terms(colours).reshape(-1, TONE_TERMS) for colours in (a, (a + b) / 2))
    wanted, weights = (b - a).ravel(), ~is_blind.ravel() + 1e-6

    def fitted(family: Values) -> Values:
        left = family.T @ (midway.T * weights)
        normal = left @ terms @ family + 2e-5 * weights.sum() * np.eye(family.shape[1])
        return np.asarray(family @ np.linalg.solve(normal, left @ wanted))

    for family in (_FAMILIES[-3], _FAMILIES[-3], _FAMILIES[-1]):
        misses = (terms @ fitted(family) - wanted).reshape(-1, 3)
        misses[hidden := is_blind | _is_clipped(a, b, misses)] = 0
        sizes = np.linalg.norm(misses, axis=1, keepdims=True)
        weights = (~hidden / (1 + np.square(sizes / (2 * np.median(sizes) + 2 * LEVEL))) + 1e-6).ravel()
    tones = [fitted(family) for family in _FAMILIES]
    errors = [np.average(np.square(terms @ tone - wanted), weights=weights) for tone in tones]
    enough = min(errors) + max((0.3 * LEVEL) ** 2, _SIMPLER**2 * errors[0], 0.15 * min(errors))
    tone = next(tone for tone, error in zip(tones, errors, strict=True) if error <= enough)
    for knee in range(CURVE_TERMS, TONE_TERMS):
        burnt, made = terms[:, knee] > 0.75, terms @ tone
        if 3 * burnt.mean() > _BURNT and made[burnt].mean() < -2 * LEVEL:
            tone[knee] = max(float(np.median((wanted - made)[burnt] / terms[burnt, knee])), 0)
    return tone


def _is_clipped(a: Values, b: Values, misses: Values) -> NDArray[np.bool_]:
    """Whether a miss may be only what black or white has hidden. What is black on both sides stays so."""
    (low, high), (lower, higher) = ((side < 0.5 * LEVEL, side > 1 - 3 * LEVEL) for side in (a, b))
    return np.asarray(np.where(misses > 0, higher | low, lower | high) & ~(low & lower))
