"""Where a loop that is shorter than the rest of its ring has lost its frames, if it has lost any.

How far a motion's frames are from each other is much the same from any side (Junejo, Dexter, Laptev and
Pérez, 2011). So the other loops say what its table would be with each run left out, and if it were retimed.
"""

from collections.abc import Sequence
from statistics import mode

import numpy as np

from aval_continuity.features.images import Values
from aval_continuity.features.steps.run import LONGEST
from aval_continuity.project.seams import inside_seam, loop_seam
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes import skip
from aval_continuity.verdict.finding_log import Found
from aval_continuity.verdict.steps.clip import ReducedClip

_FITS = Threshold(0.5, "of the misfit of a loop that is retimed, for that of one with a gap")
_FAINT = 1e-4  # added to each distance, since a held picture has none
_LEAST_LOOPS, _LEAST_FRAMES = 3, 5


def lost_frames(clip: ReducedClip, ring: Sequence[ReducedClip]) -> Found | None:
    unit, usual = clip.unit, mode(each.unit.length for each in ring)
    models = [each for each in ring if each.unit.loops and each.unit.length == usual]
    is_short = max(_LEAST_FRAMES, usual / 2) < unit.length < usual <= LONGEST
    if not is_short or len(models) < max(_LEAST_LOOPS, len(ring) / 2):
        return None
    own, others = _by_lag(_table(clip)), np.array([_table(each) for each in models])
    lost, frames = usual - unit.length, np.arange(unit.length)
    kept = [frames + lost * (frames >= before) for before in range(unit.length + 1)]
    misfits = [_misfit(own, _by_lag(others[..., some[:, None], some])) for some in kept]
    if min(misfits) >= _FITS * _misfit(own, _retimed(_by_lag(others), unit.length)):
        return None
    before = int(np.argmin(misfits))
    seam = inside_seam(unit, before) if before % unit.length else loop_seam(unit)
    return seam, skip.by_its_ring(seam, before, lost)


def _table(clip: ReducedClip) -> Values:
    """The logarithms of the sharp and the blurred distances, as (2, frames, frames)."""
    return np.asarray(np.log(clip.window_at(0)[0].tables[:2] + _FAINT))


def _by_lag(tables: Values) -> Values:
    """From each frame to the one so many later, round the loop."""
    frames = np.arange(tables.shape[-1])
    return tables[..., frames[:, None], (frames[:, None] + frames) % len(frames)]


def _retimed(by_lag: Values, length: int) -> Values:
    usual = by_lag.shape[-1]
    apart = (np.arange(length)[:, None] * usual / length - np.arange(usual) + usual / 2) % usual - usual / 2
    weights = np.maximum(1 - np.abs(apart), 0)
    return np.asarray(weights @ by_lag @ weights.T)


def _misfit(own: Values, others: Values) -> float:
    """What the best mix of the others leaves. From one side, all of a motion may look larger."""
    tables = np.concatenate([own[None], others])[..., 1:]
    ours, *theirs = (tables - tables.mean(axis=(2, 3), keepdims=True)).reshape(len(tables), -1)
    mix = np.linalg.lstsq(np.transpose(theirs), ours)[0]
    return float(np.square(ours - mix @ theirs).sum())
