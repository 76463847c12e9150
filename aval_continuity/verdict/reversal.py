"""`reversal`: motion steps backwards, because frames that were just shown play again."""

import numpy as np

from aval_continuity.results import Finding, Size
from aval_continuity.verdict.passage import STILL, Distances, Passage
from aval_continuity.verdict.phrases import crossing, timing_fix
from aval_continuity.words import count

_SAME = 0.35  # of an ordinary step: pictures this close are one picture
_SIMILAR = 0.8
_PARALLEL = 0.75  # cosine between two changes that are the same change, under noise


def find(passage: Passage, surplus: int) -> Finding | None:
    """`surplus` is how many frames longer the body is than its ring says it should be."""
    before, after = passage.poses
    if min(len(before), len(after)) < 2:
        return None
    fine = passage.fine
    for back in range(1, max(len(after) - 1, 2)):
        # The last step before the seam is played again, `back` steps after it.
        last, again = (before[1], before[0]), (after[back - 1], after[back])
        step = (fine[last] + fine[again]) / 2
        if step < STILL or (passage.seam.kind == "loop" and again[1] > last[0]):  # come right round
            return None
        apart = (fine[last[0], again[0]] + fine[last[1], again[1]]) / 2 / step
        parallel = _cosine(fine, last, again)
        frames = passage.after.index(after[back]) + passage.before.index(before[1])
        if back == 1:
            repeats = apart < _SAME or (parallel > _PARALLEL and apart < _SIMILAR)
            repeats |= frames == surplus and parallel > 0.5 and _cosine(fine, last, (before[0], after[0])) < 0
        else:
            repeats = apart < _SAME / 2 or (frames == surplus and apart < _SAME)
        if repeats and _as_ever(passage, after[back], after[back + 1 :], step):
            return None
        if repeats:
            seam = passage.seam
            message = f"Motion steps back {crossing(seam)}, and plays {count(frames, 'frame')} again."
            return Finding(
                "reversal", message, timing_fix(seam, frames), seam.origin.unit.id, Size(frames, "frames")
            )
    return None


def _cosine(apart: Distances, a: tuple[int, int], b: tuple[int, int]) -> float:
    """Of the angle between two changes of picture."""
    squared = np.square(apart)
    product = squared[a[1], b[0]] + squared[a[0], b[1]] - squared[a[0], b[0]] - squared[a[1], b[1]]
    return float(product / max(2 * apart[a] * apart[b], 1e-12))


def _as_ever(passage: Passage, twin: int, following: list[int], step: float) -> bool:
    """Whether the footage itself goes from the twin of the last frame to the entry's picture.

    It does where the motion repeats within the unit, and then the seam is only one more repeat.
    """
    entry = passage.after[0]
    return bool(following) and passage.fine[following[0], entry] < 0.6 * min(step, passage.fine[twin, entry])
