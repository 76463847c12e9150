"""Mend jumps and creeps of colour, size and place, from what the pictures at each join show."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from aval_continuity import remedies
from aval_continuity.features.images import Values
from aval_continuity.mending.correction import Correction
from aval_continuity.mending.joins import Aspect, Join, Joins
from aval_continuity.mending.limits import harm_in
from aval_continuity.mending.mends import Mend, Situation
from aval_continuity.mending.retouching import Retouch, retouching
from aval_continuity.mending.shots import Link, Match, Shot, matches
from aval_continuity.project import Point, Seam
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold

CODES = ("colour", "offset", "scale", "mismatch", "jump")

_NAMED = Threshold(3, "times the noise in the steps beside, for a gap that `check` has named too")
_UNNAMED = Threshold(6, "times that noise, for any other gap")
_EXPLAINS = Threshold(0.75, "of the excess difference across a step, where `check` has named no gap")
_MATTERS = Threshold(0.2, "of the difference that would be left without it, for a gap that is not named")
_BEYOND = Threshold(2, "times the gap at the seam of a sound loop nearby")
_UNMET = Threshold(0.35, "of a gap that the best corrections may leave, and be certain")
_IN_A_RING = 3  # times the cost of changing any other unit, since its cuts are not measured


def matchings(situation: Situation) -> Iterator[Mend]:
    """One for each group of units that must change together; and, if that would do harm, the other side."""
    of_rings = {f for f, seams in situation.findings.items() if f.remedy and any(s.is_cut for s in seams)}
    seams = {s: found for s, found in _one_each_way(situation).items() if of_rings.isdisjoint(found)}
    # Where frames are missing or spare, the two sides are not meant to be the same picture.
    broken = {s: found for s, found in seams.items() if found and all(f.code in CODES for f in found)}
    sound = [s for s, found in seams.items() if s.kind == "loop" or all(f.code != "glitch" for f in found)]
    if broken:
        others = [seam for seam in sound if seam.kind != "inside" and seam not in broken]
        yield from _Graph(situation, broken, others).mends()


class _Graph:
    def __init__(
        self, situation: Situation, broken: Mapping[Seam, Sequence[Finding]], sound: Sequence[Seam]
    ) -> None:
        self._situation, self._broken = situation, broken
        suspects = {point.unit for seam in broken for point in (seam.origin, seam.entry)}
        near = [*broken, *(seam for seam in sound if {seam.origin.unit, seam.entry.unit} & suspects)]
        self._joins = joins = Joins(situation.painter, situation.draft, near)
        self._measured = {seam: joins.measure(seam, closely=seam in broken) for seam in near}
        self._open = {aspect.name: self._open_in(aspect) for aspect in joins.aspects}
        self._opened = set.union(*self._open.values())
        self._linked = [*sound, *(seam for seam in broken if seam in self._opened or seam.kind == "loop")]

    def mends(self) -> Iterator[Mend]:
        aspects = [aspect for aspect in self._joins.aspects if self._open[aspect.name]]
        for solutions in zip(*map(self._matches, aspects), strict=False):
            retouches = [
                Retouch(
                    shot.unit, range(shot.first, shot.end), _tidied(aspect, ends[0]), _tidied(aspect, ends[1])
                )
                for aspect, solution in zip(aspects, solutions, strict=True)
                for shot, ends in solution.ends.items()
            ]
            doubt = "the joins disagree, so it may be motion" * (max(s.unmet for s in solutions) > _UNMET)
            is_harmful = False
            for group in _groups(retouches, self._linked):
                units = {retouch.unit for retouch in group}
                closed = (s for s in self._opened if {s.origin.unit.id, s.entry.unit.id} & units)
                found = {finding for seam in closed for finding in self._broken.get(seam, ())}
                if findings := tuple(finding for finding in self._situation.findings if finding in found):
                    mend = retouching(self._situation, findings, group)
                    harm = harm_in(self._situation.painter, mend.probes)
                    is_harmful |= bool(harm)
                    yield replace(mend, probes=(), doubt=doubt, objection=harm)
            if not is_harmful:  # so the side that was chosen is likely the one at fault
                return

    def _open_in(self, aspect: Aspect) -> set[Seam]:
        """One that passes counts if it may be the same fault as one that does not, and motion hides it."""
        sizes = {seam: join.gaps[aspect.name].size for seam, join in self._measured.items()}
        passing = [seam for seam in sizes if seam not in self._broken]
        ordinary = max(
            (sizes[s] for s in passing if s.kind == "loop" and not self._situation.seams[s]), default=0
        )
        found = {
            seam
            for seam, findings in self._broken.items()
            if sizes[seam] > _BEYOND * ordinary and _is_certain(self._measured[seam], aspect, findings)
        }
        least = min((sizes[seam] / 2 for seam in found), default=np.inf)
        return found | {
            seam
            for seam in passing
            if (join := self._measured[seam]).explained > _EXPLAINS
            and sizes[seam] > max(least, _NAMED * join.gaps[aspect.name].noise)
        }

    def _matches(self, aspect: Aspect) -> Iterator[Match]:
        opened, units = self._open[aspect.name], self._situation.project.units
        bends = {s: self._joins.run_up(s, aspect) for s in self._broken if s in opened and s.kind != "inside"}
        jumps = [seam.entry for seam in opened if seam.kind == "inside"]
        shots = _shots(self._situation, [*jumps, *(bend.point for bend in bends.values() if bend)])

        def link(origin: Point, entry: Point, gap: Values, noise: float) -> Link:
            return Link(_shares(shots, origin), _shares(shots, entry), gap, noise)

        none, links = aspect.numbers(Correction()), []
        for seam in self._linked:
            gap = self._measured[seam].gaps[aspect.name] if seam in self._measured else None
            # The steps beside a creep have a little of it too, and that was taken for motion.
            share = float(seam in opened)
            if bend := bends.get(seam):
                share /= 1 + 0.5 / bend.frames
                links.append(
                    link(Point(units[bend.point.unit.id], bend.point.index - 1), bend.point, none, 0)
                )
            elif seam.kind == "loop" and all(jump.unit != seam.entry.unit for jump in jumps):
                share *= 1 - 1 / seam.entry.unit.length
            links.append(
                link(seam.origin, seam.entry, gap.numbers * share if gap else none, gap.noise if gap else 0)
            )
        initial = (shot for shot in shots if shot.unit == self._situation.project.initial_state.body.id)
        return matches(shots, links, aspect, max(initial, key=lambda shot: shot.end - shot.first))


def _one_each_way(situation: Situation) -> dict[Seam, tuple[Finding, ...]]:
    """A loop may have a portal on every frame. One that is in review stands for them all."""
    ways: dict[object, Seam] = {}
    for seam in sorted(situation.seams, key=lambda seam: not situation.seams[seam]):
        if not seam.is_cut:
            ways.setdefault(seam if seam.kind == "inside" else (seam.origin.unit, seam.entry), seam)
    return {seam: situation.seams[seam] for seam in ways.values()}


def _is_certain(join: Join, aspect: Aspect, findings: Sequence[Finding]) -> bool:
    gap, named = join.gaps[aspect.name], {f.code for f in findings if isinstance(f.remedy, remedies.Retouch)}
    if named.intersection(aspect.codes):
        return gap.size > max(_NAMED * gap.noise, aspect.least)
    is_plain = gap.size > max(_UNNAMED * gap.noise, aspect.least) and gap.worth > _MATTERS
    return is_plain and (bool(named) or join.explained > _EXPLAINS)


def _shots(situation: Situation, starts: Collection[Point]) -> list[Shot]:
    turning = {point.unit.id for s in situation.seams if s.is_cut for point in (s.origin, s.entry)}
    shots = []
    for name, cut in situation.draft.cuts.items():
        ends = sorted({0, len(cut), *(start.index for start in starts if start.unit.id == name)})
        cost = (_IN_A_RING if name in turning else 1) * (1.1 if cut.unit.loops else 1)
        shots += [Shot(name, first, end, cost * (end - first) / len(cut)) for first, end in pairwise(ends)]
    return shots


def _shares(shots: Sequence[Shot], point: Point) -> Values:
    holds = [shot.unit == point.unit.id and shot.first <= point.index < shot.end for shot in shots]
    along = shots[holds.index(True)].share(point.index)
    return np.asarray(np.kron(holds, [1 - along, along]), np.float64)


def _tidied(aspect: Aspect, numbers: Values) -> Correction:
    """A move that is all but a shift by whole pixels becomes one, and so needs no resampling."""
    simplest = aspect.simpler(numbers)
    near = max(aspect.least / 2, 0.08 * aspect.size(numbers))
    ways = (simplest.round(), simplest) if aspect.name == "move" else ()
    return aspect.correction(next((way for way in ways if aspect.size(way - numbers) < near), numbers))


def _groups(retouches: Sequence[Retouch], seams: Sequence[Seam]) -> list[list[Retouch]]:
    """Those of one unit, or of units that are joined, are in one group."""
    groups = {retouch.unit: frozenset([retouch.unit]) for retouch in retouches}
    for seam in seams:
        if (a := seam.origin.unit.id) in groups and (b := seam.entry.unit.id) in groups:
            groups |= dict.fromkeys(both := groups[a] | groups[b], both)
    return [[each for each in retouches if each.unit in group] for group in dict.fromkeys(groups.values())]
