"""Which bodies of a ring lack the backdrop that the others share."""

from collections.abc import Sequence

import numpy as np

from aval_continuity.features.backdrop import rim
from aval_continuity.features.images import DARK, GAMMA, Image
from aval_continuity.features.subject_grid import scattered
from aval_continuity.features.tone import Grade
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.steps.clip import ReducedClip

_APART = Threshold(0.024, "sRGB, from 0 to 1, between two backdrops; codecs leave a third of that")
_STANDS_OUT = Threshold(4, "times as far apart as any of the others are, or its own frames")
_COVERED = 0.75  # of the rim, that a subject or a floor may hide
_MOMENTS = 4


def elsewhere(clips: Sequence[ReducedClip]) -> dict[int, Grade]:
    """Each with the gains that would give it theirs. None, unless most have one backdrop that keeps still."""
    rims = np.array([_rim(clip, next(iter(clip.frames), 0)) for clip in clips])
    gaps = np.array([_apart(rims, each) for each in rims])
    usual = int(np.median(gaps, axis=1).argmin())
    odd, shared = np.flatnonzero(gaps[usual] > _APART).tolist(), np.flatnonzero(gaps[usual] <= _APART)
    if len(odd) >= len(shared):
        return {}

    def stands_out(state: int) -> bool:
        later = np.array([_rim(clips[state], n) for n in scattered(clips[state].frames or [0], _MOMENTS)])
        spread = max(gaps[np.ix_(shared, shared)].max(), _apart(later, rims[state]).max())
        return bool(gaps[usual, state] > _STANDS_OUT * spread)

    def gains(state: int) -> Grade:
        ours, theirs = (np.maximum(rims[at, :3], DARK) for at in (state, usual))
        red, green, blue = (np.median(theirs / ours, axis=1) ** GAMMA).tolist()
        return Grade((red, green, blue))

    return {state: gains(state) for state in odd if stands_out(state)}


def _rim(clip: ReducedClip, frame: int) -> Image:
    return rim(np.moveaxis(clip.features(frame).image, -1, 0))


def _apart(rims: Image, other: Image) -> Image:
    """For each, how far it is from the other even where they are most alike."""
    gaps = np.abs(rims - other).max(axis=1)
    at = int(gaps.shape[1] * (1 - _COVERED))
    return np.partition(gaps, at)[:, at]
