"""Faults in a long unit, whose other end lies beyond the window in which a step is judged."""

from collections.abc import Iterator
from itertools import dropwhile, islice, pairwise, takewhile

from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.steps.proofs import EASING, STILL
from aval_continuity.verdict.steps.scorer import CODES

_ALIEN = Threshold(0.5, "chance of a glitch or a mismatch, at the far end of a run of bad frames")
BRIEF = 4  # frames; for longer, a film may cut away to another shot and back
_LONG_FREEZE = 12  # frames; the scorer sees a shorter one whole
_ALIENS = [CODES.index("glitch"), CODES.index("mismatch")]


def is_cut_off(here: StepContext, into: int, frames: int) -> bool:
    """Whether these frames of the window, after its step `into`, end only because the window does."""
    window, unit = here.window, here.source.unit
    ends = (into, into + 1, 0), (into + frames, into + frames, unit.length - 1)
    return here.within_unit and any(
        not window.has(step) and (unit.loops or window.shot(shot).frame != end) for step, shot, end in ends
    )


def runs_to_jumps(here: StepContext) -> Iterator[tuple[int, int]]:
    """The first frame and the length of each run from this step to the next break, or to the unit's end."""
    clip, entry, length = here.source, here.seam.entry.index, here.source.unit.length
    if not here.within_unit or len(clip.slots) == len(here.window.shots) or not _is_alone(here, entry):
        return
    ends = [0, length, *(jump.index for jump in here.jumps)]
    for way in (-1, 1):
        gaps = (way * (end - entry) for end in ends)
        gaps = (gap % length for gap in gaps) if clip.unit.loops else gaps
        near = (frames for frames in sorted(set(gaps)) if 0 < 2 * frames <= length)
        if frames := next((n for n in near if _ends_a_run(here, (entry + way * n) % length)), 0):
            yield min(entry, entry + way * frames) % length, frames


def _ends_a_run(here: StepContext, frame: int) -> bool:
    """Whether the step into this frame may."""
    if not (frame or here.source.unit.loops):
        return not here.joins_meet
    if not _is_alone(here, frame):
        return False
    window, step = here.source.window_at(here.source.position(frame))
    scores = window.scores
    return window.has(step) and bool(
        scores.strengths[step] >= 0 and scores.chances[step, _ALIENS].sum() > _ALIEN
    )


def _is_alone(here: StepContext, frame: int) -> bool:
    """If not, the step into it may be one end of a few bad frames, and those beyond them sound."""
    return not any(0 < here.source.unit.apart(jump.index, frame) <= BRIEF for jump in here.jumps)


def frozen_before(here: StepContext) -> range:
    """The frames up to a leap that only repeat one picture, if motion stopped dead long before it."""
    last = here.seam.origin.index
    if here.at_seam or not here.is_broken or here.window.paces[here.step - 1] >= STILL:
        return range(0)
    clip, position = here.source, here.source.position(last)
    shots = (shot for at in range(position, -1, -1) for shot in clip.shots(at, at + 1))
    steps = (a.apart_from(b) for a, b in pairwise(shot.features for shot in takewhile(bool, shots) if shot))
    moving = [*islice(dropwhile(lambda step: step[1] < STILL, enumerate(steps)), 4)]
    if len(moving) < 4 or (frozen := moving[0][0]) <= _LONG_FREEZE:
        return range(0)
    near, far = (max(size for _, size in two) for two in (moving[:2], moving[2:]))  # it may be on twos
    first = last + 1 - frozen
    is_a_card = any(jump.index == first - 1 for jump in here.jumps)
    return range(first, last + 1) if near > max(EASING * far, 2 * STILL) and not is_a_card else range(0)
