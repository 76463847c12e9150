"""`stall`: motion freezes for a frame."""

from itertools import takewhile

from aval_continuity.classify.passage import STILL, Passage
from aval_continuity.classify.phrases import crossing, timing_fix
from aval_continuity.project import Seam
from aval_continuity.results import Finding, Size
from aval_continuity.words import count

# The change across the seam, as a share of the slower of the two steps beside it.
_FROZEN = 0.2  # no ease is this abrupt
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
    limit = _FROZEN if _eases(passage) else _NEARLY_FROZEN
    if share > (_FROZEN_WITH_A_SPARE_FRAME if surplus == 1 else limit):
        return None
    frozen, usual = _holds(passage)
    extra = max(frozen - usual, int(surplus == 1))
    return finding(passage.seam, extra) if extra else None


def finding(seam: Seam, frames: int = 1) -> Finding:
    message = f"Motion freezes for {count(frames, 'frame')} {crossing(seam)}: both show the same picture."
    return Finding("stall", message, timing_fix(seam, frames), seam.origin.unit.id, Size(frames, "frames"))


def _eases(passage: Passage) -> bool:
    fine = passage.fine
    return all(
        len(run) > 2 and fine[run[0], run[1]] < _EASING * fine[run[1], run[2]] for run in passage.poses
    )


def _holds(passage: Passage) -> tuple[int, int]:
    """Repeats of the picture at the seam, and the longest run of repeats elsewhere.

    Animation on twos, and `normalize-hold`, repeat pictures on purpose.
    """
    frozen, usual = 1, 0
    for run in (passage.before, passage.after):
        held = passage.holds(run)
        adjoining = len(list(takewhile(bool, held)))
        rest = "".join("x" if step else " " for step in held[adjoining:])
        if passage.seam.kind == "loop" and len(run) == passage.seam.origin.unit.length:
            rest = rest.rstrip("x")  # a short loop's far end is this same seam
        frozen, usual = frozen + adjoining, max([usual, *map(len, rest.split())])
    return frozen, usual
