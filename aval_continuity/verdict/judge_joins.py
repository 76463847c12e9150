"""Judge the seams between two units that are not a ring's cuts, with the units that play once between them.

Only a clip's joins can show which of its frames are the odd ones, so the two are settled together.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial, reduce

from aval_continuity import remedies
from aval_continuity.features.lazy import lazy
from aval_continuity.project import Seam, Unit
from aval_continuity.project.seams import loop_seam
from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding
from aval_continuity.verdict.causes import mismatch, phase, reversal
from aval_continuity.verdict.causes.estimates.headway import sets_out
from aval_continuity.verdict.causes.estimates.poses import is_a_change_of_pose
from aval_continuity.verdict.finding_log import FindingLog, Found
from aval_continuity.verdict.footage import Footage, Task
from aval_continuity.verdict.judge_ends import judge_ends
from aval_continuity.verdict.judge_units import inner_breaks, placed, unexplained
from aval_continuity.verdict.mattes.judge import MatteJudge
from aval_continuity.verdict.misnumbered import sorted_as_text
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import JOINS, StepContext
from aval_continuity.verdict.trial.blame import Blame
from aval_continuity.verdict.trial.diagnosis import RETOUCHES, breaks
from aval_continuity.verdict.trial.drift import ByLoop, is_a_creep, match_drifts
from aval_continuity.verdict.trial.ledger import Ledger
from aval_continuity.verdict.trial.loop_ends import is_vouched_for
from aval_continuity.verdict.trial.mismatches import mismatches
from aval_continuity.verdict.trial.misplaced import Arrangements, Pairing, restarted, reversed_loops

_Scores = Mapping[Seam, float | None]  # strengths, or None for a seam that is beyond suspicion

_SETS_OUT = -math.inf  # the strength of a step that is proved to be the first of an ease-out
_GRIDS = 6  # that are kept, each for one unit or two


class JoinJudge:
    def __init__(self, footage: Footage, seams: Sequence[Seam]) -> None:
        self._footage, self._seams = footage, seams
        self._clips = lru_cache(_GRIDS)(partial(_on_one_grid, footage))
        self._mattes = MatteJudge(footage, seams)
        self._suspects: dict[Seam, StepContext] = {}  # the first few, so that they need not be scored again

    @lazy
    def orderings(self) -> list[Task[list[Found]]]:
        """Of each unit that plays once. They share its first window with its scoring, so they come first."""
        clips = (unit for unit in self._footage.project.units.values() if not unit.loops)
        return [self._footage.task("order", [unit], partial(self._misnumbered, unit)) for unit in clips]

    @lazy
    def scorings(self) -> list[Task[_Scores]]:
        """Of the steps inside each unit that plays once, and of the seams between each two units."""
        footage, between = self._footage, defaultdict(list)
        for seam in self._seams:
            between[seam.units].append(seam)
        clips = (unit for unit in footage.project.units.values() if not unit.loops)
        return [
            *(footage.task("inside", [unit], partial(self._inner_breaks, unit)) for unit in clips),
            *(Task(units, partial(self._suspicions, seams)) for units, seams in between.items()),
        ]

    @lazy
    def _scored(self) -> _Scores:
        """A clip that sets out quickly from a loop does so too from a clip that meets its own loop."""
        scored = {seam: strength for task in self.scorings for seam, strength in task.work().items()}
        quick = {seam.entry for seam, n in scored.items() if n == _SETS_OUT}
        met = {s.origin for s, n in scored.items() if s.entry.unit.loops and (n is None or n < 0)}
        alike = {s for s in scored if s.entry in quick and s.origin in met and not s.origin.unit.loops}
        return {seam: None if n == _SETS_OUT or seam in alike else n for seam, n in scored.items()}

    def fade_into(self, unit: Unit, blank: Container[Unit]) -> bool:
        """Whether a blank unit is meant: all that it is joined to shows something, and meets it."""
        seams = [seam for seam in self._seams if unit in seam.units]
        others = (other for seam in seams for other in seam.units - {unit})
        is_met = all((self._scored[seam] or -1) < 0 for seam in seams)
        return bool(seams) and is_met and not any(other in blank for other in others)

    def settle(self, log: FindingLog, empty: set[Unit], objects: Callable[[Remedy], bool]) -> None:
        """Adds to `log`, which has what is known of the loops, the rings, and the units that are `empty`."""
        log.add([(s, f) for s in self._seams if s.units & empty for f in log.about(*s.units & empty)])
        told = empty | {*self._settle_reversed(log)}
        judge_ends(self._footage, log, self._seams, self._context)
        # Between actions whose facings disagree, no remedy is worth a try.
        spins = {seam for seam, finding in log.entries if finding.code == mismatch.CAUSE.code}
        steps = {s: n for s, n in self._scored.items() if told.isdisjoint(s.units) and s not in spins}
        if any(strength is not None for strength in steps.values()):
            units = sorted({unit for seam in steps for unit in seam.units}, key=lambda unit: unit.id)
            known = log.about(*units)
            loops = {seam: log.findings[seam.id] for seam in (loop_seam(u) for u in units if u.loops)}
            revised, found = self._footage.once(
                (*steps, *known), units, partial(self._settled, steps, known, loops, objects)
            )
            for seam, findings in revised.items():
                log.replace(seam, findings)
            log.add(found)

    def _settle_reversed(self, log: FindingLog) -> Iterator[Unit]:
        def fits_backwards(seam: Seam) -> set[int]:
            name = "backwards", seam.origin, seam.entry
            return self._footage.once(name, seam.way, lambda: reversal.fits_backwards(self._context(seam)))

        for unit, start in reversed_loops(self._seams, fits_backwards):
            log.add([(seam, reversal.of_loop(unit, start)) for seam in self._seams if unit in seam.units])
            yield unit

    def opened_by_creeps(self, log: FindingLog) -> dict[Finding, Seam]:
        """Each loop's creep whose remedy would break a sound join, as when the next clip goes on from it."""
        opened: dict[Finding, Seam] = {}
        retouches = [
            f for f in log.about(*self._footage.project.units.values()) if isinstance(f.remedy, RETOUCHES)
        ]
        for seam in (seam for seam in self._seams if not log.findings[seam.id]):
            known = [finding for finding in retouches if finding.unit and seam.touches(finding.unit)]
            loops = [unit for unit in seam.units if unit.loops]
            if creeps := [f for f in known if f not in opened and any(is_a_creep(f, unit) for unit in loops)]:
                here = self._context(seam)
                after = reduce(StepContext.after, filter(None, (finding.remedy for finding in known)), here)
                if not after.shows_as(here) and breaks(here.strength, after.strength):
                    opened |= dict.fromkeys(creeps, seam)
        return opened

    def _settled(
        self,
        steps: _Scores,
        known: Sequence[Finding],
        loops: ByLoop,
        spoils: Callable[[Remedy], bool],
    ) -> tuple[ByLoop, list[Found]]:
        """The findings of those `loops` that their joins show in another light; and all the new ones."""
        project, suspects = self._footage.project, {s: n for s, n in steps.items() if n is not None}
        suspects = {seam: n for seam, n in suspects.items() if not self._is_as_in_a_loop(seam, known)}
        parted = [seam for seam in suspects if suspects[seam] >= 0]
        joins = [seam for seam in parted if seam.kind != "inside"]
        arrangements = Arrangements(joins, self._seams, self._any_context)
        misplaced = [*self._misplaced(joins, arrangements.pairings, known)] or [
            *self._mattes.found(parted, known)
        ]
        told = {seam for seam, _ in misplaced}
        met = _met_at_both_ends(steps)

        def objects(remedy: Remedy) -> bool:
            if isinstance(remedy, remedies.MovePortal):
                return is_vouched_for(remedy, self._seams, self._any_context)
            return spoils(remedy) or self._mattes.objects(remedy)

        def context_of(seam: Seam) -> StepContext:
            here = self._context(seam).knowing(suspects)
            return replace(here, joins_meet=True) if seam.units <= met and not here.at_seam else here

        ledger = Ledger(
            {seam: suspects[seam] for seam in suspects if seam not in told},
            [seam for seam in steps if seam not in suspects],
            context_of,
        )
        ledger.adopt([f for f in known if f.remedy and not isinstance(f.remedy, remedies.StartAt)])
        ledger.adopt([reversal.of_clip(unit) for unit in arrangements.turned_round()])
        Blame(ledger, self._footage.is_noise, objects).settle_plainly()
        ledger, revised = match_drifts(ledger, loops, project.initial_state.body, objects)
        Blame(ledger, self._footage.is_noise, objects).settle()
        broken = list(map(ledger.now, ledger.broken()))
        known = [finding for finding in known if not any(finding in loops[seam] for seam in revised)]
        inside = [here for here in broken if here.within_unit and here.source.unit.kind != "one-shot"]
        left = mismatches([here for here in broken if not here.within_unit], steps, known, project)
        found = [(seam, finding) for seam, finding in placed(ledger.found) if _may_be_a_fault(seam, finding)]
        return revised, [*misplaced, *found, *unexplained(inside, project), *left]

    def _is_as_in_a_loop(self, step: Seam, known: Sequence[Finding]) -> bool:
        """Whether it is inside a clip, and is a change of pose that a loop with no glitch makes beside it."""
        if step.kind != "inside":
            return False
        clip, bad = step.entry.unit, {finding.unit for finding in known if finding.code == "glitch"}
        beside = dict.fromkeys(unit for seam in self._seams if clip in seam.units for unit in seam.way)
        loops = (unit for unit in beside if unit.loops and unit.id not in bad)
        grids = ((self._clips(frozenset((clip, loop))), loop) for loop in loops)
        return any(is_a_change_of_pose(step, on[clip], on[loop]) for on, loop in grids)

    def _any_context(self, seam: Seam) -> StepContext:
        """It may be one that the project does not have, for which AVAL has no figures."""
        clips = self._clips(seam.units)
        return StepContext(seam, clips[seam.origin.unit], clips[seam.entry.unit], prior=-JOINS)

    def _misplaced(
        self, broken: Sequence[Seam], pairings: Sequence[Pairing], known: Sequence[Finding]
    ) -> Iterator[Found]:
        for clips, others, backwards in pairings:
            if backwards:
                yield from ((s, reversal.of_clip(unit)) for unit in clips for s in broken if unit in s.units)
            else:
                finding = mismatch.of_exchange(*clips, others)
                yield from ((seam, finding) for seam in broken if seam.units & set(clips))
        anew = {
            f.unit for f in known if isinstance(f.remedy, remedies.Trim | remedies.Recut) and f.remedy.start
        }
        left = [seam for seam in broken if seam.entry.unit.id not in anew]
        for unit, frames in restarted(left, self._seams, self._any_context):
            finding = phase.of_loop(unit, frames)
            yield from ((seam, finding) for seam in broken if unit in seam.units)

    def _misnumbered(self, unit: Unit) -> list[Found]:
        return [found] if (found := sorted_as_text(self._clips(frozenset([unit]))[unit])) else []

    def _inner_breaks(self, unit: Unit) -> _Scores:
        return inner_breaks(self._clips(frozenset([unit]))[unit])

    def _suspicions(self, seams: Sequence[Seam]) -> _Scores:
        once = self._footage.once
        return {s: once((s.origin, s.entry), s.way, partial(self._suspicion, s)) for s in seams}

    def _suspicion(self, seam: Seam) -> float | None:
        if not (here := self._context(seam)).is_suspect:
            return None
        if sets_out(here):
            return _SETS_OUT
        if len(self._suspects) < _GRIDS:
            self._suspects[seam] = here
        return here.strength

    def _context(self, seam: Seam) -> StepContext:
        if seam in self._suspects:
            return self._suspects[seam]
        clips = self._clips(seam.units)
        return self._footage.context(seam, clips[seam.origin.unit], clips[seam.entry.unit])


def _on_one_grid(footage: Footage, units: frozenset[Unit]) -> dict[Unit, ReducedClip]:
    ordered = sorted(units, key=lambda unit: unit.id)
    clips = footage.clips(ordered) if len(ordered) > 1 else map(footage.clip, ordered)
    return dict(zip(ordered, clips, strict=True))


def _met_at_both_ends(steps: _Scores) -> set[Unit]:
    joins = [seam for seam in steps if not seam.is_within_unit]
    parted = {unit for seam in joins if (steps[seam] or -1) >= 0 for unit in seam.units}
    return ({seam.origin.unit for seam in joins} & {seam.entry.unit for seam in joins}) - parted


def _may_be_a_fault(seam: Seam, finding: Finding) -> bool:
    """A one-shot may cut from shot to shot, or hold one, as any film does."""
    is_film = seam.kind == "inside" and seam.entry.unit.kind == "one-shot"
    return not is_film or finding.code == "glitch" or isinstance(finding.remedy, remedies.ReplaceFrames)
