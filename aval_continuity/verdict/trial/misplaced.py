"""Sound footage in the wrong place: exchanged clips, and loops that start elsewhere or run backwards."""

import math
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, pairwise, starmap
from typing import NamedTuple

import numpy as np

from aval_continuity.features.images import Values
from aval_continuity.features.lazy import lazy
from aval_continuity.project import Point, Seam, Unit
from aval_continuity.project.schema import Direction
from aval_continuity.remedies.playback import exchanged
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes.estimates.sides import BELONGS, EXACT
from aval_continuity.verdict.causes.reversal import goes_against_its_loop
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.steps.proofs import VISIBLE
from aval_continuity.verdict.steps.window import Shot
from aval_continuity.verdict.trial.diagnosis import NEARER
from aval_continuity.verdict.trial.ledger import at_both_ends

ContextOf = Callable[[Seam], StepContext]
_Change = Callable[[Point], Point]

_IN_STEP = Threshold(0.7, "of a step, by which another may differ and be the same motion", "geometry")
_MOST_CLIPS, _MOST_LOOPS = 8, 4  # that are tried against each other


class Pairing(NamedTuple):
    """Two `units` that are in each other's places, or that both run `backwards`. They join the `others`."""

    units: tuple[Unit, Unit]
    others: list[Unit]
    backwards: bool


