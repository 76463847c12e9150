"""What a run of frames ordinarily does: which steps are motion, and which large ones are plainly meant."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Values, cosine
from aval_continuity.features.step_measures import MEASURES
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.rests import STILL
from aval_continuity.verdict.window import Window

Steps = NDArray[np.bool_]

_MOVING = Threshold(0.2, "of a large step: anything less holds a picture", "geometry")
_NOISE = Threshold(0.02, "RMS over the subject, by which an encoder may vary a held picture")
_HELD = Threshold(0.15, "of the least real step, by which it may do so")
_SPIKE = Threshold(0.75, "of the steps into and out of a frame, between the frames on each side of it")
_FAR_LARGER = Threshold(4, "times the median of the other steps, for such a frame to be no guide")
_IN_TONE = Threshold(0.6, "of a change, that outlasts a broad blur: one of pose does not", "geometry")
_LIVELY = Threshold(0.3, "of the steps, that move in footage that does more than blink", "geometry")
_STRAIGHT = Threshold(0.9, "of the sum of three steps, that they must add up to", "geometry")
_EVEN = Threshold(4, "times the smallest of three steps, for the largest")
_DISSOLVING = Threshold(0.04, "RMS over the subject: in motion, sharp steps this large are not straight")
_RECOLOURING = Threshold(0.025, "sRGB, from 0 to 1: no motion changes the mean tint this fast for long")
_STEEP = Threshold(2, "times the usual step")
_FAINT = Threshold(0.4, "of the subject's area, below which its place and colour mean little", "geometry")
_LEAST_STEPS = 5
_BROAD, _AREA, _BRIGHTNESS, _TINT = map(MEASURES.index, ("broad", "area", "brightness", "tint"))


def usual_step(window: Window, guides: Steps) -> Values | None:
    """(measures, 1): a large step of the ordinary motion, unless there are too few to say."""
    steps = window.steps[:, guides & ~_holds(window, guides) & ~_spikes(window)]
    moving = steps[:, steps[0] > _MOVING * np.quantile(steps[0], 0.75)] if steps.size else steps
    if moving.shape[1] < _LEAST_STEPS:
        return None
    return np.sort(moving, axis=1)[:, min(int(0.7 * moving.shape[1]), moving.shape[1] - 3), None]


def _holds(window: Window, guides: Steps) -> Steps:
    """Steps between copies of one picture that differ only by noise, however many of them there are."""
    sizes = window.steps[0]
    small = sizes < _NOISE
    if not small.any() or (~small & (guides | ~window.ordinary)).sum() < 2:
        return np.zeros(window.size, bool)
    runs = np.concatenate([[0], np.cumsum(~small)])[: len(window.shots)]
    drift = window.fine[runs[:, None] == runs].max()
    return np.asarray(small & (drift < min(_NOISE, _HELD * sizes[~small].min())))


def _spikes(window: Window) -> Steps:
    """The steps into and out of lone frames that are far from all else, as from a farm's dead node."""
    found = np.zeros(window.size, bool)
    for measure in (_BROAD, _AREA, _BRIGHTNESS):
        sizes = window.steps[measure]
        if sizes.max(initial=0) <= _NOISE:
            continue
        smaller = np.minimum(sizes, np.roll(sizes, -1))
        lone = window.tables[measure, window.starts, np.roll(window.ends, -1)] < _SPIKE * smaller / 2
        lone[-1:] &= window.cyclic
        rest = sizes[~(lone | np.roll(lone, 1))]
        if (
            3 * rest.size > window.size
            and (window.steps[0][~(lone | np.roll(lone, 1))] > _NOISE).mean() > 0.5
        ):
            lone &= smaller > _FAR_LARGER * np.median(rest) + _NOISE
            lone &= measure != _BRIGHTNESS or lone.sum() > 1  # one glint is no fault of a farm
            found |= lone | np.roll(lone, 1)
    return found


def interruptions(window: Window) -> Steps:
    """The steps into and out of frames that are far darker, lighter or emptier than those on both sides.

    However many there are, they are no guide to each other: calm footage would pass for the holds between
    them. But a subject that blinks on and off, and does nothing else, means to.
    """
    (found, fading), sizes = np.zeros((2, window.size), bool), window.steps[_BROAD]
    if (sizes > _NOISE).sum() < 2:
        return np.asarray(found)
    leaps = sizes > np.maximum(_IN_TONE * window.steps[0], _FAR_LARGER * np.quantile(sizes, 1 / 3) + _NOISE)
    pairs = list(zip(window.starts.tolist(), window.ends.tolist(), strict=True))
    for step in np.flatnonzero(leaps & np.roll(leaps, 1)).tolist():
        if cosine(window.tables[_BROAD], pairs[step - 1], pairs[step]) > _STRAIGHT:  # a fade
            fading[[step - 1, step]] = True
    leaps &= ~fading
    is_lively = leaps.sum() > 1 and (window.steps[0, ~leaps] > STILL).mean() > _LIVELY
    steps = np.flatnonzero(leaps).tolist()
    for into, out in pairwise(steps + steps[: window.cyclic]):
        is_undone = window.tables[_BROAD, into, window.ends[out]] < _SPIKE / 2 * sizes[[into, out]].min()
        if is_undone and 0 < 3 * ((out - into) % window.size) <= window.size:
            found[[into, out]] |= is_lively or _changes_all(window, into)
    return found


def _changes_all(window: Window, step: int) -> bool:
    before, after = (window.shot(step + side).look for side in (0, 1))
    backdrop = before.grid.backdrop
    return not backdrop.is_alike_in(before.image, after.image) if backdrop else not before.grid.has_outline


def ramps(window: Window, usual: Values | None) -> Steps:
    """Steps of a fade or a quick dissolve: three or more that are large, and go the same way.

    No bad frame makes one, since it must come back; and no jump, since that is a single step.
    """
    found = np.zeros(window.size, bool)
    firsts = window.starts[: window.size if window.cyclic else max(window.size - 2, 0)]
    if window.size < 3:
        return found
    three = (firsts[:, None] + np.arange(3)) % window.size

    def straight(measure: int, least: float) -> Steps:
        sizes = window.steps[measure][three]
        small, middle, large = np.sort(sizes, axis=1).T
        whole = window.tables[measure, firsts, window.ends[three[:, -1]]]
        is_even = (large < _EVEN * small) & (large < _EVEN / 2 * middle)
        return np.asarray(is_even & (whole > _STRAIGHT * sizes.sum(axis=1)) & (middle > least))

    # Blurred enough, any motion is straight, so there it must be unusually steep too.
    steep = max(_NOISE / 2, np.inf if usual is None else _STEEP * usual[_BROAD, 0])
    is_ramp = straight(0, _DISSOLVING) | straight(_BROAD, steep) | straight(_TINT, _RECOLOURING)
    found[three[is_ramp & (window.spans[three] == 1).all(axis=1)]] = True
    return found


def faint(window: Window) -> Steps:
    """Steps from or to a frame in which the subject has all but left, or faded."""
    absent = np.array([shot.look.area[0] < _FAINT for shot in window.shots], bool)
    return np.asarray(absent[window.starts] | absent[window.ends])
