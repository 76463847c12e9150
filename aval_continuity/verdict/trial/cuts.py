"""A loop that is cut from one take at the wrong frames. It shares those cuts with the clips beside it."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise, product
from statistics import fmean

import numpy as np

from aval_continuity.project import Seam, Unit
from aval_continuity.project.starter import LEAST_FRAMES
from aval_continuity.remedies import Recut
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes.estimates.headway import sets_out
from aval_continuity.verdict.causes.estimates.sides import BELONGS
from aval_continuity.verdict.judge_units import inner_breaks
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.trial.diagnosis import breaks
from aval_continuity.verdict.trial.misplaced import ContextOf

_WORTH_A_FRAME = Threshold(0.04, "of a loop's gap, that each frame by which its cuts move must take away")
_LEAST_REACH, _MOST_REACH = 4, 24  # frames; between them, a third of the loop
_WEIGHED, _TRIED = 24, 3


def better_cuts(loop: Seam, joins: Sequence[Seam], context_of: ContextOf) -> Recut | None:
    """Those that leave the loop and its joins sound. `joins` has those of the clips beside it too."""
    own = [seam for seam in joins if loop.units < seam.units]
    take = [here for here in map(context_of, filter(_plays_on, own)) if _is_smooth(here)]
    if not take:
        return None
    clips = [clip for here in take for clip in (here.source, here.target) if not clip.unit.loops]
    before = next((here.source.unit for here in take if here.target.unit.loops), None)
    after = next((here.target.unit for here in take if here.source.unit.loops), None)
    closed, contexts = context_of(loop), {seam: context_of(seam) for seam in joins}

    def works(cuts: Recut) -> bool:
        return (
            not (closed.after(cuts).is_broken or inner_breaks(closed.source.after(cuts)))
            and all(_is_smooth(contexts[seam].after(cuts)) for seam in own)
            and not any(breaks(here.strength, here.after(cuts).strength) for here in contexts.values())
            and all(inner_breaks(clip.after(cuts)).keys() <= inner_breaks(clip).keys() for clip in clips)
        )

    costs = _closing(closed.source, before, after)
    for here in (contexts[seam] for seam in joins if not _plays_on(seam)):
        costs = {cuts: cost + _excess(here.after(cuts)) for cuts, cost in costs.items()}
    return next(filter(works, sorted(costs, key=costs.__getitem__)[:_TRIED]), None)


def _plays_on(join: Seam) -> bool:
    """Whether it goes from one frame of a source to the next."""
    (source, frame), origin = join.entry.key, join.origin
    return origin.key == (source, frame - 1) and origin.unit.loops != join.entry.unit.loops


def _is_smooth(join: StepContext) -> bool:
    return not join.is_broken or sets_out(join)


def _excess(join: StepContext) -> float:
    """How much larger its step is than those beside it."""
    frames = [shot.features for shot in (*join.leading_up(2), *join.leading_on(2)) if shot]
    steps = [a.apart_from(b) for a, b in pairwise(frames)]
    return max(steps[1] - max(steps[::2]), 0) if len(steps) == 3 else 0


def _closing(clip: ReducedClip, before: Unit | None, after: Unit | None) -> dict[Recut, float]:
    """Some that bring the loop's two ends far nearer, each with its cost."""
    length, features = clip.unit.length, cache(clip.features)
    reach = min(max(length // 3, _LEAST_REACH), _MOST_REACH)
    known = range(-before.length if before else 0, length + (after.length if after else 0))
    starts = range(max(-reach, known.start + LEAST_FRAMES), reach + 1) if before else [0]
    ends = range(-reach, min(reach, known.stop - length - LEAST_FRAMES) + 1) if after else [0]

    def gap(first: int, end: int) -> float:
        """The take shows what should play next; or, if its clips set out at once, smooth motion does."""
        twins = [(first + n, end + n) for n in (-1, 0) if first + n in known and end + n in known]
        steps = np.diff([features(n).fine for n in (end - 2, end - 1, first, first + 1)], axis=0)
        jolt = float(np.linalg.norm(steps[1] - (steps[0] + steps[2]) / 2))
        return min(jolt, fmean(features(a).apart_from(features(b)) for a, b in twins))

    gaps = {(s, e): gap(s, length + e) for s, e in product(starts, ends) if length + e - s > LEAST_FRAMES}
    now = gaps.get((0, 0), 0)
    costs = {}
    for (start, end), own in gaps.items():
        if own < BELONGS * now:
            first, last = (unit.id if unit and by else None for unit, by in ((before, start), (after, end)))
            cuts = Recut(unit=clip.unit.id, start=start, end=end, before=first, after=last)
            costs[cuts] = own + _WORTH_A_FRAME * now * (abs(start) + abs(end))
    return {cuts: costs[cuts] for cuts in sorted(costs, key=costs.__getitem__)[:_WEIGHED]}
