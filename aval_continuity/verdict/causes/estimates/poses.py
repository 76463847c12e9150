"""Art that goes from pose to pose does so in its clips too, where a tween may leave each change alone."""

from functools import lru_cache

import cv2
import numpy as np

from aval_continuity.features.registration import register
from aval_continuity.project import Seam
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes.estimates.sides import EXACT
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import Pair
from aval_continuity.verdict.steps.proofs import VISIBLE

_HELD = Threshold(0.25, "of a change of pose, for the median step of a loop that holds its poses", "geometry")
_MOST_TRIED = 8


def is_a_change_of_pose(step: Seam, clip: ReducedClip, loop: ReducedClip) -> bool:
    """Whether this step inside the clip is one that the loop makes too."""
    ours = clip.features(step.origin.index), clip.features(step.entry.index)
    return any(_is_the_same(ours, theirs) for theirs in _changes_in(loop))


@lru_cache(2)  # a clip lies between two loops, and each of its broken steps asks
def _changes_in(loop: ReducedClip) -> list[Pair]:
    """The greatest first. A loop whose motion is fluid has none."""

    def step(frame: int) -> Pair:
        return loop.features(frame), loop.features((frame + 1) % loop.unit.length)

    sizes = np.array([a.apart_from(b) for a, b in map(step, range(loop.unit.length))])
    least = max(float(np.median(sizes)) / _HELD, VISIBLE)
    return [step(frame) for frame in np.argsort(-sizes)[:_MOST_TRIED].tolist() if sizes[frame] > least]


def _is_the_same(ours: Pair, theirs: Pair) -> bool:
    """Whether the movement that takes their first picture to ours takes their step to ours too."""
    a, b, c, d = (frame.softened for frame in (*ours, *theirs))
    movement = register(c, a)
    return cv2.norm(b - a, movement.apply(d) - movement.apply(c)) < EXACT * cv2.norm(a, b)
