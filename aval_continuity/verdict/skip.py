"""`skip`: motion lurches ahead."""

import numpy as np

from aval_continuity.project import Seam
from aval_continuity.results import Finding, Size
from aval_continuity.verdict.passage import STILL, Passage
from aval_continuity.verdict.phrases import crossing, timing_fix
from aval_continuity.words import count

# The change across the seam, over the largest ordinary steps near it. See `lurch`.
_ALONE = 1.24
WITH_ITS_RING = 1.12  # when most of a ring's loops pass this, chance is no explanation
_WITH_FRAMES_MISSING = 0.7
_PARTLY_SEEN = 1.35  # the fastest step may be out of sight; and two clips may differ in pace
_LEAP = 0.12  # subject heights a frame
_TRAVEL_COUNTS = 0.8  # a ratio of distances travelled does not level off, so it needs a higher bar
_FAINT = 0.025  # RMS on the `seen` scale
_OUT_OF_REACH = 1.7  # times all that the motion spans: not a later pose, but another picture
_SAME = 0.4  # of the seam's own change: pictures this close are one picture


def lurch(passage: Passage) -> float:
    """The geometric mean of that ratio in sharp and in blurred frames, or 0 with too little to go on."""
    before, after = passage.poses
    if len(passage.steps) < 3 or passage.fine[before[0], after[0]] < 4 * STILL:
        return 0.0
    across = before[0], after[0]
    fine, coarse = (sorted(apart[step] for step in passage.steps) for apart in (passage.fine, passage.coarse))
    sharp = passage.fine[across] / max(fine[-1], STILL)
    ratio = float(np.sqrt(sharp * passage.coarse[across] / max(np.mean(coarse[-2:]), STILL)))
    if _is_travelling(passage):
        return max(ratio, passage.travel[across] / _longest_stride(passage) * _TRAVEL_COUNTS)
    if ratio <= WITH_ITS_RING or passage.fine[across] > _FAINT:
        return ratio
    # Lossy video drifts from its key frame, which can make a seam the largest change of a quiet loop.
    moved = passage.motion(*across) / max(STILL / 100, *(passage.motion(*step) for step in passage.steps))
    return min(ratio, max(moved, 1.0))


def _is_travelling(passage: Passage) -> bool:
    """Whether the subject leaps so far each frame that even blurred pictures hardly overlap more or less."""
    steps = [passage.coarse[step] for step in passage.steps]
    levelled_off = max(steps) > 0.4 * passage.coarse.max()  # otherwise, spare the cost of finding its centre
    return bool(levelled_off and np.median([passage.travel[step] for step in passage.steps]) > _LEAP)


def _longest_stride(passage: Passage) -> float:
    return float(max(passage.travel[step] for step in passage.steps))


def find(passage: Passage, surplus: int, ring_lurches: bool) -> Finding | None:
    """`surplus` is how many frames longer the body is than its ring says it should be."""
    if plain := in_plain_sight(passage):
        return plain
    limit = _PARTLY_SEEN if not passage.is_whole_loop else WITH_ITS_RING if ring_lurches else _ALONE
    if lurch(passage) < (_WITH_FRAMES_MISSING if surplus < 0 else limit):
        return None
    seam = passage.seam
    if surplus < 0:
        return _finding(seam, -surplus, "", timing_fix(seam, surplus))
    frames = _least_skipped(passage)
    return _finding(seam, frames, "at least ", timing_fix(seam, None)) if frames else None


def in_plain_sight(passage: Passage) -> Finding | None:
    """A loop shows what should have come next. Does the other side of the seam match a later frame?"""
    fine, origin, entry = passage.fine, passage.before[0], passage.after[0]
    for run, other in ((passage.ahead, entry), (passage.behind, origin)):
        apart = fine[run, other]
        if len(run) > 1 and apart[0] > 2 * STILL:
            near = np.flatnonzero(apart < _SAME * min(apart[0], fine[origin, entry]))
            if near.size:
                frames = int(near[0])
                while frames + 1 < len(run) and apart[frames + 1] < apart[frames]:
                    frames += 1
                return _finding(passage.seam, frames, "", timing_fix(passage.seam, -frames))
    return None


def _finding(seam: Seam, frames: int, doubt: str, fix: str) -> Finding:
    message = f"Motion lurches ahead {crossing(seam)}, skipping {doubt}{count(frames, 'frame')}."
    return Finding("skip", message, fix, seam.origin.unit.id, Size(frames, "frames"))


def _least_skipped(passage: Passage) -> int:
    """How many frames ordinary motion needs to get nearly as far as the seam goes, less the one that it has.

    Differences level off, so only a lower bound can be told.
    """
    apart, runs = (
        passage.travel if _is_travelling(passage) else passage.coarse,
        (passage.before, passage.after),
    )
    across = apart[runs[0][0], runs[1][0]]
    spans = [
        np.quantile([apart[run[i], run[i + lag]] for run in runs for i in range(len(run) - lag)], 0.8)
        for lag in range(1, max(map(len, runs)))
    ]
    if not spans or across > _OUT_OF_REACH * max(spans):
        return 0
    reached = [span >= 0.85 * min(across, max(spans)) for span in spans]
    return max(reached.index(True), 1)
