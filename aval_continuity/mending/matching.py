"""Mend jumps and creeps of colour, size and place, from what the pictures at each join show."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from aval_continuity import remedies
from aval_continuity.features.images import Values
from aval_continuity.features.lazy import lazy
from aval_continuity.mending import effects
from aval_continuity.mending.aspects import Aspect
from aval_continuity.mending.correction import Correction
from aval_continuity.mending.drifts import Drift
from aval_continuity.mending.estimated import needs_a_table
from aval_continuity.mending.joins import JoinReader, Reading
from aval_continuity.mending.limits import harm_in
from aval_continuity.mending.mends import Mend, Situation, is_beyond_us
from aval_continuity.mending.retouching import CorrectedRun, retouching
from aval_continuity.mending.shots import Match, Undoing, likeliest
from aval_continuity.mending.suspicions import Suspicions
from aval_continuity.project import Seam
from aval_continuity.project.seams import inside_seam
from aval_continuity.results import Code, Finding
from aval_continuity.threads import ahead
from aval_continuity.thresholds import Threshold

CODES = ("colour", "offset", "scale", "mismatch", "jump")

_RISK = Threshold(0.2, "chance that a match does more harm than good, from which it is only offered")


def matchings(situation: Situation, jobs: int) -> Iterator[Mend]:
    """One for each group of units that must change together; and, if that would do harm, the other side."""
    apart = {f for f, seams in situation.findings.items() if _has_its_own_mend(f, seams)}
    every = _span_ends(situation) | _one_each_way(situation)
    seams = {seam: found for seam, found in every.items() if apart.isdisjoint(found)}
    # Where frames are missing or spare, the two sides are not meant to be the same picture.
    broken = {s: found for s, found in seams.items() if found and all(f.code in CODES for f in found)}
    if not broken:
        return
    sound = [s for s, found in seams.items() if s.kind == "loop" or all(f.code != "glitch" for f in found)]
    others = [seam for seam in sound if seam.kind != "inside" and seam not in broken]
    # A join that nothing explains may be beyond any retouch, and must not hold up the rest.
    explained = {s: found for s, found in broken.items() if all(f.code != "mismatch" for f in found)}
    joins = JoinReader(situation.painter, situation.draft, _near(broken, others), broken)
    graph = _Graph(situation, joins, broken, others, jobs)
    mends = graph.mends()
    if explained and explained != broken:
        ways, graph = list(mends), replace(graph, broken=explained)
        mends = chain(
            (way for way in ways if not way.doubt), graph.mends(), (way for way in ways if way.doubt)
        )
    yield from chain(mends, graph.other_sides())


def _has_its_own_mend(finding: Finding, seams: Sequence[Seam]) -> bool:
    """Cuts are not measured here, and no estimate would better a remedy that is exact."""
    is_at_a_cut = finding.remedy is not None and any(seam.is_cut for seam in seams)
    is_a_matrix = isinstance(finding.remedy, remedies.Grade) and finding.remedy.matrix is not None
    is_exact = isinstance(finding.remedy, remedies.Unpremultiply | remedies.SwapUnits | remedies.Recut)
    return is_at_a_cut or is_a_matrix or is_exact or is_beyond_us(finding)


def _near(broken: Collection[Seam], sound: Iterable[Seam]) -> list[Seam]:
    """The broken seams, and the others of their units."""
    suspects = {unit for seam in broken for unit in seam.units}
    return [*broken, *(seam for seam in sound if seam.units & suspects)]


@dataclass
class _Graph:
    situation: Situation
    joins: JoinReader
    broken: Mapping[Seam, Sequence[Finding]]
    sound: Sequence[Seam]
    jobs: int

    @lazy
    def _matches(self) -> list[Match]:
        """Those that are sure, if any is."""
        found = [match for aspect in self.joins.aspects if (match := self._match(aspect)).undone]
        return [match for match in found if match.risk < _RISK] or found

    @lazy
    def _together(self) -> list[Mend]:
        return list(self._mends(self._matches))

    def mends(self) -> Iterator[Mend]:
        move_alone = self._mends(self._matches[:1], leaving="colour") if self._matches[1:] else iter(())
        if any(needs_a_table(self.situation, finding.remedy) for finding in self.situation.findings):
            yield from move_alone
        yield from self._together
        if any(mend.objection for mend in self._together):
            yield from move_alone  # a grade that would do harm need not hold it up

    def other_sides(self) -> Iterator[Mend]:
        """Where it would do harm to change some units, no more of the others may close the same seams."""
        if harmed := {unit for mend in self._together if mend.objection for unit in mend.frames}:
            sure = [match for match in self._matches if match.risk < _RISK]
            others = [self._match(m.aspect, [d for d in m.undone if d.units & harmed]) for m in sure]
            if self._closed_by(others) >= self._closed_by(sure):
                yield from (mend for mend in self._mends(others) if len(mend.frames) <= len(harmed))

    def _closed_by(self, matches: Sequence[Match]) -> set[Seam]:
        return {seam for seam in self.broken for match in matches if match.closes(seam)}

    def _mends(self, matches: Sequence[Match], leaving: Code | None = None) -> Iterator[Mend]:
        retouches = [
            self._retouch(match.aspect, undoing) for match in matches for undoing in match.undoings()
        ]
        doubt = "the joins disagree, so it may be motion" * any(match.risk >= _RISK for match in matches)
        for group in _groups(retouches, [*self.broken, *self.sound]):
            seams = [seam for seam in self.broken if any(seam.touches(each.unit) for each in group)]
            closed = [(s, match.aspect) for match in matches for s in seams if match.closes(s)]
            found = {
                finding for seam, _ in closed for finding in self.broken[seam] if finding.code != leaving
            }
            if findings := tuple(finding for finding in self.situation.findings if finding in found):
                mend = retouching(self.situation, findings, group)
                effect = effects.in_gaps(self.situation, self.joins, closed)
                yield replace(
                    mend,
                    probes=(),
                    doubt=effect or effects.in_runs(self.situation.project, self.joins, group) or doubt,
                    objection=harm_in(self.situation.painter, mend.probes),
                )

    def _retouch(self, aspect: Aspect, undoing: Undoing) -> CorrectedRun:
        unit = self.situation.project.units[undoing.unit]
        creeps = unit.loops and len(undoing.frames) == unit.length and (undoing.first != undoing.last).any()
        bow = self.joins.bow(undoing.unit, aspect) if creeps else 0
        return CorrectedRun(
            undoing.unit,
            undoing.frames,
            _tidied(aspect, undoing.first),
            _tidied(aspect, undoing.last),
            bow=bow,
        )

    def _match(self, aspect: Aspect, refused: Sequence[Drift] = ()) -> Match:
        """The ends that the `refused` drifts would change stay as they are, and no other is the reference."""
        near, seams = _near(self.broken, self.sound), (*self.broken, *self.sound)
        readings = dict(zip(near, ahead(partial(self._readings, aspect), near, self.jobs), strict=True))
        units = dict.fromkeys(point.unit.id for seam in near for point in (seam.origin, seam.entry))
        plain = (
            seam
            for seam in self.broken
            if seam.kind != "inside" and any(r.stands_out for r in readings[seam][:1])
        )
        seen = filter(None, (self.joins.run_up(seam, aspect) for seam in plain))
        drifts = Suspicions(self.situation, aspect, self.broken).drifts(units, seen, is_free=bool(refused))
        kept = [(p.unit.id, p.index) for s in self.situation.approved for p in (s.origin, s.entry)]
        kept += [(s.unit, s.frames[n]) for d in refused for s in d.stretches for n in (0, -1) if s.ends[n]]
        return likeliest(
            [drift for drift in drifts if not any(drift.share(*frame) for frame in kept)],
            [each for seam in seams for each in readings.get(seam, [Reading.closed(seam, aspect)])],
            aspect,
        )

    def _readings(self, aspect: Aspect, seam: Seam) -> list[Reading]:
        """Across a join that lacks frames, or has some to spare, what has moved says nothing of a drift.

        Nor do bad frames, which have a mend of their own.
        """
        found = () if seam.is_within_unit else self.situation.seams[seam]
        if aspect.name == "move" and any(finding.code not in (*CODES, "pulse") for finding in found):
            return []
        readings = [
            reading
            for reading in self.joins.readings(seam, aspect)
            if self.situation.bad_frames.isdisjoint(
                (p.unit.id, p.index) for p, _ in (*reading.origin, *reading.entry)
            )
        ]
        return readings or [Reading.closed(seam, aspect)] * seam.is_within_unit


def _one_each_way(situation: Situation) -> dict[Seam, tuple[Finding, ...]]:
    """A loop may have a portal on every frame. One in review stands for them all, but not for a glitch."""

    def rank(seam: Seam) -> tuple[bool, bool]:
        return any(f.code == "glitch" for f in situation.seams[seam]), not situation.seams[seam]

    ways: dict[object, Seam] = {}
    for seam in sorted(situation.seams, key=rank):
        if not seam.is_cut:
            ways.setdefault(seam if seam.kind == "inside" else (seam.origin.unit, seam.entry), seam)
    return {seam: situation.seams[seam] for seam in ways.values()}


def _span_ends(situation: Situation) -> dict[Seam, tuple[Finding, ...]]:
    """Frames that are off within a unit jump at both their ends, but are reported at only one."""
    ends: dict[Seam, tuple[Finding, ...]] = {}
    for finding in situation.findings:
        if finding.code in CODES and isinstance(remedy := finding.remedy, remedies.Retouch):
            unit = situation.project.units[remedy.unit]
            jumps = [remedy.snap(unit.length) or 0] if remedy.ramp else remedy.range
            ends |= {inside_seam(unit, end): (finding,) for end in jumps if 0 < end < unit.length}
    return ends


def _tidied(aspect: Aspect, numbers: Values) -> Correction:
    """A move that is all but a shift by whole pixels becomes one, and so needs no resampling."""
    near, ways = max(aspect.least / 2, 0.08 * aspect.size(numbers)), aspect.simpler(numbers)
    return aspect.correction(next((way for way in ways if aspect.size(way - numbers) < near), numbers))


def _groups(retouches: Sequence[CorrectedRun], seams: Sequence[Seam]) -> list[list[CorrectedRun]]:
    """Those of one unit, or of units that are joined, are in one group."""
    groups = {retouch.unit: frozenset([retouch.unit]) for retouch in retouches}
    for seam in seams:
        if (a := seam.origin.unit.id) in groups and (b := seam.entry.unit.id) in groups:
            groups |= dict.fromkeys(both := groups[a] | groups[b], both)
    return [[each for each in retouches if each.unit in group] for group in dict.fromkeys(groups.values())]
