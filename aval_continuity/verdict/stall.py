"""`stall`: motion freezes for a frame."""

from itertools import takewhile

from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Seam
from aval_continuity.results import Finding, Size
from aval_continuity.verdict.passage import STILL, Passage
from aval_continuity.verdict.phrases import crossing, timing_fix
from aval_continuity.words import count

# The change across the seam, as a share of the slower of the two steps beside it.
_FROZEN = 0.12  # no ease is this abrupt
_NEARLY_FROZEN = 0.42
_FROZEN_WITH_A_SPARE_FRAME = 0.9
_EASING = 0.62  # each step towards the seam is at most this share of the one before


def find(passage: Passage, surplus: int) -> Finding | None:
    """`surplus` is how many frames longer the body is than its ring says it should be."""
    before, after = passage.poses
    if min(len(before), len(after)) < 2:
        return None
    pairs = [(before[0], after[0]), (before[0], before[1]), (after[0], after[1])]
    slower = min(passage.fine[pair] for pair in pairs[1:])
    if slower < STILL or (passage.fine[pairs[0]] > 0.85 * slower and surplus != 1):
        return None
    across, *beside = (passage.motion(*pair) for pair in pairs)
    share = across / max(min(beside), 1e-9)
    # A sway that is turning round at the seam is about as slow where it turns back.
    unequalled = passage.fine[pairs[0]] < 0.75 * min(passage.fine[step] for step in passage.steps)
    if surplus == 1:
        frozen = share < _FROZEN_WITH_A_SPARE_FRAME
    elif _eases(passage):
        frozen = share < _FROZEN and unequalled
    else:
        frozen = share < (_NEARLY_FROZEN if unequalled else _FROZEN)
    frames = max(_spare_frames(passage), int(surplus == 1)) if frozen else 0
    return _finding(passage.seam, frames) if frames else None


def as_aval_sees_it(seam: Seam, measured: Measurements) -> Finding:
    """For two equal frames that AVAL's rule flags, where we see no more than the footage's own holds."""
    runs = seam.origin.lead_in(2), seam.entry.lead_out(2)
    if not any(len(run) == 2 and measured.difference(*run).identical for run in runs):
        return _finding(seam, 1)
    message = (
        f"The picture rests {crossing(seam)}, with motion close by, so avl compile will warn of a pause."
    )
    return Finding("stall", message, "If the rest is meant, approve it.", seam.origin.unit.id)


def _finding(seam: Seam, frames: int) -> Finding:
    message = f"Motion freezes for {count(frames, 'frame')} {crossing(seam)}: both show the same picture."
    return Finding("stall", message, timing_fix(seam, frames), seam.origin.unit.id, Size(frames, "frames"))


def _eases(passage: Passage) -> bool:
    fine = passage.fine
    return all(
        len(run) > 2 and fine[run[0], run[1]] < _EASING * fine[run[1], run[2]] for run in passage.poses
    )


def _spare_frames(passage: Passage) -> int:
    """By how much the hold at the seam outlasts any other, up to the frames of it that come before the seam.

    Animation on twos, and `normalize-hold`, repeat pictures on purpose.
    """
    adjoining, usual = [], 0
    for run in (passage.before, passage.after):
        held = passage.holds(run)
        adjoining.append(len(list(takewhile(bool, held))))
        rest = "".join("x" if step else " " for step in held[adjoining[-1] :])
        if passage.seam.kind == "loop" and len(run) == passage.seam.origin.unit.length:
            rest = rest.rstrip("x")  # a short loop's far end is this same seam
        usual = max([usual, *map(len, rest.split())])
    return max(min(1 + sum(adjoining) - usual, 1 + adjoining[0]), 0)
