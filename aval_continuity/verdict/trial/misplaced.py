"""Sound footage in the wrong place: exchanged clips, and loops that start elsewhere or run backwards."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import NamedTuple

from aval_continuity.features.lazy import lazy
from aval_continuity.project import Point, Seam, Unit
from aval_continuity.project.schema import Direction
from aval_continuity.remedies.playback import exchanged
from aval_continuity.verdict.causes.reversal import BELONGS
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.trial.diagnosis import NEARER

ContextOf = Callable[[Seam], StepContext]
_Change = Callable[[Point], Point]

_FOLLOWED = 3  # frames
_MOST_CLIPS = 8  # that are tried against each other


class Pairing(NamedTuple):
    """Two `clips` that are in each other's places, or that both run `backwards`. They join the `others`."""

    clips: tuple[Unit, Unit]
    others: list[Unit]
    backwards: bool


class Arrangements:
    """Other ways to play the clips that have both their ends among the `broken` ones of the `joins`.

    One is right if it leaves their joins sound; or, since there may be a second mistake, each far nearer.
    """

    def __init__(self, broken: Sequence[Seam], joins: Sequence[Seam], context_of: ContextOf) -> None:
        self._ways, self._context_of = {seam.way: seam for seam in joins}, context_of
        left, entered = {s.origin.unit for s in broken}, dict.fromkeys(s.entry.unit for s in broken)
        self._clips = [unit for unit in entered if unit in left and not unit.loops][:_MOST_CLIPS]

    @lazy
    def pairings(self) -> list[Pairing]:
        """Two that are joined only to one clip would as well meet it if that ran backwards: one change."""
        found, taken = [], set[Unit]()
        for pair in combinations(self._clips, 2):
            others = list(dict.fromkeys(u for s in self._joins_of(pair) for u in s.way if u not in pair))
            if not taken.isdisjoint(pair) or (len(others) == 1 and others[0] in self._clips):
                continue
            swapped, backwards = (self._gap(pair, partial(how, pair)) for how in (exchanged, _backwards))
            if min(swapped, backwards) < math.inf:
                taken.update(pair)
                found.append(Pairing(pair, others, backwards < BELONGS * swapped))
        return found

    def turned_round(self) -> Iterator[Unit]:
        """The other clips that run backwards."""
        paired = {unit for pairing in self.pairings for unit in pairing.clips}
        for unit in (unit for unit in self._clips if unit not in paired):
            if self._draws_near([unit], partial(_backwards, [unit])):
                yield unit

    def _joins_of(self, clips: Collection[Unit]) -> list[Seam]:
        return [seam for seam in self._ways.values() if not seam.units.isdisjoint(clips)]

    def _gap(self, clips: Collection[Unit], change: _Change) -> float:
        """It is infinite if the change is not right."""
        joins = [self._context_of(_changed(seam, change)) for seam in self._joins_of(clips)]
        is_right = self._draws_near(clips, change) or not any(here.is_broken for here in joins)
        return sum(map(_astray, joins)) if is_right else math.inf

    def _draws_near(self, clips: Collection[Unit], change: _Change) -> bool:
        """At their joins with loops, in the pictures that meet there and in the motion that follows."""
        seams = [seam for seam in self._joins_of(clips) if any(unit.loops for unit in seam.units)]
        joins = [(self._context_of(seam), self._context_of(_changed(seam, change))) for seam in seams]
        if len(joins) < 2 or any(new.difference > BELONGS * old.difference for old, new in joins):
            return False
        return sum(_astray(new) for _, new in joins) < BELONGS * sum(_astray(old) for old, _ in joins)


def _astray(here: StepContext) -> float:
    """How far a join is from going on as its loop would."""
    return sum(a.apart_from(b) for a, b in here.twins(_FOLLOWED) or [here.pair])


def restarted(
    broken: Sequence[Seam], joins: Sequence[Seam], context_of: ContextOf
) -> Iterator[tuple[Unit, int]]:
    """Loops that are `broken` on the way in and on the way out, and are sound if they start so much later.

    The way out must draw nearer too. Where each clip only ends on the next one's first frame, it does not.
    """
    ways_out = {seam.origin.unit: seam for seam in broken}
    ways_in = {s.entry.unit: s for s in broken if s.entry.unit.loops and s.entry.unit in ways_out}
    for unit, way_in in ways_in.items():
        if frames := _better_start(context_of(way_in)):
            later, way_out = partial(_later, unit, frames), ways_out[unit]
            before, after = (_astray(context_of(seam)) for seam in (way_out, _changed(way_out, later)))
            trials = (context_of(_changed(seam, later)) for seam in joins if unit in seam.units)
            if after < NEARER * before and not any(here.is_broken for here in trials):
                yield unit, frames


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


def _changed(seam: Seam, change: _Change) -> Seam:
    return replace(seam, origin=change(seam.origin), entry=change(seam.entry))


def _later(unit: Unit, frames: int, point: Point) -> Point:
    return replace(point, index=(point.index + frames) % unit.length) if point.unit is unit else point


def _backwards(clips: Collection[Unit], point: Point) -> Point:
    if point.unit not in clips:
        return point
    way: Direction = "reverse" if point.direction == "forward" else "forward"
    return Point(point.unit, point.unit.length - 1 - point.index, way)
