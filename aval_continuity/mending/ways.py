"""For each finding, the ways to remove it, in the order in which they are to be tried."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, tee

from aval_continuity import remedies
from aval_continuity.features.lazy import lazy
from aval_continuity.mending import matching
from aval_continuity.mending.blending import blends
from aval_continuity.mending.draft import Cut
from aval_continuity.mending.estimated import as_estimated, needs_a_table
from aval_continuity.mending.mends import Mend, Situation, is_beyond_us
from aval_continuity.mending.rebuilding import Rebuilder
from aval_continuity.mending.recutting import dropping, recuts
from aval_continuity.mending.repainting import repaints
from aval_continuity.mending.searching import other_portals, other_ranges, there_and_back, unplayed_frames
from aval_continuity.mending.spare_frames import catches_up
from aval_continuity.project import Seam
from aval_continuity.results import Finding

_OF_MOTION = ("mismatch", "skip", "stall", "reversal", "phase", "jump")
_NEARLY_CLOSED = 2  # missing frames, which it is better to add than to turn back before


@dataclass
class Ways:
    """`plays_well` says whether a cut would be a sound loop."""

    situation: Situation
    blend: int | None
    jobs: int
    plays_well: Callable[[Cut], bool]

    def of(self, finding: Finding) -> Iterator[Mend]:
        """The certain, then the doubtful, and then blends. Each is found only when it is asked for."""
        situation, doubted = self.situation, list[Iterator[Mend]]()
        # A seam that is closed to a loop closes those to the clips that meet that loop too.
        seam = min(situation.findings[finding], key=_distance_from_loops)
        for kind in self._kinds(finding, seam):
            for mend in (ways := iter(kind)):
                if mend.doubt:
                    doubted.append(_as_doubtful(mend, ways))
                    break
                yield mend
        if isinstance(finding.remedy, remedies.AddFrames) and finding.remedy.frames <= _NEARLY_CLOSED:
            yield from chain(*doubted)
        if seam.kind == "loop" and finding.code in ("mismatch", "skip", "jump"):
            mend = there_and_back(finding, cut := situation.cut(seam.entry))
            if len(cut) > 2 and self.plays_well(mend.apply(situation.draft).cuts[cut.unit.id]):
                yield mend
        yield from chain(*doubted)
        if self.blend and finding.code != "glitch":
            yield from blends(situation, finding, seam, self.blend)

    def _kinds(self, finding: Finding, seam: Seam) -> Iterator[Iterable[Mend]]:
        situation = self.situation
        estimate = cache(partial(as_estimated, situation, finding))
        if finding.code in matching.CODES:
            yield self._matched(finding, estimate)
        match remedy := finding.remedy:
            case None | remedies.Reencode() | remedies.Grade(is_hopeless=True):
                pass
            case remedies.ReplaceFrames() if is_beyond_us(finding):
                return
            case remedies.Repaint():
                yield repaints(situation, finding, seam, remedy)
            case remedies.Retouch():
                yield [estimate(remedy)]
            case remedies.ReplaceFrames() | remedies.DropFrames() if finding.code == "stall":
                yield self._thaws(finding, remedy)
            case remedies.DropFrames(first=first, frames=1) if finding.code == "glitch":
                yield self._restored_or_dropped(finding, remedy.unit, first)
            case remedies.Trim(start=start, end=end) if finding.code == "glitch" and start - end == 1:
                last = len(situation.draft.cuts[remedy.unit]) - 1
                yield self._restored_or_dropped(finding, remedy.unit, 0 if start else last)
            case remedies.ReplaceFrames():
                yield self._rebuilder(remedy.unit).ways(finding, remedy.first, remedy.frames)
            case remedies.AddFrames():
                yield unplayed_frames(situation, finding, seam, remedy, self.jobs)
                yield recuts(situation, finding)
            case _:
                yield recuts(situation, finding)
        if seam.kind == "loop" and finding.code not in ("pulse", "glitch"):  # no fault of a range
            yield other_ranges(situation, finding, situation.cut(seam.entry), self.jobs)
        elif seam.kind == "departure" and finding.code in _OF_MOTION:
            yield other_portals(situation, finding, seam)

    def _matched(self, finding: Finding, estimate: Callable[[remedies.Retouch], Mend]) -> Iterator[Mend]:
        """Where a table is needed, that goes first, and is as sure as the match."""
        remedy, mends = finding.remedy, (mend for mend in copy(self._matchings) if finding in mend.findings)
        if not (first := next(mends, None)):
            return
        if (
            isinstance(remedy, remedies.Grade)
            and needs_a_table(self.situation, remedy)
            and not remedy.is_hopeless
        ):
            yield replace(estimate(remedy), doubt=first.doubt)
        yield first
        yield from mends

    def _restored_or_dropped(self, finding: Finding, unit: str, frame: int) -> Iterator[Mend]:
        """Where motion turns, a bad frame only seems spare. One that restores from itself has a pose."""
        ways = self._rebuilder(unit).ways(finding, frame, 1)
        yield from (mend for mend in ways if not any(change.invented for change in mend.changes))
        yield from recuts(self.situation, finding)

    def _thaws(
        self, finding: Finding, remedy: remedies.ReplaceFrames | remedies.DropFrames
    ) -> Iterator[Mend]:
        """Frozen frames are spare, or have taken the place of others."""
        cut, run = self.situation.draft.cuts[remedy.unit], range(remedy.first, remedy.first + remedy.frames)
        is_late = catches_up(self.situation, cut, run)
        if isinstance(remedy, remedies.ReplaceFrames) if is_late is None else is_late:
            yield from self._rebuilder(remedy.unit).ways(finding, remedy.first, remedy.frames)
        if not is_late:
            mend = dropping(self.situation, finding, cut, run)
            yield replace(mend, doubt="a frame may be missing there") if is_late is None else mend

    @lazy
    def _matchings(self) -> Iterator[Mend]:
        """Each copy of it starts again, and none is found twice."""
        return tee(matching.matchings(self.situation, self.jobs), 1)[0]

    @lazy
    def _rebuilder(self) -> Callable[[str], Rebuilder]:
        return cache(lambda unit: Rebuilder(self.situation, unit))


def _as_doubtful(first: Mend, others: Iterator[Mend]) -> Iterator[Mend]:
    """The ways that are less faithful are no more certain."""
    yield first
    yield from (replace(mend, doubt=first.doubt) for mend in others)


def _distance_from_loops(seam: Seam) -> int:
    return 2 - seam.origin.unit.loops - seam.entry.unit.loops - (seam.kind == "loop")
