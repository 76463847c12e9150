"""Which frames to decode and which pairs to compare. Known before any pixel is read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from aval_continuity.project import Point, Seam, Unit
from aval_continuity.project.seams import FrameKey

Pair = tuple[FrameKey, FrameKey]

REACH = 8  # frames on each side of a seam that are sketched for the classifier
SAMPLES = 48  # the most frames sketched to describe a whole unit, however long it is


@dataclass(frozen=True)
class Plan:
    pairs: frozenset[Pair]  # compared at full size
    sketched: frozenset[FrameKey]  # kept reduced

    @property
    def frames(self) -> set[FrameKey]:
        return {key for pair in self.pairs for key in pair} | self.sketched


def pair_of(a: FrameKey, b: FrameKey) -> Pair:
    """A difference is symmetric, so both orders share one entry."""
    return (a, b) if a <= b else (b, a)


def by_source(keys: Iterable[FrameKey]) -> dict[str, list[int]]:
    """Each source's frame numbers, once each and rising, as a forward reader wants them."""
    wanted: dict[str, list[int]] = defaultdict(list)
    for source, number in sorted(set(keys)):
        wanted[source].append(number)
    return wanted


def samples(unit: Unit) -> list[FrameKey]:
    """Frames spread evenly through a unit: all of them, unless it is long."""
    taken = min(unit.length, SAMPLES)
    return [Point(unit, index * unit.length // taken).key for index in range(taken)]


def plan_for(seams: Sequence[Seam]) -> Plan:
    pairs: set[Pair] = set()
    sketched: set[FrameKey] = set()
    for seam in seams:
        pairs.update(pair_of(a, b) for a, b in pairwise(seam.window))
        pairs.update(pair_of(origin.key, seam.entry.key) for origin in seam.origins)
        for point in (seam.origin, seam.entry):
            sketched.update(point.run(-REACH, REACH, wrap=True))
    for unit in {point.unit for seam in seams for point in (seam.origin, seam.entry)}:
        # The last frame proves that the source is as long as the unit says.
        sketched.update([*samples(unit), Point(unit, unit.length - 1).key])
    return Plan(frozenset(pairs), frozenset(sketched))
