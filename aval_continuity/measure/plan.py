"""Which frames to decode and which pairs to compare. Known before any pixel is read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from aval_continuity.project import Seam, Unit
from aval_continuity.project.seams import FrameKey, frames_of

Pair = tuple[FrameKey, FrameKey]


@dataclass(frozen=True)
class Plan:
    pairs: frozenset[Pair]  # compared at full size
    sketched: frozenset[FrameKey] = frozenset()  # kept reduced
    shown: frozenset[FrameKey] = frozenset()  # wanted by an observer, besides those in pairs

    @cached_property
    def paired(self) -> frozenset[FrameKey]:
        return frozenset(key for pair in self.pairs for key in pair)

    @property
    def frames(self) -> frozenset[FrameKey]:
        return self.paired | self.shown | self.sketched


def pair_of(a: FrameKey, b: FrameKey) -> Pair:
    """A difference is symmetric, so both orders share one entry."""
    return (a, b) if a <= b else (b, a)


def by_source(keys: Iterable[FrameKey]) -> dict[str, list[int]]:
    """Each source's frame numbers, once each and rising, as a forward reader wants them."""
    wanted: dict[str, list[int]] = defaultdict(list)
    for source, number in sorted(set(keys)):
        wanted[source].append(number)
    return wanted


def awaited(plan: Plan, sources: Sequence[str], most_waiting: int) -> frozenset[FrameKey]:
    """The frames to read first, in a pass of their own, if too many others would have to wait for them.

    A hard cut compares every frame of its body with one frame that may come much later.
    """
    order = {name: position for position, name in enumerate(sources)}
    waiting: dict[FrameKey, set[FrameKey]] = defaultdict(set)
    for pair in plan.pairs:
        first, last = sorted(pair, key=lambda key: (order[key[0]], key[1]))
        if last != (first[0], first[1] + 1):
            waiting[last].add(first)
    if len(set().union(*waiting.values())) <= most_waiting:
        return frozenset()
    return frozenset(key for key, others in waiting.items() if len(others) > 2)


def plan_for(seams: Sequence[Seam], units: Iterable[Unit] = (), shown: Iterable[FrameKey] = ()) -> Plan:
    """What AVAL's rule and the fingerprints need for `seams`, and a sketch of every frame of `units`."""
    pairs: set[Pair] = set()
    for seam in seams:
        pairs.update(pair_of(a, b) for a, b in pairwise(seam.window))
        pairs.update(pair_of(origin.key, seam.entry.key) for origin in seam.origins)
    sketched = {key for unit in units for key in frames_of(unit)}
    return Plan(frozenset(pairs), frozenset(sketched), frozenset(shown))
