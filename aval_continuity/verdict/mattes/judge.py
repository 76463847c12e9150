"""Which units have a slip in their transparency: those that show the same one against all that they join."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from aval_continuity import remedies
from aval_continuity.features.images import LEVEL
from aval_continuity.features.straightness import is_straight
from aval_continuity.measure.measurements import CloseUps
from aval_continuity.project import Seam, Unit
from aval_continuity.project.seams import FrameKey
from aval_continuity.results import Finding
from aval_continuity.verdict.finding_log import Found
from aval_continuity.verdict.footage import Footage
from aval_continuity.verdict.mattes.slips import Kind, Slip, slips_between
from aval_continuity.verdict.mattes.words import finding_for

_EVIDENT = "inverted", "veiled", "matted", "divided"  # the others are slips only if most units lack them
_RARER = "divided", "spread"  # than their converses
_OF_TIMING = "stall", "skip", "reversal"

_Group = dict[Unit, Slip]


class MatteJudge:
    """One of the `joins` from a unit to another stands for them all."""

    def __init__(self, footage: Footage, joins: Iterable[Seam]) -> None:
        self._footage, self._ways = footage, {seam.way: seam for seam in joins if len(seam.units) == 2}

    def found(self, broken: Sequence[Seam], known: Iterable[Finding]) -> Iterator[Found]:
        """At the `broken` steps between units. One whose pictures change within it is not off as a whole."""
        uneven = {seam.entry.unit.id for seam in broken if seam.kind == "inside"}
        uneven |= {finding.unit for finding in known if finding.unit and finding.code not in _OF_TIMING}
        left = [seam for seam in broken if seam.way in self._ways and not any(map(seam.touches, uneven))]
        units, height = {unit for way in self._ways for unit in way}, self._footage.project.height
        groups = [(kind, self._confirmed(kind, group)) for kind, group in self._suspects(left).items()]
        for kind, group in sorted(groups, key=lambda each: _rank(*each)):
            if kind in _EVIDENT or 2 * len(group) <= len(units):
                yield from (
                    (s, finding_for(u, group[u], height)) for u in group for s in left if u in s.units
                )
                left = [seam for seam in left if seam.units.isdisjoint(group)]

    def objects(self, remedy: remedies.Remedy) -> bool:
        """Beside a unit that is too light, reduced frames make a sound one seem premultiplied."""
        if not isinstance(remedy, remedies.Unpremultiply):
            return False
        unit = self._footage.project.units[remedy.unit]
        return remedy.is_even_over(unit.length) and any(
            self._footage.look(seam, _straight_sides, _twins)[seam.way.index(unit)]
            for seam in self._witnesses(unit)[:1]
        )

    def _suspects(self, broken: Iterable[Seam]) -> dict[Kind, _Group]:
        suspects: dict[Kind, _Group] = defaultdict(dict)
        for seam in (self._ways[seam.way] for seam in broken):
            for unit in (unit for unit in seam.way if seam in self._witnesses(unit)):
                if slip := self._slip(unit, seam):
                    suspects[slip.kind].setdefault(unit, slip)
        return suspects

    def _confirmed(self, kind: Kind, group: _Group) -> _Group:
        def shows(unit: Unit, seam: Seam) -> bool:
            return seam.units <= group.keys() or ((slip := self._slip(unit, seam)) and slip.kind) == kind

        kept = {u: slip for u, slip in group.items() if all(shows(u, seam) for seam in self._witnesses(u))}
        return group if kept == group else self._confirmed(kind, kept)

    def _witnesses(self, unit: Unit) -> list[Seam]:
        """Two clips that play once have no picture in common."""
        own = [seam for seam in self._ways.values() if unit in seam.units]
        return [seam for seam in own if any(each.loops for each in seam.units)] or own

    def _slip(self, unit: Unit, seam: Seam) -> Slip | None:
        if not all(map(self._footage.is_clear_in_part, _twins(seam))):
            return None
        return self._footage.look(seam, _slips, _twins)[seam.way.index(unit)]


def _rank(kind: Kind, group: _Group) -> tuple[int, bool, int]:
    """The fewest units first; then the commoner slip. Clips that play once are made to fit the loops."""
    return len(group), kind in _RARER, sum(unit.loops for unit in group)


def _twins(seam: Seam) -> list[FrameKey]:
    """The frames on its two sides that should be most alike. A loop shows what should have come."""
    origin, entry = seam.origin, seam.entry
    late, early = (1, 0) if origin.unit.loops else (0, -entry.unit.loops)
    return [*origin.run(late, late, wrap=True), *entry.run(early, early, wrap=True)]


def _slips(seam: Seam, close_up: CloseUps) -> list[Slip | None]:
    return slips_between(*map(close_up, _twins(seam)))


def _straight_sides(seam: Seam, close_up: CloseUps) -> list[bool]:
    return [is_straight(np.multiply(close_up(key), LEVEL, dtype=np.float32)) for key in _twins(seam)]
