"""Footage that was brought to a higher frame rate by showing some frames twice.

That is no break at any one step, and an animator may have timed it so. So it gets a note, not a finding.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from aval_continuity.project import Unit
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.proofs import STILL
from aval_continuity.words import some

_REPEAT = Threshold(0.45, "of the slower step beside it, for a step to show a frame again", "geometry")
_REGULAR = Threshold(0.8, "of the steps on the beat that are repeats, and of the repeats that are on it")
_PERIODS = range(4, 9)  # frames; a shorter one is art on twos or threes, and a longer is seen as stalls
_LEAST = 3  # repeats


def judder_in(clip: ReducedClip) -> int | None:
    """One frame in how many is a repeat, wherever it moves on. Where it turns back, two may be alike."""
    if clip.unit.length <= _LEAST * _PERIODS.start:
        return None
    window = clip.opening
    steps = np.arange(0 if window.seam is None or window.cyclic else window.seam + 1, window.size)
    beside, faster = np.sort(window.paces[window.steps_at((-1, 1))], axis=0)
    across = np.array(
        [window.has(at - 1, at + 1) and window.apart(at - 1, at + 2) for at in range(window.size)]
    )
    steps = steps[((beside > STILL) & (across > faster))[steps]]
    repeats = steps[window.paces[steps] < _REPEAT * beside[steps]]
    for period in _PERIODS if len(repeats) >= _LEAST else ():
        hits, beats = (np.bincount(each % period, minlength=period) for each in (repeats, steps))
        if hits.max() >= max(_REGULAR * max(beats[hits.argmax()], len(repeats)), _LEAST):
            return period
    return None


def notes_on_judder(periods: Mapping[Unit, int | None]) -> Iterator[str]:
    names = defaultdict(list)
    for unit, period in periods.items():
        if period:
            names[period].append(unit.id)
    for period, own in names.items():
        yield (
            f"In {some(own)}, one frame in {period} is a repeat, as when footage is exported at a higher "
            "frame rate than its own. Unless that judder is meant, make all the clips at the project's rate."
        )
