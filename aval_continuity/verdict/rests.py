"""Too little change: runs of steps in which the picture stands still while it moves on both sides."""

from typing import NamedTuple

import numpy as np

from aval_continuity.features.step_measures import gathered, pose_change
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.window import Window

STILL = Threshold(0.002, "RMS over the subject, below which a step is no motion", "visible")

_BESIDE = "of the slower step beside the rest"
_SLOW = Threshold(0.85, _BESIDE, "geometry")  # worth a closer look
_HELD = Threshold(0.42, _BESIDE)
_FROZEN = Threshold(0.12, _BESIDE)  # no ease is this abrupt
_EASED = Threshold(0.28, _BESIDE)  # few eases are
_EASING = Threshold(0.62, "of the next step out, for a step that eases into a rest")
_UNEQUALLED = Threshold(0.75, "of the slowest other step")
_BRISK = Threshold(0.45, "of the median step, on both sides of a long rest")
_CATCHING_UP = Threshold(1.3, "times the largest other step, for the step after a rest")
_STEPPED = Threshold(0.3, "rests to a step, from which all are holds, however noise deepens one", "geometry")
_NOTHING = Threshold(0.02, "of the subject's area", "visible")
_LONGEST_STUTTER = 2  # steps; a longer rest may well be meant


class Rest(NamedTuple):
    """`steps` steps from `first` on. `depth` is the largest of them over the slower step beside them."""

    first: int
    steps: int
    depth: float

    @property
    def is_frozen(self) -> bool:
        return self.depth < _FROZEN

    @property
    def is_slow(self) -> bool:
        """It moves about as much as an ease may."""
        return self.depth > _EASED

    def touches(self, step: int, window: Window) -> bool:
        offset = step - self.first + 1
        return 0 <= (offset % window.size if window.cyclic else offset) <= self.steps + 1


def find_rests(window: Window) -> list[Rest]:
    """The longest rests that do not overlap."""
    sizes, total = window.paces.tolist(), window.size
    found, taken = [], set[int]()
    candidates = [(first, steps) for first in range(total) for steps in _lengths(sizes, first, window)]
    rests = [Rest(first, steps, _depth(window, first, steps)) for first, steps in candidates]
    # A slow step beside a frozen one is no part of the freeze.
    for rest in sorted(rests, key=lambda rest: (rest.depth > _EASED, -rest.steps)):
        covered = {(rest.first + step) % total for step in range(rest.steps)}
        if rest.depth < _HELD and not covered & taken:
            found.append(rest)
            taken |= covered
    return found


def _lengths(sizes: list[float], first: int, window: Window) -> list[int]:
    lengths, total, largest = [], len(sizes), 0.0
    for steps in range(1, total - 1):
        largest = max(largest, sizes[(first + steps - 1) % total])
        is_gap = window.spans[(first + steps - 1) % total] > 1  # where frames are missing, nothing is held
        if is_gap or not window.has(first - 1, first + steps) or largest >= _SLOW * sizes[first - 1]:
            break
        beside = min(sizes[first - 1], sizes[(first + steps) % total])
        # Several steps must all be plainly slow. One may be slow only once its noise is set aside.
        if beside > STILL and largest < (_SLOW if steps == 1 else (_HELD + _SLOW) / 2) * beside:
            lengths.append(steps)
    return lengths


def _depth(window: Window, first: int, steps: int) -> float:
    def change(step: int) -> float:
        return gathered(pose_change(window.shot(step).look, window.shot(step + 1).look))

    sizes = window.paces.take(range(first - 1, first + steps + 1), mode="wrap")
    if (plain := float(sizes[1:-1].max() / sizes[[0, -1]].min())) < _FROZEN / 2:
        return plain
    largest = first + int(sizes[1:-1].argmax())
    return change(largest) / max(min(change(first - 1), change(first + steps)), 1e-9)


def spare_frames(window: Window, rest: Rest, others: list[Rest], *, at_seam: bool) -> int:
    """By how many frames a rest outlasts what the footage's own holds and eases explain."""
    sizes, last = window.paces, rest.first + rest.steps

    def size(step: int) -> float:
        return float(sizes[step % window.size]) if window.has(step) else 0.0

    beside = size(rest.first - 1), size(last)
    eases = [side < _EASING * size(out) for side, out in zip(beside, (rest.first - 2, last + 1), strict=True)]
    rival = np.delete(sizes, np.arange(rest.first, last) % window.size)
    unequalled = size(rest.first) < _UNEQUALLED * rival.min()
    is_stepped = len(others) > _STEPPED * window.size
    holds = [other.steps for other in others if is_stepped or other.depth < max(2 * rest.depth, 2 * _FROZEN)]
    usual = max(holds, default=0)
    # Holds of several lengths are timing by hand, in which one more frame is nothing.
    spare = rest.steps - usual if len(set(holds)) < 2 or rest.steps > 2 * usual else 0
    carries_on = window.apart(rest.first - 1, last + 1) > 0.9 * max(beside)
    brisk = min(beside) > _BRISK * np.median(rival[rival > STILL]) and not any(eases)
    is_empty = window.shot(rest.first + 1).look.area[0] < _NOTHING  # a pause between two entrances
    if spare <= 0 or window.size - rest.steps < 3 or (is_empty and rest.steps > _LONGEST_STUTTER):
        return 0
    if not at_seam:
        catches_up = beside[1] > _CATCHING_UP * np.sort(rival)[-2]
        stutters = rest.steps == 1 and carries_on and window.size >= 8
        alone = not others and rival.min() > _FROZEN * np.median(rival)
        return spare * bool(brisk and alone and rest.depth < _FROZEN and (catches_up or stutters))
    if rest.steps == 2 and rest.depth > _FROZEN and window.turns_at(rest.first + 1):
        return 0  # it slows into its turn, and goes back the same way
    if rest.steps > _LONGEST_STUTTER:
        return spare * bool(brisk and rest.depth < _EASED + _FROZEN and 2 * rest.steps < window.size)
    if all(eases):
        return spare * bool(rest.depth < _EASED and unequalled)
    return spare * bool(rest.depth < _FROZEN or unequalled)
