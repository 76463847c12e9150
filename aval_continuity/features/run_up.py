"""A gap that builds up over the last few frames of a unit, or dies away over its first.

A video generator hurries to the last frame that it was given, and settles after the first.
"""

from collections.abc import Callable, Iterable

import numpy as np

from aval_continuity.features.images import Values
from aval_continuity.thresholds import Threshold

DISTANCES = np.array([1, 2, 3, 4, 6, 8, 12, 18])  # frames from a seam, that are looked at
GIVEN = 4  # frames at one end, at most, that a generator copies from the picture that it was given

_FITS = Threshold(0.2, "of a gap, RMS, within which the frames beside a seam must follow a short run-up")
_SHORTEST = 8  # frames of a unit


def run_up(length: int, gap: Values, change_at: Callable[[int], Values]) -> int | None:
    """How many frames in from the seam the `gap` is gone. None if that takes over a third of the unit.

    The gap leads from the frame at the seam to the other side, and `change_at` from it to one so far in.
    """
    if length < _SHORTEST:
        return None
    distances = DISTANCES[length > DISTANCES]
    undone = _undone(gap, map(change_at, distances.tolist()))
    lengths = np.array([*range(2, length // 3 + 1), length - 1, np.inf])
    misses = np.sqrt(np.square(np.minimum(distances / lengths[:, None], 1) - undone).mean(axis=1))
    best = int(misses[:-2].argmin())
    return int(lengths[best]) if misses[best] < min(_FITS, misses[-2:].min() / 2) else None


def creep(length: int, gap: Values, change_at: Callable[[int], Values], *, is_alone: bool) -> int | None:
    """As `run_up`, but the gap may also go steadily over all of the frames.

    Their own motion may hide how steadily. If the gap `is_alone`, with none to undo it, it must have come by
    degrees, so it is enough that they lean that way. Motion that is cut short leans the other.
    """
    if length < _SHORTEST:
        return None
    distances = np.linspace(0, length - 1, _SHORTEST).round().astype(int)[1:]
    undone = _undone(gap, map(change_at, distances.tolist()))
    if np.sqrt(np.square(distances / (length - 1) - undone).mean()) < _FITS:
        return length - 1
    leans = is_alone and undone.min() > -_FITS and undone.max() > _FITS
    return run_up(length, gap, change_at) or (length - 1 if leans else None)


def _undone(gap: Values, changes: Iterable[Values]) -> Values:
    """The share of the gap that each closes."""
    return np.asarray(np.array([*changes]) @ gap / (gap @ gap + 1e-12))
