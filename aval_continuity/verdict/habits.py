"""What all the loops of a ring do at their seams.

A fault too slight to tell in one loop is plain in eight.
"""

from collections.abc import Sequence

import numpy as np

from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.rests import STILL
from aval_continuity.verdict.site import Habit, Site

LURCH = Threshold(1.05, "times the largest other step, in most of a ring's loops")
_REST = Threshold(0.72, "of the slowest other step, in most of a ring's loops")
_ABRUPT = Threshold(0.75, "of the median step, for the steps beside a rest that is no ease")
_REPEATS = Threshold(1.2, "times the step before the seam, for that step and the seam's together")
_LEAST_LOOPS = 3


def lurch(site: Site) -> float:
    """The geometric mean of the step's ratios in sharp and in blurred frames."""
    return float(np.sqrt(site.ratios[0] * site.ratios[1])) if site.window.size > 3 else 0.0


def habit_of(loops: Sequence[Site]) -> Habit | None:
    loops = [loop for loop in loops if loop.window.size > 5]
    if len(loops) < _LEAST_LOOPS:
        return None
    if np.median([lurch(loop) for loop in loops]) > LURCH:
        return "lurch"
    slow, beside, gained = np.median([_slowness(loop) for loop in loops], axis=0)
    return "rest" if slow < _REST and beside > _ABRUPT and gained < _REPEATS else None


def _slowness(loop: Site) -> tuple[float, float, float]:
    """The seam's step over the slowest other; the slower of the two beside it over the median; and how much
    further it carries the step before. A repeated frame carries it nowhere, but a slow step does.
    """
    sizes = np.roll(loop.window.steps[0], -loop.step) + STILL
    gained = (loop.window.apart(loop.step - 1, loop.step + 1) + STILL) / sizes[-1]
    return sizes[0] / sizes[1:].min(), min(sizes[1], sizes[-1]) / np.median(sizes), gained
