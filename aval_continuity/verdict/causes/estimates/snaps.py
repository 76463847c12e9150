"""A drift that snaps back just inside one end of a unit.

A video generator copies the first or the last frame that it was given, however far the rest have strayed.
"""

from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from numpy.linalg import norm

from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.images import Values
from aval_continuity.features.run_up import GIVEN, creep
from aval_continuity.features.tone import usual_change
from aval_continuity.verdict.causes.estimates.extents import Extent
from aval_continuity.verdict.causes.estimates.gaps import Reference
from aval_continuity.verdict.causes.estimates.movement import movement_between
from aval_continuity.verdict.causes.estimates.sides import EXACT, colours_of, keeps_backdrop
from aval_continuity.verdict.steps.context import StepContext


class Snaps(NamedTuple):
    colour: Extent | None
    movement: Extent | None


_SEEN: WeakKeyDictionary[StepContext, Snaps] = WeakKeyDictionary()  # more than one cause asks


def snaps_at(here: StepContext) -> Snaps:
    if here not in _SEEN:
        numbers = Reference.of(here.grid).numbers
        _SEEN[here] = Snaps(
            _seen(here, lambda a, b: usual_change(*colours_of(a, b, keeps_backdrop(here)))),
            _seen(here, lambda a, b: numbers(movement_between(here, a, b, zoom=True), here.grid)),
        )
    return _SEEN[here]


def _seen(here: StepContext, change: Callable[[FrameFeatures, FrameFeatures], Values]) -> Extent | None:
    """The frames over which the step's gap is seen to build up before it, or to die away after it."""
    unit, jump = here.source.unit, here.seam.entry.index
    if here.at_seam or min(jump, unit.length - jump) > GIVEN or not (here.is_whole and here.is_broken):
        return None
    if not (unit.loops or here.joins_meet):
        return None  # nothing vouches for the frames beyond the jump, which may be strays
    leaving = 2 * jump > unit.length
    ours, theirs = here.pair if leaving else here.pair[::-1]

    def change_at(frames: int) -> Values:
        return change(ours, here.source.features(jump - 1 - frames if leaving else jump + frames))

    length, gap = jump if leaving else unit.length - jump, change(ours, theirs)
    ends_meet = not unit.loops or norm(change_at(length - 1) - gap) < EXACT * norm(gap)
    is_alone = bool(ends_meet) and all(other.index == jump for other in here.jumps)
    if not (frames := creep(length, gap, change_at, is_alone=is_alone)):
        return None
    first, end = (jump - frames - 1, jump) if leaving else (jump, jump + frames + 1)
    return Extent(unit, first, end, "end" if leaving else "start", leaving, keeps_backdrop(here))
