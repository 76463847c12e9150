"""Mend jumps and creeps of colour, size and place, from what the pictures at each join show."""

from collections import Counter
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from aval_continuity import remedies
from aval_continuity.features.images import Values
from aval_continuity.mending import meant
from aval_continuity.mending.correction import Correction
from aval_continuity.mending.joins import Aspect, Join, Joins, RunUp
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
_ALSO = Threshold(1.5, "times that noise, for a gap at a broken seam, if one like it is certain")
_PLAIN = Threshold(
    15, "times that noise, for a gap that, with any other, need explain only half of the excess"
)
_BEYOND = Threshold(2, "times the gap at the seam of a sound loop nearby")
_LIVELY = Threshold(0.7, "of the gap at a loop's seam, that no step of its own may reach")
_UNMET = Threshold(0.35, "of a gap that the best corrections may leave, and be certain")
_SPILT = Threshold(0.25, "of the largest correction, below which one that barely shows is left out")
_WHITE = 252  # levels
_AT_AN_END = 2.8  # the cost of a loop that meets only one unit, which a ramp in that unit should beat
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
        self._joins = joins = Joins(situation.painter, situation.draft, near, broken)
        self._measured = {seam: joins.measure(seam) for seam in near}
        self._open = {aspect.name: self._open_in(aspect) for aspect in joins.aspects}
        self._bends: dict[Seam, RunUp] = {}
        self._opened = set.union(*self._open.values())
        self._linked = [*sound, *(seam for seam in broken if seam in self._opened or seam.kind == "loop")]

    def mends(self) -> Iterator[Mend]:
        aspects = [aspect for aspect in self._joins.aspects if self._open[aspect.name]]
        for solutions in zip(*map(self._matches, aspects), strict=False):
            both = list(zip(aspects, solutions, strict=True))
            met = [(aspect, solution) for aspect, solution in both if solution.unmet <= _UNMET]
            mends = list(self._mends(met or both, "" if met else "the joins disagree, so it may be motion"))
            yield from mends
            if not any(mend.objection for mend in mends):  # so the side that was chosen is likely at fault
                return
            if len(met) > 1:  # a grade that would do harm need not hold up a move
                yield from self._mends(met[:1], "")

    def _mends(self, solutions: Sequence[tuple[Aspect, Match]], doubt: str) -> Iterator[Mend]:
        blamed = {finding.unit for finding in self._situation.findings}
        retouches = [
            self._retouch(aspect, shot, *solution.ends[shot])
            for aspect, solution in solutions
            for shot in _worth_changing(aspect, solution, blamed)
        ]
        used, project = {aspect.name for aspect, _ in solutions}, self._situation.project
        others = {
            code for a in self._joins.aspects if a.name not in used and self._open[a.name] for code in a.codes
        }
        for group in _groups(retouches, self._linked):
            units = {retouch.unit for retouch in group}
            opened = (seam for seam in self._linked if any(seam in self._open[name] for name in used))
            closed = [seam for seam in opened if {seam.origin.unit.id, seam.entry.unit.id} & units]
            found = {f for seam in closed for f in self._broken.get(seam, ()) if f.code not in others}
            if findings := tuple(finding for finding in self._situation.findings if finding in found):
                mend = retouching(self._situation, findings, group)
                harm = harm_in(self._situation.painter, mend.probes)
                yield replace(
                    mend,
                    probes=(),
                    doubt=self._meant(closed)
                    or max(meant.beat(r.first.move, r.last.move) for r in group)
                    or max(
                        meant.travel(r.first.move, r.last.move, (project.width, project.height))
                        for r in group
                    )
                    or doubt,
                    objection=harm,
                )

    def _retouch(self, aspect: Aspect, shot: Shot, first: Values, last: Values) -> Retouch:
        frames, unit = range(shot.first, shot.end), self._situation.project.units[shot.unit]
        creeps = any(seam.kind == "loop" and seam.entry.unit == unit for seam in self._open[aspect.name])
        bow = self._joins.bow(shot.unit, aspect) if creeps and len(frames) == unit.length else 0
        return Retouch(shot.unit, frames, _tidied(aspect, first), _tidied(aspect, last), bow=bow)

    def _is_motion(self, seam: Seam, aspect: Aspect) -> bool:
        """Whether a loop changes as much at other steps: a bob may be sharp, with calm steps beside it."""
        broken = {
            s.entry.index
            for s in self._situation.seams
            if s.kind == "inside" and s.entry.unit == seam.entry.unit
        }
        gap = self._measured[seam].gaps[aspect.name]
        return seam.kind == "loop" and self._joins.liveliness(seam, aspect, gap, broken) > _LIVELY

    def _open_in(self, aspect: Aspect) -> set[Seam]:
        """Once one gap is certain, others like it count on less evidence: motion may hide them."""
        sizes = {seam: join.gaps[aspect.name].size for seam, join in self._measured.items()}
        passing = [seam for seam in sizes if seam not in self._broken]
        ordinary = max(
            (sizes[s] for s in passing if s.kind == "loop" and not self._situation.seams[s]), default=0
        )
        large = [seam for seam in self._broken if sizes[seam] > max(_BEYOND * ordinary, aspect.least)]
        found = {
            seam
            for seam in large
            if _is_certain(self._measured[seam], aspect, self._broken[seam])
            and not self._is_motion(seam, aspect)
        }
        clear = [
            seam for seam in large if found and self._measured[seam].gaps[aspect.name].clarity > _UNNAMED
        ]
        least = min((sizes[seam] / 2 for seam in (*found, *clear)), default=np.inf)
        return found | {
            seam
            for seam, join in self._measured.items()
            if sizes[seam] > least
            and seam not in self._situation.approved
            and join.gaps[aspect.name].clarity > (_ALSO if seam in self._broken else _NAMED)
            and (seam in self._broken or join.explained > _EXPLAINS)
        }

    def _meant(self, seams: Sequence[Seam]) -> str:
        """Why the jumps at these seams may be an effect, if they may."""
        inside = Counter(seam.entry.unit for seam in seams if seam.kind == "inside")
        for seam in seams:
            tone, bend = self._measured[seam].gaps["tone"], self._bends.get(seam)
            is_inside, saturation = seam.kind == "inside", self._joins.saturation(tone.numbers)
            if is_inside and not seam.entry.unit.loops and inside[seam.entry.unit] % 2:
                return meant.STAYS
            if seam in self._open["tone"] and (
                look := meant.lasting_grade(tone.size, saturation, is_inside=is_inside)
            ):
                return look
            if bend and bend.point.unit == seam.entry.unit and bend.point.index == bend.frames + 1:
                return meant.BEAT
        return ""

    def _matches(self, aspect: Aspect) -> Iterator[Match]:
        opened, units = self._open[aspect.name], self._situation.project.units
        bends = {s: self._joins.run_up(s, aspect) for s in self._broken if s in opened and s.kind != "inside"}
        self._bends |= {seam: bend for seam, bend in bends.items() if bend}
        jumps = [seam.entry for seam in opened if seam.kind == "inside"]
        shots = _shots(self._situation, [*jumps, *(bend.point for bend in bends.values() if bend)])

        def link(origin: Point, entry: Point, gap: Values, noise: float) -> Link:
            own = self._joins.probed_at(aspect, self._situation.picture(origin)) if gap.any() else aspect
            return Link(_shares(shots, origin), _shares(shots, entry), gap, noise, own)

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
        reference = max(initial, key=lambda shot: shot.end - shot.first)
        # A white backdrop is the page's own, and would turn into a grey box.
        corner = self._situation.painter.draw(self._situation.draft.cuts[reference.unit][0])[0, 0]
        return matches(
            shots, links, aspect, reference, is_firm=aspect.name == "tone" and corner.min() > _WHITE
        )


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
        return gap.clarity > _NAMED
    if gap.clarity > _PLAIN:
        return bool(named) or join.explained > 0.5
    explains = bool(named) or join.explained > _EXPLAINS
    return gap.clarity > _UNNAMED and join.worth[aspect.name] > _MATTERS and explains


