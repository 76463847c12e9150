"""Whether the bodies of a ring keep step with each other, and whether a portal keeps step with its body."""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features.gait import Agreement, Gait
from aval_continuity.features.images import Values
from aval_continuity.features.ring_profile import Layout
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.steps.clip import ReducedClip

# How much each of a gait's signals says: between neighbours, mirror twins, and facings further apart.
_NEAR = np.array([1.0, 0.5, 1.0, 1.5])
_TWIN = np.array([0.0, 0.3, 0.7, 1.2])
_FAR = np.array([0.0, 0.0, 0.2, 0.5])

_CORRELATION = "correlation"
_MOVES = Threshold(0.0006, "RMS about the mean picture, for a body to have a stride at all", "visible")
_RELATED = Threshold(0.15, f"{_CORRELATION}, below which bodies share no cycle")
_BETTER = Threshold(0.2, f"{_CORRELATION} that a shift must gain, against the whole ring")
_HALF_CYCLE_DOUBT = Threshold(0.4, f"{_CORRELATION} on top, since a left stride and a right one look alike")
_SETTLED = Threshold(0.06, f"{_CORRELATION} by which one half of the cycle must beat the other")
_BACKWARDS = Threshold(0.3, f"{_CORRELATION} that playing backwards must gain over any shift")
_PLAINLY_BACKWARDS = Threshold(0.03, f"{_CORRELATION} that it must gain, if it needs no shift besides")
_KEEPS_PACE = Threshold(0.02, f"{_CORRELATION} by which frame for frame must beat stretched")
_AS_GOOD = Threshold(0.45, "of an ordinary step, between the frame after a portal and frame 0")
_SAME_POSE = Threshold(0.3, "of the usual distance from frame 0, for another stride's frame in the same pose")


class Lead(NamedTuple):
    """A body runs `frames` ahead of its ring; or `otherwise`, where the half cycle cannot be told."""

    strength: float
    frames: int = 0
    otherwise: int | None = None


