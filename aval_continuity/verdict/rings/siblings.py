"""What the loops of a ring say about each other's steps. They are one animation, seen from several sides."""

from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

import numpy as np

from aval_continuity.features.steps.run import LONGEST
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import DOUBT, MANY
from aval_continuity.verdict.steps.proofs import STILL
from aval_continuity.verdict.steps.window import Window

_AGREED = Threshold(0.5, "strength that a seam gains, over that of most of the ring's loops")
_MOST_EXCUSE = Threshold(7, "strength that an inner step may lose, for being the same in every facing")
_ODD_LENGTH = Threshold(4, "strength that a seam gains, if its loop keeps the ring's pace at another length")
_REST = Threshold(0.72, "of the slowest other step, at the seams of most of a ring's loops")
_ABRUPT = Threshold(0.75, "of the median step, for the steps beside a rest that is no ease")
_REPEATS = Threshold(1.2, "times the step before the seam, for that step and the seam's together")
_LEAST_LOOPS = 4


class RingEvidence(NamedTuple):
    """As in `StepContext`. `priors` is by the frame that a step leads into."""

    cycle: int | None
    priors: dict[int, float]
    rests: bool


def evidence_for(clips: Sequence[ReducedClip], cycles: Sequence[int | None]) -> list[RingEvidence]:
    """For each clip. `cycles` has the length that is due, where a loop has another.

    A seam that is slightly off in most facings is off in all. But a sharp step inside, that all of them have,
    is how the animator made it: a fault of rendering strikes one facing.
    """
    found = [RingEvidence(cycle, {0: _ODD_LENGTH if cycle else -MANY}, False) for cycle in cycles]
    for length in {clip.unit.length for clip in clips if 2 < clip.unit.length <= LONGEST}:
        alike = [at for at, clip in enumerate(clips) if clip.unit.loops and clip.unit.length == length]
        if len(alike) >= _LEAST_LOOPS:
            strengths = np.roll([clips[at].window_at(0)[0].scores.strengths for at in alike], 1, axis=1)
            slow, beside, gained = np.median([_slowness(clips[at].window_at(0)[0]) for at in alike], axis=0)
            rests = bool(length > 5 and slow < _REST and beside > _ABRUPT and gained < _REPEATS)
            usual = median_low(strengths[:, 0].tolist())  # most of them, and not just half
            for row, at in enumerate(alike):
                shared = np.median(np.delete(strengths, row, axis=0), axis=0)
                added = -np.clip(shared + DOUBT, MANY, _MOST_EXCUSE)
                added[0] = max(usual + _AGREED - strengths[row, 0], 0) if usual > -_AGREED else -MANY
                added[0] = max(added[0], _AGREED - strengths[row, 0]) if rests else added[0]
                found[at] = RingEvidence(
                    cycles[at],
                    dict(enumerate(added.tolist())) | (found[at].priors if cycles[at] else {}),
                    rests,
                )
    return found


def _slowness(loop: Window) -> tuple[float, float, float]:
    """The seam's step over the slowest other; the slower of the two beside it over the median; and how much
    further it carries the step before. A repeated pose carries it nowhere, but a slow step does.
    """
    *others, seam = loop.tables[0, loop.starts, loop.ends] + STILL
    gained = (loop.apart(-2, 0) + STILL) / others[-1]
    return seam / min(others), min(others[0], others[-1]) / np.median(others), gained
