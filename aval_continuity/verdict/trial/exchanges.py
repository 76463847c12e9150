"""Two clips that play once, and that each have the other's footage."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from aval_continuity.project import Point, Seam, Unit

_MOST_CLIPS = 8  # that are tried against each other


def exchanged(
    broken: Sequence[Seam], joins: Sequence[Seam], is_sound: Callable[[Seam], bool]
) -> Iterator[tuple[Unit, Unit]]:
    """Each has both its ends among the `broken` joins, and an exchange leaves all their `joins` sound."""
    left = {seam.origin.unit for seam in broken}
    clips = [
        unit for unit in dict.fromkeys(seam.entry.unit for seam in broken) if unit in left and not unit.loops
    ]
    taken = set[Unit]()
    for pair in combinations(clips[:_MOST_CLIPS], 2):
        ours = {(s.origin.unit, s.entry.unit): s for s in joins if {s.origin.unit, s.entry.unit} & set(pair)}
        trials = (
            replace(s, origin=_other(s.origin, pair), entry=_other(s.entry, pair)) for s in ours.values()
        )
        if taken.isdisjoint(pair) and all(map(is_sound, trials)):
            taken.update(pair)
            yield pair


def _other(point: Point, pair: tuple[Unit, Unit]) -> Point:
    if point.unit not in pair:
        return point
    unit = pair[1 - pair.index(point.unit)]
    return replace(point, unit=unit, index=point.index and unit.length - 1)
