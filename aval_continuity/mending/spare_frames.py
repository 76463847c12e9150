"""Whether frames are certainly spare, or out of their places, as far as their own pictures show."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import fmean

import cv2
import numpy as np

from aval_continuity.features.idle_steps import idle_steps
from aval_continuity.features.images import LEVEL, distances
from aval_continuity.mending import meant
from aval_continuity.mending.draft import Cut
from aval_continuity.mending.holes import is_blank
from aval_continuity.mending.mends import Situation
from aval_continuity.mending.pictures import Picture
from aval_continuity.mending.pixels import softened
from aval_continuity.mending.views import View
from aval_continuity.project import Unit
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold

_COPY = Threshold(0.3, "of the steps nearby, within which a frame is a copy of another")
_HELD = Threshold(0.05, "of the steps nearby, within which a step is that of footage on twos")
_STRAY = Threshold(
    2, "times the largest step nearby, by which a spare frame differs from both its neighbours"
)
_SHORTER = Threshold(0.8, "of the steps into and out of two frames, once they are exchanged")
_STANDS_OUT = Threshold(1.4, "times the largest step nearby, for a step to be plainly out of order")
_TELLS = Threshold(1.25, "times one step, that two must be for them to be told apart")
_BLURS = 0.7, 2, 5, 12  # pixels of a view
_NEAR = 4  # frames


def catches_up(situation: Situation, cut: Cut, run: range) -> bool | None:
    """Whether, after these frozen frames, the motion is where it would have been. If not, they are spare.

    None where one step already changes the picture as much as two, however much fine detail is left out.
    """
    if _most_facings(situation, cut, lambda body: body.length == len(cut) - len(run)):
        return False
    reach = max(len(run) + 2, 3)
    before, after = (
        [cut[n] for n in frames if cut.has(n)]
        for frames in (range(run.start - 1, run.start - 1 - reach, -1), range(run.stop, run.stop + reach))
    )
    view = View(situation.painter, [*before, *after])
    for blur in _BLURS if before and after and max(len(before), len(after)) > 2 else ():
        sides = [[softened(view[picture], blur) for picture in side] for side in (before, after)]
        one, two = (fmean(cv2.norm(side[0], side[n]) for side in sides if len(side) > n) for n in (1, 2))
        if two > _TELLS * one:
            whole = max(two, *(cv2.norm(side[0], side[-1]) for side in sides))
            return cv2.norm(sides[0][0], sides[1][0]) > math.sqrt(one * whole)
    return None


def doubt_of_dropping(situation: Situation, finding: Finding, cut: Cut, run: range) -> str:
    """None if nothing is lost, since the frames play again right beside; or if they are plainly strays."""
    if _keeps_time(situation, finding, cut):
        return "it is as long as the other facings, and would fall out of step"
    reach = len(run) + _NEAR
    sides = [
        [picture for frame in frames if (picture := situation.played(cut.unit.id, frame))]
        for frames in (range(run.start - 1, run.start - 1 - reach, -1), range(run.stop, run.stop + reach))
    ]
    own, kept = [cut[frame] for frame in run], sides[0] + sides[1]
    # The end of a clip that plays both ways meets one frame of a loop going out, and another coming back.
    ends = {end for end in (0, len(cut) - 1) if end in run and cut.unit.kind == "reversible"}
    across = [situation.picture(far) for end in ends for far, _ in situation.joined(cut.unit.id, end)]
    view = View(situation.painter, (*own, *kept, *across))
    steps = [[view.apart(*pair) for pair in pairwise(side[: _NEAR + 1])] for side in sides]
    largest = max(steps[0] + steps[1], default=0)
    if finding.code == "glitch":
        nearest = min((view.apart(picture, other) for picture in own for other in kept), default=0)
        beside = [view[side[0]] for side in sides if side]
        are_blank = all(is_blank(view[each], beside) for each in own)
        if are_blank and cut.unit.loops and largest < LEVEL:
            return meant.BLINK
        if nearest <= _STRAY * largest and not are_blank:
            return "those frames may be meant"
        return meant.flash(view[own[0]], view[kept[0]])
    # They play again in the same order, just before or just after; or they are one picture held.
    held = [*(side[0] for side in sides if side), *across]
    echoes = [sides[0][: len(own)][::-1], sides[1], *([picture] * len(own) for picture in held)]
    misses = (max(map(view.apart, own, echo)) for echo in echoes if len(echo) >= len(own))
    if min(misses, default=largest) >= _COPY * largest and not _makes_no_headway(view, sides, own):
        return "those frames are no copies, so something would be lost"
    if finding.code != "stall":
        return ""
    step = max(next((each for each in side if each > _HELD * largest), 0) for side in steps)
    moving = [[each for each in side if view.apart(each, own[0]) >= _COPY * largest][:1] for side in sides]
    turns = any(view.apart(a, b) < _COPY * largest for a, b in zip(*moving, strict=False))
    return meant.hold(run, len(cut), step, largest, turns=turns)


def _makes_no_headway(view: View, sides: Sequence[Sequence[Picture]], own: Sequence[Picture]) -> bool:
    """Whether it is one frame that is a copy of its neighbour, but for a codec's noise."""
    if len(own) > 1 or min(map(len, sides)) < 2:
        return False
    pictures = [*sides[0][1::-1], *own, *sides[1][:2]]
    blurred = (np.array([softened(view[each], blur).ravel() for each in pictures]) for blur in _BLURS)
    return any(idle_steps(distances(each)).any() for each in blurred)


def _keeps_time(situation: Situation, finding: Finding, cut: Cut) -> bool:
    """Whether most facings of its action are as long, and have no such finding."""
    alike = {f.unit for f in situation.findings if f.code == finding.code}
    return _most_facings(situation, cut, lambda body: body.length == len(cut) and body.id not in alike)


def _most_facings(situation: Situation, cut: Cut, are: Callable[[Unit], bool]) -> bool:
    return any(2 * sum(map(are, bodies)) > len(bodies) for bodies in situation.actions_of(cut.unit.id))


def doubt_of_exchanging(situation: Situation, old: Cut, new: Cut, frames: Sequence[int]) -> str:
    entries = {frame + more for frame in frames for more in (0, 1)}
    near = {n + way for n in entries for way in range(-_NEAR, _NEAR + 1)} - entries
    view = View(situation.painter, (old[n] for n in entries | near))
    before, after, beside = (
        [view.apart(cut[n - 1], cut[n]) for n in steps]
        for cut, steps in ((old, entries), (new, entries), (old, near))
    )
    if min(after) < _COPY * min(before) and max(before) < _STANDS_OUT * max(beside):
        return "it would only bring like pictures together, as it could in any flicker"
    return "" if sum(after) < _SHORTER * sum(before) else "the frames play nearly as well in either order"