def _worth_changing(aspect: Aspect, solution: Match, blamed: Container[str | None]) -> list[Shot]:
    """What a large gap's error spills into a sound unit is slight, and no reason to encode that again."""
    sizes = {shot: max(map(aspect.size, ends)) for shot, ends in solution.ends.items()}
    least = np.clip(_SPILT * max(sizes.values(), default=0), aspect.least, 2 * aspect.least)
    return [shot for shot, size in sizes.items() if size > (aspect.least if shot.unit in blamed else least)]


def _shots(situation: Situation, starts: Collection[Point]) -> list[Shot]:
    kept = {(p.unit.id, p.index) for s in situation.approved for p in (s.origin, s.entry)}
    shots = []
    for name, cut in situation.draft.cuts.items():
        own = [seam for seam in situation.seams if name in (seam.origin.unit.id, seam.entry.unit.id)]
        neighbours = {point.unit.id for seam in own for point in (seam.origin, seam.entry)} - {name}
        cost = 1 if not cut.unit.loops else 1.1 if len(neighbours) > 1 else _AT_AN_END
        cost = (_IN_A_RING if any(seam.is_cut for seam in own) else cost) / len(cut)
        ends = sorted({0, len(cut), *(start.index for start in starts if start.unit.id == name)})
        shots += [
            Shot(name, first, end, cost * (end - first), ((name, first) in kept, (name, end - 1) in kept))
            for first, end in pairwise(ends)
        ]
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
