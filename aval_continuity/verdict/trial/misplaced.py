"""Sound footage in the wrong place: exchanged clips, and loops that start elsewhere or run backwards."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from aval_continuity.project import Point, Seam, Unit
from aval_continuity.verdict.causes.reversal import BELONGS
from aval_continuity.verdict.steps.context import StepContext

_MOST_CLIPS = 8  # that are tried against each other


def exchanged(
    broken: Sequence[Seam], joins: Sequence[Seam], is_sound: Callable[[Seam], bool]
) -> Iterator[tuple[tuple[Unit, Unit], list[Unit]]]:
    """Each has both its ends among the `broken` joins, and an exchange leaves all their `joins` sound.

    Each pair comes with the other units that it is joined to.
    Two that are joined only to one clip would as well meet it if that ran backwards, which is one change.
    """
    left = {seam.origin.unit for seam in broken}
    clips = [
        unit for unit in dict.fromkeys(seam.entry.unit for seam in broken) if unit in left and not unit.loops
    ]
    taken = set[Unit]()
    for pair in combinations(clips[:_MOST_CLIPS], 2):
        ours = {s.way: s for s in joins if s.units & set(pair)}
        trials = (
            replace(s, origin=_other(s.origin, pair), entry=_other(s.entry, pair)) for s in ours.values()
        )
        others = list(dict.fromkeys(unit for way in ours for unit in way if unit not in pair))
        is_simpler = len(others) == 1 and others[0] in clips
        if taken.isdisjoint(pair) and not is_simpler and all(map(is_sound, trials)):
            taken.update(pair)
            yield pair, others


def restarted(
    broken: Sequence[Seam],
    joins: Sequence[Seam],
    context_of: Callable[[Seam], StepContext],
    is_sound: Callable[[Seam], bool],
) -> Iterator[tuple[Unit, int]]:
    """Loops that are `broken` on the way in and on the way out, and are sound if they start so much later."""
    left = {seam.origin.unit for seam in broken}
    ways_in = {seam.entry.unit: seam for seam in broken if seam.entry.unit.loops and seam.entry.unit in left}
    for unit, way_in in ways_in.items():
        ours = (seam for seam in joins if unit in seam.units)
        if (frames := _better_start(context_of(way_in))) and all(
            is_sound(replace(s, origin=_later(s.origin, unit, frames), entry=_later(s.entry, unit, frames)))
            for s in ours
        ):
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


def _later(point: Point, unit: Unit, frames: int) -> Point:
    return replace(point, index=(point.index + frames) % unit.length) if point.unit is unit else point


def _other(point: Point, pair: tuple[Unit, Unit]) -> Point:
    if point.unit not in pair:
        return point
    unit = pair[1 - pair.index(point.unit)]
    return replace(point, unit=unit, index=point.index and unit.length - 1)
