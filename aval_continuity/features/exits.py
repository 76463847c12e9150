"""The frames of a body from which something else could follow."""

import numpy as np

from aval_continuity.features.images import Image
from aval_continuity.features.joins import FAINT, Joins, pace
from aval_continuity.thresholds import Threshold

_NEAR = Threshold(0.7, "of the body's ordinary step, by which an exit may be off", "geometry")
_AT_REST = Threshold(0.2, "of the body's ordinary step: motion that nobody would miss", "visible")
_GRAIN = Threshold(0.002, "RMS over the canvas, from 0 to 1, by which a still may stray", "visible")
_ONE_PATTERN = Threshold(0.7, "of its variance in one pattern; noise that builds up has 0.61", "geometry")
_WRAPPED = 3  # frames of a loop that are laid before and after it


def exit_gaps(body: Image, loops: bool, following: Image) -> Image:
    """For each frame as a portal, how far it is from leading into `following`, in the body's steps."""
    extra = _WRAPPED * loops
    joins = Joins([body.take(np.arange(-extra, len(body) + extra), axis=0, mode="wrap"), following])
    gaps = joins.gaps(extra + 1 + np.arange(len(body)), np.array(joins.firsts[1:]))[:, 0]
    if _is_a_grainy_still(body):
        gaps[:] = gaps.min()
    return np.asarray(gaps / (pace(joins.steps[extra : extra + len(body) - 1]) + FAINT))


def _is_a_grainy_still(body: Image) -> bool:
    """A small light may change the picture as little as grain does, but it keeps to one pattern."""
    strays = body - body.mean(axis=0)
    if np.linalg.norm(strays, axis=1).max() > _GRAIN:
        return False
    return bool(np.linalg.norm(strays, 2) ** 2 < _ONE_PATTERN * np.square(strays).sum())


def likely_exits(gaps: Image) -> list[int]:
    """Best first. Noise, which all share, adds in squares.

    Beside a better exit, a frame would repeat or skip one of the motion, unless there is next to none.
    """
    beside = np.minimum(np.roll(gaps, 1), np.roll(gaps, -1))
    fits = (gaps <= np.hypot(gaps.min(), _NEAR)) & (gaps <= np.hypot(beside, _AT_REST))
    return [int(frame) for frame in np.argsort(gaps, kind="stable") if fits[frame]]
