"""A clip that slides or zooms where it meets a loop: is the gap between them only more of that?

The loop shows what the subject does by itself, so the clip's own move is what sets their twins apart.
"""

from functools import lru_cache

import numpy as np

from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes.estimates.movement import light_once_moved, movement_between
from aval_continuity.verdict.steps.context import StepContext

_FRAMES = 3
_UNDER_WAY = Threshold(
    0.2, "of a gap, that a clip must cover in each frame for it to be no drift", "geometry"
)
_SAME_LIGHT = Threshold(0.03, "of a channel, by which a move may seem to change it", "visible")
_EASES = 2.5  # times the next, that a step may be taken to be


@lru_cache(2)  # each retouch that is tried asks
def steps_across(here: StepContext) -> float | None:
    """How many of the clip's steps the gap is worth, if the clip is heading straight across it."""
    twins = here.twins(_FRAMES)
    if len(twins) < _FRAMES or here.source.unit.loops == here.target.unit.loops:
        return None
    gaps = np.multiply(
        [movement_between(here, *pair, zoom=True)[:3] for pair in twins], (1, 1, here.grid.height / 2)
    )
    near, far = (np.diff(gaps, axis=0) @ gaps[0] / (gaps[0] @ gaps[0] + 1e-9)).tolist()
    if (near + far) / 2 < _UNDER_WAY or min(near, far) < _UNDER_WAY / 2:
        return None
    return float(1 / (near * np.clip(near / far, 1, _EASES)))


def sets_out(here: StepContext) -> bool:
    """Whether the step into a clip is only the first, and the longest, of a move that eases out.

    The light may change with it.
    """
    if not here.source.unit.loops or round(steps_across(here) or 2) > 1:
        return False
    first, second = (light_once_moved(here, *pair) for pair in here.twins(2))
    if first is None or second is None:
        return False
    onward = np.maximum((second - first) * np.sign(first - 1), 0)
    return bool((np.abs(first - 1) < _SAME_LIGHT + _EASES * onward).all())