class Strides:
    def __init__(self, gaits: Mapping[int, Gait], layout: Layout) -> None:
        """`gaits` has the looping bodies, by their positions."""
        self._gaits = {state: gait for state, gait in gaits.items() if gait.motion > _MOVES}
        self._layout = layout
        lengths = {len(gait.signals[0]) for gait in self._gaits.values()}
        counts = [gait.cycles for gait in self._gaits.values()]
        # Bodies of one length are compared whole, even if one happens to look alike in both halves.
        self._cycles = {
            s: min(counts) if len(lengths) == 1 else gait.cycles for s, gait in self._gaits.items()
        }
        self._between = cache(lambda a, b: self._against(a, b, self._gaits[b]))
        self.are_in_step = cache(self._are_in_step)  # asked at every portal

    def _against(self, a: int, b: int, gait: Gait) -> Agreement:
        return self._gaits[a].against(gait, (self._cycles[a], self._cycles[b]))

    def period(self, state: int) -> float:
        return len(self._gaits[state].signals[0]) / self._cycles[state]

    def _weight(self, a: int, b: int) -> Values:
        layout = self._layout
        adjacent = abs(a - b) == 1 or (layout.cyclic and abs(a - b) == layout.states - 1)
        return _NEAR if adjacent else _TWIN if layout.twin(a) == b else _FAR

    def _as_neighbours(self, a: int, b: int) -> Agreement:
        return Agreement.pooled([self._between(a, b)], [_NEAR])

    def _with_ring(self, state: int, gait: Gait | None = None) -> Agreement:
        others = [other for other in self._gaits if other != state]
        agreements = [self._against(o, state, gait) if gait else self._between(o, state) for o in others]
        return Agreement.pooled(agreements, [self._weight(state, other) for other in others])

    def lead(self, state: int) -> Lead:
        if state not in self._gaits or len(self._gaits) < 2:
            return Lead(0)
        period = self.period(state)
        shifts = (np.arange(max(round(period), 1)) / max(round(period), 1) + 0.5) % 1 - 0.5
        agreement = self._with_ring(state)
        scores = agreement.at(shifts)
        doubt = _HALF_CYCLE_DOUBT * np.clip((np.abs(shifts) - 0.3) / 0.1, 0, 1)
        best = int((scores - doubt).argmax())
        neighbours = sum(self._weight(state, other) is _NEAR for other in self._gaits)
        needed = _BETTER * (1 if neighbours == 2 and len(self._gaits) > 4 else 2)
        mirrored = self._with_ring(state, self._gaits[state].backwards).at(shifts)
        if (backwards := mirrored.max() - scores.max()) > _BACKWARDS * needed / _BETTER:
            return Lead(float(backwards / _BACKWARDS))
        # Backwards, a stride looks merely shifted. But to turn it round then fits better than any shift.
        if mirrored[0] > max(scores.max() + _PLAINLY_BACKWARDS, scores[0] + needed, _RELATED):
            return Lead(float((mirrored[0] - scores[0]) / needed))
        if not best or scores[best] < _RELATED:
            return Lead(0)
        strength = float(scores[best] - scores[0]) / (needed + doubt[best])
        other = (shifts[best] + 1) % 1 - 0.5
        # Each neighbour has its say on the half cycle, from what differs between left and right strides.
        pairs = [self._as_neighbours(o, state) for o in self._gaits if self._weight(state, o) is _NEAR]
        margins = [float(view.at(shifts[best]) - view.at(other)) for view in (agreement, *pairs)]
        frames, otherwise = (-round(shift * period) for shift in (shifts[best], other))
        settled = _SETTLED + self._misled(state)
        if otherwise and max(margins) < -settled:
            return Lead(strength, otherwise)
        return Lead(strength, frames, otherwise if otherwise and min(margins) < settled else None)

    def _misled(self, state: int) -> float:
        """The most by which any two other neighbours, which are in step, seem half a cycle out."""
        others = combinations((other for other in self._gaits if other != state), 2)
        views = (self._as_neighbours(*pair) for pair in others if self._weight(*pair) is _NEAR)
        return max([0, *(float(view.at(0.5) - view.at(0)) for view in views)])

    def usual_length(self, state: int) -> int | None:
        """The length of the ring's other bodies, if this one has another and yet keeps their pace."""
        lengths = {other: len(gait.signals[0]) for other, gait in self._gaits.items()}
        common = Counter(lengths.values()).most_common(2)
        if state not in lengths or len(common) < 2 or common[0][1] == common[1][1]:
            return None
        usual, gait = common[0][0], self._gaits[state]
        shared = min(lengths[state], usual)
        if lengths[state] == usual or max(lengths[state], usual) > 1.5 * shared:
            return None
        models = [other for other in lengths if lengths[other] == usual]
        near = [self._gaits[o] for o in [o for o in models if self._weight(state, o) is _NEAR] or models]
        frame_for_frame = np.mean([gait.first(shared).against(other.first(shared)).at(0) for other in near])
        stretched = np.mean([gait.against(other).at(0) for other in near])
        return usual if frame_for_frame > max(float(stretched) + _KEEPS_PACE, _RELATED) else None

    def favours(self, source: int, target: int, portal: int) -> bool:
        """Whether the pictures say that this portal, and not the last frame, goes to the target's first."""
        if source not in self._gaits or target not in self._gaits:
            return False
        taken = ((portal + 1) / self.period(source) + 0.5) % 1 - 0.5
        pair = self._as_neighbours(source, target)
        return bool(pair.at(-taken) - pair.at(0) > _BETTER / 2 + 2 * taken**2)

    def _are_in_step(self, source: int, target: int) -> bool:
        if source not in self._gaits or target not in self._gaits:
            return False
        pair = self._as_neighbours(source, target)
        return (
            max(float(pair.at(0)), float(np.mean([self._with_ring(s).at(0) for s in self._gaits]))) > _RELATED
        )


def portal_error(clip: ReducedClip, portal: int, period: float) -> int:
    """By how many frames a portal is early, for a cut into a body that is in step with its own.

    The frame after the right portal looks like frame 0. So does that after any portal as good: at the end of
    another stride, or in a hold.
    """
    frames, after = clip.frames, clip.position(portal + 1)
    if after >= len(clip.slots) or len(frames) < 3:
        return 0

    @cache
    def apart(a: int, b: int) -> float:
        first, second = (clip.features(frames[position % len(frames)]) for position in (a, b))
        return cv2.norm(first.fine, second.fine)

    def gap(position: int) -> float:
        return (apart(position, 0) + apart(position - 1, -1)) / 2

    reach = max(round(period / 2), 1) if period < 64 else 32
    near = sorted(range(-reach, reach + 1), key=abs)
    gaps = {offset: gap(after + offset) for offset in near}
    step = max(apart(position, position + 1) for position in (-2, -1, 0))
    good = max(_AS_GOOD * step, _SAME_POSE * float(np.median(list(gaps.values()))))
    dips = [o for o in near if gaps[o] <= min(good, gaps.get(o - 1, np.inf), gaps.get(o + 1, np.inf))]
    if gaps[0] < _AS_GOOD * step / 2:
        return 0
    return dips[0] if dips else (len(frames) - after if 2 * after > len(frames) else -after)
