"""The ways in which the frames of a project may be off, in colour or in size and place."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from aval_continuity.mending.draft import Draft


class Stretch(NamedTuple):
    """The share that some `frames` have of a drift goes evenly from one of its `ends` to the other."""

    unit: str
    frames: range
    ends: tuple[float, float]

    def share(self, frame: int) -> float:
        first, last = self.ends
        return first + (last - first) * (frame - self.frames.start) / max(len(self.frames) - 1, 1)


class Drift(NamedTuple):
    """`rarity` is the negative logarithm of its odds, before any gap is read.

    One `of_reference` is in what all else is to be matched to.
    """

    stretches: tuple[Stretch, ...]
    rarity: float
    of_reference: bool = False

    @property
    def units(self) -> frozenset[str]:
        return frozenset(each.unit for each in self.stretches)

    def share(self, unit: str, frame: int) -> float:
        return sum(each.share(frame) for each in self.stretches if each.unit == unit and frame in each.frames)


def through_takes(draft: Draft, reference: str) -> Iterator[tuple[Stretch, ...]]:
    """Where several units are cut from one source, it may drift all through: steadily, or gathering pace.

    The first frame of the unit `reference` is right, or else the take's first.
    """
    takes: dict[str, dict[str, range]] = defaultdict(dict)
    for name, cut in draft.cuts.items():
        if numbers := cut.delivered:
            takes[cut.unit.source][name] = numbers
    for take in (take for take in takes.values() if len(take) > 1):
        first, end = min(own.start for own in take.values()), max(own.stop for own in take.values())
        true = take[reference].start if reference in take else first
        for power in 1, 2:
            ends = {
                name: [((n - true) / (end - first)) ** power for n in (own[0], own[-1])]
                for name, own in take.items()
            }
            yield tuple(Stretch(name, range(len(take[name])), (a, b)) for name, (a, b) in ends.items())
