"""A gap that builds up over the last few frames of a unit, or dies away over its first.

A video generator hurries to the last frame that it was given, and settles after the first.
"""

from collections.abc import Callable

import numpy as np

from aval_continuity.features.images import Values
from aval_continuity.thresholds import Threshold

DISTANCES = np.array([1, 2, 3, 4, 6, 8, 12, 18])  # frames from a seam, that are looked at

_FITS = Threshold(0.2, "of a gap, RMS, within which the frames beside a seam must follow a short run-up")
_SHORTEST = 8  # frames of a unit


def run_up(length: int, gap: Values, change_at: Callable[[int], Values]) -> int | None:
    """How many frames in from the seam the `gap` is gone. None if that takes over a third of the unit.

    The gap leads from the frame at the seam to the other side, and `change_at` from it to one so far in.
    """
    if length < _SHORTEST:
        return None
    distances = DISTANCES[length > DISTANCES]
    undone = np.array([change_at(n) for n in distances.tolist()]) @ gap / (gap @ gap + 1e-12)
    lengths = np.array([*range(2, length // 3 + 1), length - 1, np.inf])
    misses = np.sqrt(np.square(np.minimum(distances / lengths[:, None], 1) - undone).mean(axis=1))
    best = int(misses[:-2].argmin())
    return int(lengths[best]) if misses[best] < min(_FITS, misses[-2:].min() / 2) else None
