"""Frames that were put together in the wrong order: that of their names as text, or a run out of its turn."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from aval_continuity import remedies
from aval_continuity.project import Seam, Unit
from aval_continuity.project.seams import inside_seam, loop_seam
from aval_continuity.remedies.deeds import numbered
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes import glitch
from aval_continuity.verdict.causes.estimates.paths import apart_in
from aval_continuity.verdict.finding_log import Found
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.proofs import VISIBLE
from aval_continuity.verdict.steps.window import Window

_SHORTER = Threshold(0.7, "of the steps that the order of the numbers does away with, for its own")
_MOSTLY = Threshold(0.3, "of the strength of its worst break, that the order may leave")
_COPY = Threshold(0.1, "of the least step that there was, for a new one to be between two copies")
_LEAST = 11  # frames; of ten, only one would be out of its place


def sorted_as_text(clip: ReducedClip) -> Found | None:
    """1, 10, 11, 2. They may have been counted from 0 or from 1."""
    unit = clip.unit
    if unit.length < _LEAST:
        return None
    window = clip.opening
    if (strength := window.scores.strengths.max()) < 0:
        return None  # a motion that goes there and back may be shorter in another order
    shares = {order: _left_by(order, window, unit) for order in (_by_number(unit.length, n) for n in (0, 1))}
    order = min(shares, key=shares.__getitem__)
    remedy = remedies.OrderFrames(unit=unit.id, order=order, exact=True)
    if shares[order] >= _SHORTER or clip.after(remedy).opening.scores.strengths.max() >= _MOSTLY * strength:
        return None
    message = (
        f"The frames of {unit.id} are out of order, as if their names were sorted as text: 1, 10, 11, 2."
    )
    finding = glitch.of_order(remedy, message, "Numbers of one length, such as 001, prevent that.")
    first = next(at for at, frame in enumerate(order) if at != frame)
    return loop_seam(unit) if unit.loops else inside_seam(unit, first), finding


def exchanged_runs(clip: ReducedClip, breaks: Collection[Seam]) -> Found | None:
    """Two in a row make three `breaks`, and each of those ends meets another far better."""
    if len(breaks) != 3:
        return None
    unit, (a, b, c) = clip.unit, sorted(seam.entry.index for seam in breaks)

    def step(last: int, first: int) -> float:
        return clip.features(last).apart_from(clip.features(first))

    worst = max(step(a - 1, b), step(c - 1, a), step(b - 1, c))
    if c - a == 2 or worst >= _SHORTER * min(step(n - 1, n) for n in (a, b, c)):
        return None  # two frames alone have a remedy of their own
    order = *range(a), *range(b, c), *range(a, b), *range(c, unit.length)
    remedy = remedies.OrderFrames(unit=unit.id, order=order, exact=True)
    if any(strength >= 0 for _, strength in clip.after(remedy).inner_strengths()):
        return None
    message = f"In {unit.id}, {numbered(range(b, c))} should come before {numbered(range(a, b))}."
    return inside_seam(unit, a), glitch.of_order(remedy, message, "")


def _by_number(length: int, first: int) -> tuple[int, ...]:
    return tuple(np.argsort(sorted(range(first, first + length), key=str)).tolist())


def _left_by(order: Sequence[int], window: Window, unit: Unit) -> float:
    """Within the window: the steps that it brings over those that it removes, in the mean and at worst."""
    apart, places = apart_in(window), {shot.frame: at for at, shot in enumerate(window.shots)}
    old, new = ({*pairwise([*each, *each[: unit.loops]])} for each in (range(len(order)), order))
    removed, brought, before = (
        np.array([apart[places[a], places[b]] for a, b in steps if a in places and b in places])
        for steps in (old - new, new - old, old)
    )
    # It may only bring together the two showings of each pose, in a motion that goes there and back.
    if not brought.size or removed.max() < VISIBLE or brought.min() < _COPY * before.min():
        return np.inf
    return float(max(brought.mean() / removed.mean(), brought.max() / removed.max()))
