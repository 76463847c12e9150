"""Where the finest detail of a run of frames jumps, and neither its motion nor its focus explains that."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.images import Image
from aval_continuity.features.swatches import FLOOR, PLAIN, SwatchTraits, changes_between, motion_between
from aval_continuity.thresholds import Threshold

_UNUSUAL = Threshold(2.5, "times the change that one step in five has, for a step to be a jump")
_GOES_ON = Threshold(0.2, "of a jump, by which the steps beside it may go the same way")
_FADES = Threshold(0.06, "logarithm of the contrast, by which those steps may too")
_QUICKENS = Threshold(1.5, "levels by which most swatches change, beyond twice their pace, if motion blurs")
_AT_REST = Threshold(0.1, "levels by which most swatches change, in a picture at rest")
_SLIDES = Threshold(0.9, "levels by which they change over two steps, if it slides")
_RESAMPLED = Threshold(3, "times a plain change in the amount of detail, that resampling may make")
_BESIDE = 4  # steps


class Jump(NamedTuple):
    """Step i leads from frame i to the next. `ratio` is over 1, and `odd` has the runs of frames that differ.

    In a loop a run may wrap; and there is none if the jumps do not come back to where they started.
    """

    step: int
    ratio: float
    odd: list[range]


def plainest_jump(frames: Image, *, cyclic: bool, at: int | None = None) -> Jump | None:
    """Of (frames, swatches, numbers); or only `at` one step. What goes on by degrees is none."""
    count, traits = len(frames), SwatchTraits.of(frames)
    old, new = traits.at(np.arange(count - (not cyclic))), traits.at(np.arange(1, count + cyclic) % count)
    if count < 4 or abs(changes := changes_between(old, new)).max() < 1:
        return None
    usual = np.sort(abs(changes), axis=0)[-max(len(changes) // 5 + 1, 3)]
    is_of_motion = _blurs(old, new, changes, cyclic) | _slides(traits, changes, cyclic)
    jumps = changes * ((abs(changes) >= _UNUSUAL * usual) & ~is_of_motion[:, None])
    goes_on = (np.sign(changes) * _beside(changes, cyclic)).max(axis=0) >= _GOES_ON * abs(changes)
    abrupt = abs(jumps) * ~(goes_on | _defocuses(old, new, changes, cyclic)[:, None])
    step = int(abrupt.max(axis=1).argmax()) if at is None else at
    if (size := abrupt[step].max()) < 1:
        return None
    trait = int(abrupt[step].argmax())
    levels = np.append(0, np.cumsum(jumps[:, trait] * (abs(jumps[:, trait]) >= min(size / 2, 1))))
    return Jump(step, math.exp(size * PLAIN[trait]), _odd_runs(levels * 2 / size, count))


def _slides(frames: SwatchTraits, changes: Image, cyclic: bool) -> NDArray[np.bool_]:
    """Whether a picture that is often at rest moves there. It is then sharp only on whole pixels."""

    def moved(first: int, last: int) -> Image:
        places, count = np.add.outer((first, last), range(len(changes))), len(frames.level)
        return motion_between(*map(frames.at, places % count if cyclic else places.clip(0, count - 1)))

    # A blur moves the means a little too, but not both from the frame before it and from its first.
    beside = np.maximum(np.minimum(moved(0, 3), moved(1, 3)), np.minimum(moved(-2, 1), moved(-2, 0)))
    rests = np.quantile(moved(0, 1), 0.25) < _AT_REST
    return np.asarray(rests & (beside > _SLIDES) & (abs(changes[:, 0]) < _RESAMPLED))


def _blurs(old: SwatchTraits, new: SwatchTraits, changes: Image, cyclic: bool) -> NDArray[np.bool_]:
    """Whether the side with less detail moves far more quickly, so that its motion may blur it."""
    paces = np.pad(motion_between(old, new), 1, "wrap" if cyclic else "edge")
    before, after = paces[:-2], paces[2:]
    return np.greater(np.where(changes[:, 0] < 0, after - 2 * before, before - 2 * after), _QUICKENS)


def _defocuses(old: SwatchTraits, new: SwatchTraits, changes: Image, cyclic: bool) -> NDArray[np.bool_]:
    """Once a growing blur has taken the finest detail, it goes on to take the contrast."""
    contrasts = np.log([each.contrast.mean(axis=1) + FLOOR for each in (old, new)])
    before, after = _beside(contrasts[1] - contrasts[0], cyclic)
    return np.asarray(np.where(changes[:, 0] < 0, -after - abs(before), before - abs(after)) > _FADES)


def _beside(changes: Image, cyclic: bool) -> Image:
    """For each step, the sum of those just before it, and of those just after."""
    places = np.add.outer([range(-_BESIDE, 0), range(1, _BESIDE + 1)], range(len(changes)))
    near = changes.take(places, axis=0, mode="wrap")
    near[(places != places % len(changes)) & (not cyclic)] = 0
    return np.asarray(near.sum(axis=1), np.float32)


def _odd_runs(levels: Image, count: int) -> list[range]:
    """Of so many frames, whose `levels` differ by 1 or more. A loop has its first again at the end.

    Most frames are right; or a clip's two ends are, if they agree and are not just a few.
    """
    cyclic, comes_back, like_first = len(levels) > count, abs(levels[-1]) < 1, abs(levels[:count]) < 1
    if cyclic and not comes_back:
        return []
    ends_tell = comes_back and not cyclic and 4 * like_first.sum() >= count
    is_odd = ~like_first if ends_tell else abs(levels[:count] - np.sort(levels[:count])[count // 2]) >= 1
    start = int(is_odd.argmin()) if cyclic else 0
    edges = np.flatnonzero(np.diff(np.roll(is_odd, -start), prepend=False, append=False)) + start
    return [range(first, end) for first, end in edges.reshape(-1, 2).tolist()]
