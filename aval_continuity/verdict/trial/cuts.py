"""A loop that is cut from one take at the wrong frames. It shares those cuts with the clips beside it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise, product
from statistics import fmean

import numpy as np

from aval_continuity.features.steps.run import LONGEST
from aval_continuity.project import Point, Seam, Unit
from aval_continuity.project.starter import LEAST_FRAMES
from aval_continuity.remedies import Recut
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes.estimates.headway import arrives, sets_out
from aval_continuity.verdict.causes.estimates.sides import BELONGS
from aval_continuity.verdict.judge_units import inner_breaks
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.trial.diagnosis import breaks
from aval_continuity.verdict.trial.misplaced import ContextOf

_OF_ITS_GAP = "of a loop's gap, that must be taken away"
_A_FRAME = Threshold(0.04, f"{_OF_ITS_GAP} for each frame by which a cut moves; in a long loop, less")
_BOTH_CUTS = Threshold(0.15, f"{_OF_ITS_GAP} for a second cut to move")
_TURNS = Threshold(0.5, "cosine between the steps on the two sides of a seam, one reversed", "geometry")
_SHORT = 24  # frames of a loop
_LEAST_REACH, _REACH_OF_BOTH = 4, 12  # frames; one cut alone may move by a third of the loop
_CLEAR = 3  # frames from a loop's ends, beyond which a break is another fault
_WEIGHED, _TRIED = 24, 4


def better_cuts(
    loop: Seam, joins: Sequence[Seam], broken: Sequence[Seam], context_of: ContextOf
) -> tuple[Recut, list[Seam]] | None:
    """Those that close the loop and break no step, with the `broken` seams that they mend.

    `joins` has those of the clips beside it too.
    """
    unit = loop.entry.unit
    seams = dict.fromkeys(_in_its_take(s) for s in joins if unit in s.units and _abut(*s.way))
    take = list(map(context_of, seams))
    if unit.length < LEAST_FRAMES or not take or not all(map(_is_smooth, take)):
        return None
    clips = [clip for here in take for clip in (here.source, here.target) if not clip.unit.loops]
    before = next((here.source.unit for here in take if here.target.unit is unit), None)
    after = next((here.target.unit for here in take if here.source.unit is unit), None)
    closed, others = context_of(loop), [context_of(seam) for seam in joins if not _abut(*seam.way)]

    def works(cuts: Recut) -> bool:
        return (
            not closed.after(cuts).is_broken
            and all(_is_smooth(here.after(cuts)) for here in take)
            and not any(breaks(here.strength, here.after(cuts).strength) for here in others)
            and all(_has_only_other_faults(clip, cuts) for clip in (closed.source, *clips))
        )

    costs = _closing(closed.source, before, after)
    for here in others:
        costs = {cuts: cost + _excess(here.after(cuts)) for cuts, cost in costs.items()}
    for cuts in sorted(costs, key=costs.__getitem__)[:_TRIED]:
        mended = [seam for seam in broken if not context_of(seam).after(cuts).is_broken]
        if mended and works(cuts):
            return cuts, mended
    return None


def _abut(first: Unit, second: Unit) -> bool:
    return (first.source, first.end) == (second.source, second.start) and first.loops != second.loops


def _in_its_take(join: Seam) -> Seam:
    """The step from one unit to the next in their source, wherever the portal is."""
    first, second = join.way
    return replace(join, origin=Point(first, first.length - 1), entry=Point(second, 0))


def _is_smooth(join: StepContext) -> bool:
    return not join.is_broken or sets_out(join) or arrives(join)


def _has_only_other_faults(clip: ReducedClip, cuts: Recut) -> bool:
    """Whether each break inside it was there before, and is well away from its ends, old and new."""
    left, length = inner_breaks(after := clip.after(cuts)), clip.unit.length
    first, last = max(after.frames[0], 0), min(after.frames[-1], length - 1)
    are_clear = all(first + _CLEAR < seam.entry.index <= last - _CLEAR for seam in left)
    return not left or (are_clear and left.keys() <= inner_breaks(clip).keys())


def _excess(join: StepContext) -> float:
    """How much larger its step is than those beside it."""
    frames = [shot.features for shot in (*join.leading_up(2), *join.leading_on(2)) if shot]
    steps = [a.apart_from(b) for a, b in pairwise(frames)]
    return max(steps[1] - max(steps[::2]), 0) if len(steps) == 3 else 0


def _closing(clip: ReducedClip, before: Unit | None, after: Unit | None) -> dict[Recut, float]:
    """Some that bring the loop's two ends far nearer, each with its cost."""
    length, features = clip.unit.length, cache(clip.features)
    known = range(-before.length if before else 0, length + (after.length if after else 0))

    def gap(first: int, end: int) -> float:
        """The take shows what should play next; or, if its clips set out at once, smooth motion does."""
        twins = [(first + n, end + n) for n in (-1, 0) if first + n in known and end + n in known]
        frames = [features(n).fine.ravel() for n in (end - 2, end - 1, first, first + 1)]
        last, across, onward = np.diff(frames, axis=0)
        turns = -last @ onward > _TURNS * np.linalg.norm(last) * np.linalg.norm(onward)
        # If the way out mirrors the way in, any loop closes that takes in as much of the one as of the other.
        if turns and before and after and (first < 0 or end > length):
            return math.inf
        jolt = float(np.linalg.norm(across - (last + onward) / 2))
        return min(jolt, fmean(features(a).apart_from(features(b)) for a, b in twins))

    costs, now = {}, gap(0, length)
    for start, end in _moves(length, before, after):
        if (own := gap(start, length + end)) < BELONGS * now:
            first, last = (unit.id if unit and by else None for unit, by in ((before, start), (after, end)))
            cuts = Recut(unit=clip.unit.id, start=start, end=end, before=first, after=last)
            moved = (abs(start) + abs(end)) * min(_SHORT / length, 1)
            costs[cuts] = own + now * (_A_FRAME * moved + _BOTH_CUTS * bool(start and end))
    return {cuts: costs[cuts] for cuts in sorted(costs, key=costs.__getitem__)[:_WEIGHED]}


def _moves(length: int, before: Unit | None, after: Unit | None) -> list[tuple[int, int]]:
    """Of a loop's start and its end, that leave every unit some frames."""
    reach = min(max(length // 3, _LEAST_REACH), LONGEST)
    starts = range(max(-reach, LEAST_FRAMES - before.length), reach + 1) if before else [0]
    ends = range(-reach, min(reach, after.length - LEAST_FRAMES) + 1) if after else [0]
    return [
        (start, end)
        for start, end in product(starts, ends)
        if length + end - start > LEAST_FRAMES
        and not (start and end and max(abs(start), abs(end)) > _REACH_OF_BOTH)
    ]