class Arrangements:
    """Other ways to play the loops at the `broken` ones of the `joins`, and the clips with both ends there.

    One is right if it leaves their joins sound; or, since there may be a second mistake, each far nearer.
    The loops that are `placed` already stay where they are.
    """

    def __init__(
        self, broken: Sequence[Seam], joins: Sequence[Seam], context_of: ContextOf, placed: Container[Unit]
    ) -> None:
        self._ways, self._context_of = {seam.way: seam for seam in joins}, context_of
        self._parted = {seam.way for seam in broken}
        both, entered = at_both_ends(broken), dict.fromkeys(seam.entry.unit for seam in broken)
        self._clips = [unit for unit in entered if unit in both and not unit.loops][:_MOST_CLIPS]
        touched = dict.fromkeys(unit for seam in broken for unit in seam.way)
        self._loops = [unit for unit in touched if unit.loops and unit not in placed]

    @lazy
    def pairings(self) -> list[Pairing]:
        """Two clips that are joined only to one would as well meet it if that ran backwards: one change.

        And between only two clips, it may as well be those that are exchanged as the loops.
        """
        found, taken = [], set[Unit]()
        loops = combinations(self._loops, 2) if len(self._loops) <= _MOST_LOOPS else ()
        for pair in (*loops, *combinations(self._clips, 2)):
            others = list(dict.fromkeys(u for s in self._joins_of(pair) for u in s.way if u not in pair))
            if not taken.isdisjoint(pair) or (len(others) == 1 and others[0] in self._clips):
                continue
            if pair[0].loops and (len(others) < 3 or pair[0].length != pair[1].length):
                continue
            swapped, backwards = self._gap(pair, partial(exchanged, pair)), math.inf
            if not any(unit.loops or self._are_alike(Point(unit, 0), _end_of(unit)) for unit in pair):
                backwards = self._gap(pair, partial(_backwards, pair))
            if min(swapped, backwards) < math.inf:
                taken.update(pair, others if pair[0].loops else ())
                found.append(Pairing(pair, others, backwards < BELONGS * swapped))
        return found

    @lazy
    def copies(self) -> dict[Unit, Unit]:
        """Clips that show the same as another, which meets all its joins; unless reversing mends them."""
        units = dict.fromkeys(unit for way in self._ways for unit in way if not unit.loops)
        sound = [unit for unit in units if not any(unit in way for way in self._parted)]
        twins = ((clip, other) for clip in self._clips for other in sound if self._is_a_copy(clip, other))
        return {clip: other for clip, other in twins if not self._is_right_in_reverse(clip)}

    def turned_round(self) -> Iterator[Unit]:
        """The other clips that run backwards."""
        paired = {*self.copies, *(unit for pairing in self.pairings for unit in pairing.units)}
        for unit in (unit for unit in self._clips if unit not in paired):
            if self._draws_near([unit], partial(_backwards, [unit])):
                yield unit

    def _are_alike(self, a: Point, b: Point) -> bool:
        here = self._context_of(replace(next(iter(self._ways.values())), origin=a, entry=b))
        return here.source.features(a.index).apart_from(here.target.features(b.index)) < VISIBLE

    def _is_a_copy(self, clip: Unit, other: Unit) -> bool:
        """If the other would do in its place, what little sets the two apart is the fault."""
        pairs = ((Point(clip, n), Point(other, n)) for n in (0, clip.length // 2, clip.length - 1))
        instead = (_changed(seam, partial(exchanged, (clip, other))) for seam in self._joins_of([clip]))
        if clip.length != other.length or not all(starmap(self._are_alike, pairs)):
            return False
        return any(self._context_of(seam).is_broken for seam in instead)

    def _is_right_in_reverse(self, clip: Unit) -> bool:
        """The pivot of the opposite turn would meet both its loops, and yet walk backwards."""
        joins = [(seam, _changed(seam, partial(_backwards, [clip]))) for seam in self._joins_of([clip])]
        return all(
            (new := self._context_of(after)).difference < BELONGS * self._context_of(before).difference
            and not goes_against_its_loop(new)
            for before, after in joins
        )

    def _joins_of(self, clips: Collection[Unit]) -> list[Seam]:
        return [seam for seam in self._ways.values() if not seam.units.isdisjoint(clips)]

    def _gap(self, clips: Collection[Unit], change: _Change) -> float:
        """It is infinite if the change is not right."""
        is_near, total = self._draws_near(clips, change), 0.0
        for seam in self._joins_of(clips):
            here = self._context_of(_changed(seam, change))
            if not is_near and here.is_broken:
                return math.inf
            total += here.astray
        return total

    def _draws_near(self, clips: Collection[Unit], change: _Change) -> bool:
        """At their joins with loops, in the pictures that meet there and in the motion that follows."""
        seams = [seam for seam in self._joins_of(clips) if any(unit.loops for unit in seam.units)]
        joins = [(self._context_of(seam), self._context_of(_changed(seam, change))) for seam in seams]
        if len(joins) < 2 or any(new.difference > BELONGS * old.difference for old, new in joins):
            return False
        return sum(new.astray for _, new in joins) < BELONGS * sum(old.astray for old, _ in joins)


def restarted(
    broken: Sequence[Seam], joins: Sequence[Seam], context_of: ContextOf
) -> Iterator[tuple[Unit, int]]:
    """Loops that are `broken` on the way in and on the way out, and that should start so much later."""
    ways_out = {seam.origin.unit: seam for seam in broken}
    ways_in = {s.entry.unit: s for s in broken if s.entry.unit.loops and s.entry.unit in ways_out}
    for unit, way_in in ways_in.items():
        ways = way_in, ways_out[unit]
        if frames := _clean_start(*ways, joins, context_of) or _start_in_step(*map(context_of, ways)):
            yield unit, frames


def _clean_start(way_in: Seam, way_out: Seam, joins: Sequence[Seam], context_of: ContextOf) -> int:
    """The way out must draw nearer too, as it does not if each clip ends on the next one's first frame."""
    if not (frames := _better_start(context_of(way_in))):
        return 0
    later = partial(_later, unit := way_in.entry.unit, frames)
    before, after = (context_of(seam).astray for seam in (way_out, _changed(way_out, later)))
    trials = (context_of(_changed(seam, later)) for seam in joins if unit in seam.units)
    return frames * (after < NEARER * before and not any(here.is_broken for here in trials))


def _start_in_step(way_in: StepContext, way_out: StepContext) -> int:
    """The start from which it would make the steps of the clips on both sides. A drift leaves those alone."""
    misses = [
        _misses(way_in.leading_up(3), way_in.target, -3),
        _misses(way_out.leading_on(3), way_out.source, way_out.seam.origin.index + 1),
    ]
    start = int(np.argmin(np.sum(misses, axis=0)))
    return start * all(own[start] < min(_IN_STEP, EXACT * own[0]) for own in misses)


def _misses(shots: Sequence[Shot | None], loop: ReducedClip, first: int) -> Values:
    """For each start, how far the loop's two steps from frame `first` are from theirs, over their size."""
    length, shown = loop.unit.length, [shot.features.softened for shot in shots if shot]
    steps = np.diff(shown, axis=0)
    if len(shown) < len(shots) or not (size := np.linalg.norm(steps)):
        return np.ones(length)
    frames = (loop.features((first + n) % length).softened for n in range(length + len(steps)))
    runs = pairwise(b - a for a, b in pairwise(frames))
    return np.array([np.linalg.norm(steps - run) / size for run in runs])


def reversed_loops(joins: Sequence[Seam], fits: Callable[[Seam], set[int]]) -> Iterator[tuple[Unit, int]]:
    """Those that would meet the clips on both sides far better in reverse, from a start that `fits` them all.

    One such join proves nothing, and is no break to the scorer: a ball may bounce there.
    """
    for unit in dict.fromkeys(seam.entry.unit for seam in joins if seam.entry.unit.loops):
        ours = [s for s in joins if unit in s.units and s.origin.unit.loops != s.entry.unit.loops]
        if len({seam.entry.unit is unit for seam in ours}) == 2 and all(map(fits, ours)):
            yield from ((unit, start) for start in sorted(set.intersection(*map(fits, ours)))[:1])


def _better_start(here: StepContext) -> int:
    """The loop's frame that follows the two most like those that lead into it; or 0, if it has none."""
    lead_in, loop = [shot.features for shot in here.leading_up(2)[::-1] if shot], here.target
    gaps = [
        sum(
            own.apart_from(loop.features((start - 1 - n) % loop.unit.length)) for n, own in enumerate(lead_in)
        )
        for start in range(loop.unit.length)
    ]
    return gaps.index(min(gaps)) if min(gaps) < BELONGS * gaps[0] else 0


def _end_of(unit: Unit) -> Point:
    return Point(unit, unit.length - 1)


def _changed(seam: Seam, change: _Change) -> Seam:
    return replace(seam, origin=change(seam.origin), entry=change(seam.entry))


def _later(unit: Unit, frames: int, point: Point) -> Point:
    return replace(point, index=(point.index + frames) % unit.length) if point.unit is unit else point


def _backwards(clips: Collection[Unit], point: Point) -> Point:
    if point.unit not in clips:
        return point
    way: Direction = "reverse" if point.direction == "forward" else "forward"
    return Point(point.unit, point.unit.length - 1 - point.index, way)
