"""Cut one take into an intro, a resting loop, a way in, a second loop and a way out.

The cuts are chosen together. Leaving while it enters joins the way in to the way out, so the second loop must
be entered and left at one point of its cycle. Entering while it leaves does the same for the first, and the
way out must end there too.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from aval_continuity.features.images import Image
from aval_continuity.features.joins import FAINT, Frames, Joins, pace
from aval_continuity.features.take_rests import LONGEST, SHORTEST, SLIP, RestFinder, Rests, gap_cost, together
from aval_continuity.thresholds import Threshold

_LEAST = 2  # frames of an intro, or of a way in or out
_DISTINCT = Threshold(3, "times their gaps: how far apart two loops must be")
_OTHER = Threshold(0.15, "of a loop's step: any nearer, and the other is the same loop")
_RETURNS = Threshold(0.7, "of the distance between the loops, for the gap at the end of the way out")
_COST = "of the logarithm of a gap"
_FURTHER = Threshold(1, f"{_COST}, that it is worth for a loop to be e times as far from the other")
_BRISK = Threshold(0.03, f"{_COST}, that a way in or out e times shorter is worth")
_NO_WAY_OUT = Threshold(2.5, f"{_COST}: what it costs to play the way in backwards instead")
_DETOUR = Threshold(3, f"{_COST}: what it costs for a part to go to the other state and back")
_AS_GOOD = Threshold(0.03, "of a loop's scale, by which another gap may be larger")
_NOISY = Threshold(2, "times its gap, by which a frame of a loop may differ from its twin")
_SAMPLED = 32  # frames that stand for a range, and pairs of loops that are kept


class Rest(NamedTuple):
    """`gap` is that at its seam, as a share of the gap that would plainly show."""

    frames: range
    moves: bool
    gap: float


class Split(NamedTuple):
    """`leave` is None if the take never comes back. It `recurs` if it reaches `active` again."""

    intro: range | None
    rest: Rest
    enter: range
    active: Rest
    leave: range | None
    recurs: bool

    @property
    def gap(self) -> float:
        """That of its worse loop."""
        return max(self.rest.gap, self.active.gap)

    def is_like(self, other: "Split") -> bool:
        """Whether it has the same parts, with its loops mostly in the same places."""
        pairs = (self.rest.frames, other.rest.frames), (self.active.frames, other.active.frames)
        shared = [(min(a.stop, b.stop) - max(a.start, b.start)) / max(len(a), len(b)) for a, b in pairs]
        return (
            bool(self.intro) == bool(other.intro)
            and bool(self.leave) == bool(other.leave)
            and min(shared) > 0.4
        )


def splits_of(embeddings: Image, cuts: Sequence[int] = ()) -> Iterator[Split]:
    """Best first; none, unless the take has two different loops. `cuts` has the first frame of each shot."""
    length = len(embeddings)
    if length < 2 * SHORTEST + _LEAST:
        return
    joins = Joins([embeddings])
    finder, shots = RestFinder(joins, length), np.searchsorted(cuts, np.arange(length), side="right")
    rests = finder.varied()
    if not len(rests.start) or not len(best := (pairs := _Pairs(joins, rests, shots)).ranked()):
        return
    nearby = [finder.near(rests.start[at], rests.end[at]) for at in best[0]]
    pairs = _Pairs(joins, together([rests.only(np.unique(best[:_SAMPLED])), *nearby]), shots)
    for first, second in pairs.ranked():
        yield from dict.fromkeys(pairs.split(first, second, wide=wide) for wide in (True, False))


class _Pairs:
    """Each two of some rests, as the two loops of a take. `shots` has the number of each frame's shot."""

    def __init__(self, joins: Joins, rests: Rests, shots: np.ndarray) -> None:
        self._joins, self._rests, self._length = joins, rests, len(shots)
        self._unlike = joins.unlike(rests.start, np.arange(self._length - 1))
        ranges = zip(rests.start, rests.end, strict=True)
        # From the first frame of each rest to the nearest in each other.
        nearest = np.stack([self._unlike[:, start : end - 1].min(axis=1) for start, end in ranges])
        self._apart = np.minimum(nearest, nearest.T)
        entering = rests.start - rests.end[:, None]
        self._fits = (entering >= _LEAST) & (shots[rests.start] == shots[rests.end - 1, None])
        self._fits &= self._apart > _DISTINCT * np.maximum.outer(rests.gap, rests.gap) + FAINT
        self._fits &= self._apart > _OTHER * np.maximum.outer(rests.step, rests.step)
        self._ends = np.zeros(entering.shape, int)  # of the way out; 0 with none
        # A way in and its way out pass the same pictures, so a "loop" could take in half of each. That one
        # would be nearer to the other loop than the true one is.
        self._cost = (
            rests.cost[:, None] + rests.cost - _FURTHER * np.log((nearest + FAINT) * (nearest.T + FAINT))
        )
        self._cost += _BRISK * np.log(np.maximum(entering, _LEAST))
        # A take may go in and out more than once. No part may then hold a whole visit.
        self._twins = self._unlike < (_DISTINCT * rests.gap + FAINT)[:, None]
        self._seen = np.pad(np.cumsum(self._twins, axis=1), ((0, 0), (1, 1)), "edge")
        self._cost += _DETOUR * (self._seen[:, rests.start] > self._seen[:, self._twins.argmax(axis=1) + 1])
        if self._fits.any():
            self._add_ways_out()

    def ranked(self) -> np.ndarray:
        return np.argwhere(self._fits)[np.argsort(self._cost[self._fits], kind="stable")]

    def split(self, first: int, second: int, *, wide: bool) -> Split:
        end, near = int(self._ends[first, second]), float(self._apart[first, second]) / _DISTINCT
        rest = self._rest(first, range(self._rests.start[second] - _LEAST) if wide else None, end)
        last = end - _LEAST if end else self._length
        active = self._rest(second, range(rest.frames.stop + _LEAST, last) if wide else None)
        is_active = self._unlike[second] < near
        return Split(
            self._intro(rest.frames, near),
            rest,
            range(rest.frames.stop, active.frames.start),
            active,
            range(active.frames.stop, end) if end else None,
            bool(is_active[: rest.frames.start].any() or (end and is_active[end:].any())),
        )

    def _add_ways_out(self) -> None:
        rests, joins = self._rests, self._joins
        firsts, every = np.flatnonzero(self._fits.any(axis=1)), np.arange(self._length + 1)
        gaps = np.maximum(*(joins.gaps(every, frames[firsts]) for frames in (rests.start, rests.end))).T
        # It may come to a standstill at any speed.
        stops = joins.apart(rests.start[firsts], every - 1) + 2 * joins.steps[rests.start[firsts], None]
        gaps = np.where(rests.moves[firsts, None], gaps, np.fmin(gaps, stops))
        slips = np.mean([joins.out_of_step(every, at[firsts]) for at in (rests.start, rests.end)], axis=0).T
        for first, gap, slip in zip(firsts, np.nan_to_num(gaps, nan=np.inf), slips, strict=True):
            seconds = np.flatnonzero(self._fits[first])
            # The end is nearer than the frames beside it, or else is where the take comes to a stand.
            is_dip = (gap < np.append(np.inf, gap[:-1])) & (gap <= np.append(gap[1:], np.inf))
            ends = np.flatnonzero(
                is_dip | (slip == 0) | np.diff(gap < _AS_GOOD * rests.scale[first], prepend=False)
            )
            frames = ends - rests.end[seconds, None]
            cost = gap_cost(gap[ends], rests.scale[first]) + _BRISK * np.log(np.maximum(frames, _LEAST))
            returns = np.append(np.flatnonzero(self._twins[first]), self._length)
            back = returns[np.searchsorted(returns, rests.end[seconds])]
            detours = self._seen[seconds[:, None], ends] > self._seen[seconds, back][:, None]
            cost += SLIP * slip[ends] + _DETOUR * detours
            cost[(frames < _LEAST) | (gap[ends] > _RETURNS * self._apart[first, seconds, None])] = np.inf
            least = cost.min(axis=1)
            self._ends[first, seconds] = np.where(least < _NO_WAY_OUT, ends[cost.argmin(axis=1)], 0)
            self._cost[first, seconds] += np.minimum(least, _NO_WAY_OUT)

    def _rest(self, which: int, within: range | None, back: int = 0) -> Rest:
        """With as many more cycles `within` as it can have, which would otherwise delay a way in or out.

        `back` is the end of a way that leads to it, and must still.
        """
        rests, joins = self._rests, self._joins
        start, end = int(rests.start[which]), int(rests.end[which])
        if within:
            slack, length = _AS_GOOD * rests.scale[which], end - start
            limit = rests.gap[which] + slack
            starts = self._repeating(np.arange(start - 1, within.start - 1, -1), length, limit)[::-1]
            ends = self._repeating(np.arange(end, within.stop), -length, limit) + 1
            starts, ends = np.append(starts, start)[:length], np.append(end, ends)[-length:]
            gaps = joins.gaps(ends, starts)
            lengths = ends[:, None] - starts
            fits = np.isin(
                lengths - length, self._periods(range(starts[0], starts[0] + length), lengths - length, limit)
            )
            if back:
                before, to_starts, to_ends = (
                    joins.gaps(np.array([back]), frames)[0]
                    for frames in (np.array([start, end]), starts, ends)
                )
                fits &= np.maximum.outer(to_ends, to_starts) <= before.max() + slack
            lengths *= fits
            if lengths.max() > length:
                row, column = np.unravel_index(
                    np.where(lengths == lengths.max(), gaps, np.inf).argmin(), gaps.shape
                )
                start, end = int(starts[column]), int(ends[row])
        return Rest(range(start, end), bool(rests.moves[which]), float(rests.gap[which] / rests.scale[which]))

    def _periods(self, loop: range, lags: np.ndarray, gap: float) -> Frames:
        """Those of the `lags` after which the loop's frames come again, more nearly than at those beside."""
        frames, every = _sample(loop), np.arange(max(lags.min() - 1, 0), lags.max() + 2)
        apart = np.array([pace(self._joins.between(frames, frames + lag)) for lag in every])
        is_period = (apart <= _NOISY * gap) & (apart <= np.fmin(np.roll(apart, 1), np.roll(apart, -1)))
        return np.asarray(every[is_period])

    def _repeating(self, frames: Frames, lag: int, gap: float) -> Frames:
        """As many of `frames` as are, from the first on, the frames `lag` later over again."""
        repeats = self._joins.between(frames, frames + lag) <= _NOISY * gap
        return frames[: np.append(repeats, False).argmin()]

    def _intro(self, rest: range, near: float) -> range | None:
        """None if what comes before the resting loop is only more of it."""
        if rest.start < _LEAST:
            return None
        before = _sample(range(rest.start))
        strays = self._joins.apart(before, np.array(rest[:LONGEST])).min(axis=1).max()
        step = pace(self._joins.steps[rest.start : rest.stop - 1])
        return range(rest.start) if strays > max(near, step) else None


def _sample(frames: range) -> Frames:
    return np.unique(np.linspace(frames[0], frames[-1], _SAMPLED).astype(int))
