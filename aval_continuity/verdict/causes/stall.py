"""`stall`: motion freezes."""

import math
from collections.abc import Iterable, Iterator
from statistics import median_high

import numpy as np

from aval_continuity import remedies
from aval_continuity.features.steps.order import HELD, holds_in
from aval_continuity.project import Seam
from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.causes.estimates.spans import frozen_before
from aval_continuity.verdict.causes.estimates.timing import lag_at, retimings
from aval_continuity.verdict.phrases import crossing
from aval_continuity.verdict.steps.context import DOUBT, StepContext
from aval_continuity.verdict.steps.proofs import FROZEN, STILL, VISIBLE, Hold, cadence, eases_into, holds_of
from aval_continuity.verdict.steps.window import Window
from aval_continuity.words import count

_CATCHING_UP = Threshold(1.25, "times the step before a freeze, for the step after it", "geometry")
_SLOWER = Threshold(0.5, "of the fastest sound step, for the steps of a freeze", "geometry")


def proved(here: StepContext) -> Iterator[Hypothesis]:
    """By AVAL's rule, the rest of the ring, or what a loop would have shown next."""
    window, step = here.window, here.step
    if here.rests:
        is_late = True
    elif here.figures and here.figures.repeated_endpoint_pause:
        holds = [
            hold for hold in holds_of(window, HELD[0]) if window.has(hold.first - 1, hold.first + hold.steps)
        ]
        is_late = all(hold.steps == 1 for hold in holds if hold.touches(step, window))
    elif here.spare == 1:
        is_late = window.apart(step, step + 1) < min(
            window.apart(step - 1, step), window.apart(step + 1, step + 2)
        )
    else:
        is_late = (
            not (here.within_unit or window.has_holds or (eases_into(window, step) and not here.is_broken))
            and (lag := lag_at(here)) is not None
            and lag.frames == 1
        )
    return _offer(here, 1, retimings(here, 1) if is_late else ())


def before_a_leap(here: StepContext) -> Iterator[Hypothesis]:
    """The scorer cannot see where a long freeze began, and may take the frames after it for the bad ones."""
    if (unit := here.source.unit).kind != "one-shot" and (run := frozen_before(here)):
        yield from _offer(
            here, len(run), [remedies.ReplaceFrames(unit=unit.id, first=run.start, frames=len(run))]
        )


def at_step(here: StepContext) -> Iterator[Hypothesis]:
    paces, beside = here.window.paces, here.window.steps_at((-1, 1))[:, here.step]
    slow = [(Hold(here.step, 1), 1)] * bool(paces[here.step] < paces[beside].max())
    if here.at_seam and (each := cadence(here.window)) > 1:  # half a picture too many would still be a hitch
        yield from _offer(here, each, retimings(here, each))
    for hold, frames in dict.fromkeys([*_spare(here), *slow]):
        yield from _offer(here, frames, _without(here, hold, frames))


def _spare(here: StepContext) -> Iterator[tuple[Hold, int]]:
    """Frozen steps, and then slow ones too: by how much they outlast the other holds, and all of them."""
    is_slow = here.at_seam and holds_in(here.window, HELD[1])[0][here.step]
    for depth in (FROZEN, *HELD):
        holds = holds_of(here.window, depth)
        for hold in (h for h in holds if h.touches(here.step, here.window) and _is_slow(here.window, h)):
            others = [other.steps for other in holds if other != hold]
            if (
                is_slow and (hold.first + hold.steps) % here.window.size == here.step
            ):  # a key frame ends no hold
                hold = Hold(hold.first, hold.steps + 1)
            usual = median_high(others) if len(others) > 1 else 0
            yield from ((hold, frames) for frames in (hold.steps - usual, hold.steps) if frames > 0)


def _is_slow(window: Window, hold: Hold) -> bool:
    """Beside the leaps of a bad frame, even ordinary motion passes for a hold."""
    is_own = (window.starts - hold.first) % window.size < hold.steps
    sound = window.paces[~is_own & (window.scores.strengths < -DOUBT)]
    return bool(np.median(window.paces[is_own]) < max(_SLOWER * sound.max(initial=0), VISIBLE))


def _offer(here: StepContext, frames: int, ways: Iterable[Remedy]) -> Iterator[Hypothesis]:
    for remedy in ways:
        place = crossing(here.seam)
        if not here.at_seam and isinstance(remedy, remedies.ReplaceFrames | remedies.DropFrames):
            place = f"on frame {remedy.first - 1} of {remedy.unit}"
        message = f"Motion freezes for {count(frames, 'frame')} {place}."
        yield Hypothesis(remedy, _pause(here.seam) if _is_unseen(here) else message, Size(frames, "frames"))


def _is_unseen(here: StepContext) -> bool:
    """Whether AVAL's pause only adds a frame to a still, on the way into it or out."""
    if here.within_unit or here.is_broken or not (here.figures and here.figures.repeated_endpoint_pause):
        return False
    return bool(here.window.paces[here.window.steps_at((-1, 1))[:, here.step]].min() < STILL / 2)


def _pause(seam: Seam) -> str:
    return f"The picture rests {crossing(seam)}, with motion close by, so avl compile will warn of a pause."


def _without(here: StepContext, hold: Hold, frames: int) -> Iterator[Remedy]:
    window, last = here.window, hold.first + hold.steps
    first, end = window.shot(hold.first + 1), window.shot(last)
    if here.at_seam:
        before = min(
            (here.step - hold.first + 1) % window.size, hold.steps + 1
        )  # held frames before the seam
        if before >= frames:
            yield from retimings(here, frames)
        elif here.within_unit:
            yield remedies.Trim(unit=end.unit.id, start=frames - before, end=-before)
        elif not here.target.unit.loops and here.seam.entry.direction == "forward":
            yield remedies.Trim(unit=here.target.unit.id, start=frames, end=0)
    if first.unit is end.unit and 0 < first.frame <= end.frame:
        drop, redo = (
            kind(unit=first.unit.id, first=first.frame, frames=frames)
            for kind in (remedies.DropFrames, remedies.ReplaceFrames)
        )
        ways = (redo, drop) if _catches_up(window, hold) else (drop, redo)
        # Its ring may say that they are spare. And what is left must say how the rest goes.
        yield from [drop] if frames == here.spare or 2 * frames > window.size else ways


def _catches_up(window: Window, hold: Hold) -> bool:
    """Whether the step out of it is more like all the steps that it lasted than like the one before."""
    last, one = hold.first + hold.steps, window.apart(hold.first - 1, hold.first)
    runs = (hold.first - hold.steps - 1, hold.first), (last + 1, last + hold.steps + 2)
    whole = max((window.apart(a, b) for a, b in runs if window.has(a, b - 1)), default=0)
    return window.apart(last, last + 1) > max(_CATCHING_UP * one, math.sqrt(one * whole))


def as_aval_sees_it(seam: Seam) -> Finding:
    """For two equal frames that AVAL's rule flags, where we see only a rest like the footage's own."""
    return CAUSE.finding(_pause(seam), "If the rest is meant, approve it.", seam.origin.unit.id)


CAUSE = Cause("stall", "Motion freezes.", harm=3, at_step=at_step, proved=proved)
