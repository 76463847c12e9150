"""Judge the seams between two units that are not a ring's cuts, with the units that play once between them.

Only a clip's joins can show which of its frames are the odd ones, so the two are settled together.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from aval_continuity import remedies
from aval_continuity.project import Project, Seam, Unit
from aval_continuity.project.seams import loop_seam
from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding
from aval_continuity.verdict.causes import mismatch, phase, reversal
from aval_continuity.verdict.causes.estimates.poses import is_a_change_of_pose
from aval_continuity.verdict.finding_log import FindingLog, Found
from aval_continuity.verdict.join_steps import JoinSteps, Scores
from aval_continuity.verdict.judge_ends import judge_ends
from aval_continuity.verdict.judge_units import placed, unexplained
from aval_continuity.verdict.mattes.judge import MatteJudge
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.verdict.trial.batches import match_batch
from aval_continuity.verdict.trial.blame import Blame
from aval_continuity.verdict.trial.diagnosis import RETOUCHES
from aval_continuity.verdict.trial.drift import ByLoop, match_drifts
from aval_continuity.verdict.trial.ledger import Ledger, at_both_ends
from aval_continuity.verdict.trial.loop_ends import is_vouched_for
from aval_continuity.verdict.trial.mismatches import mismatches
from aval_continuity.verdict.trial.misplaced import Arrangements, restarted, reversed_loops


class JoinJudge:
    def __init__(self, joins: JoinSteps) -> None:
        self._joins, self._footage, self._seams = joins, joins.footage, joins.seams
        self._mattes = MatteJudge(joins.footage, joins.seams)

    def settle(self, log: FindingLog, empty: set[Unit], objects: Callable[[Remedy], bool]) -> None:
        """Adds to `log`, which has what is known of the loops, the rings, and the units that are `empty`."""
        log.add([(s, f) for s in self._seams if s.units & empty for f in log.about(*s.units & empty)])
        told = empty | {*self._settle_reversed(log)}
        judge_ends(self._joins, log)
        # Between actions whose facings disagree, no remedy is worth a try.
        spins = {seam for seam, finding in log.entries if finding.code == mismatch.CAUSE.code}
        steps = {s: n for s, n in self._joins.scored.items() if told.isdisjoint(s.units) and s not in spins}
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
            return self._footage.once(
                name, seam.way, lambda: reversal.fits_backwards(self._joins.context(seam))
            )

        for unit, start in reversed_loops(self._seams, fits_backwards):
            log.add([(seam, reversal.of_loop(unit, start)) for seam in self._seams if unit in seam.units])
            yield unit

    def _settled(
        self,
        steps: Scores,
        known: Sequence[Finding],
        loops: ByLoop,
        spoils: Callable[[Remedy], bool],
    ) -> tuple[ByLoop, list[Found]]:
        """The findings of those `loops` that their joins show in another light; and all the new ones."""
        project, suspects = self._footage.project, {s: n for s, n in steps.items() if n is not None}
        suspects = {seam: n for seam, n in suspects.items() if not self._is_as_in_a_loop(seam, known)}
        parted = [seam for seam in suspects if suspects[seam] >= 0]
        joins = [seam for seam in parted if seam.kind != "inside"]
        arrangements = Arrangements(joins, self._seams, self._joins.any_context, _cut_to(project))
        misplaced = [*self._misplaced(joins, arrangements, known)]
        misplaced = misplaced or [*self._mattes.found(parted, known)]
        told = {seam for seam, _ in misplaced}
        met = _met_at_both_ends(steps)

        def objects(remedy: Remedy) -> bool:
            if isinstance(remedy, remedies.MovePortal):
                return is_vouched_for(remedy, self._seams, self._joins.any_context)
            return spoils(remedy) or self._mattes.objects(remedy)

        def context_of(seam: Seam) -> StepContext:
            here = self._joins.context(seam).knowing(suspects)
            return replace(here, joins_meet=True) if seam.units <= met and not here.at_seam else here

        ledger = Ledger(
            {seam: suspects[seam] for seam in suspects if seam not in told},
            [seam for seam in steps if seam not in suspects],
            context_of,
        )
        ledger.adopt([f for f in known if f.remedy and not isinstance(f.remedy, remedies.StartAt)])
        ledger.adopt([reversal.of_clip(unit) for unit in arrangements.turned_round()])
        match_batch(ledger)
        Blame(ledger, self._footage.is_noise, objects).settle_plainly()
        ledger, revised = match_drifts(ledger, loops, project.initial_state.body, objects)
        Blame(ledger, self._footage.is_noise, objects).settle()
        broken = list(map(ledger.now, ledger.broken()))
        known = [finding for finding in known if not any(finding in loops[seam] for seam in revised)]
        inside = [here for here in broken if here.within_unit and here.source.unit.kind != "one-shot"]
        # Where the two sides are one picture, AVAL's rule will tell of the pause.
        apart = [
            h for h in broken if not (h.within_unit or (h.figures and h.figures.repeated_endpoint_pause))
        ]
        left = mismatches(apart, steps, known, project)
        found = [(seam, finding) for seam, finding in placed(ledger.found) if _may_be_a_fault(seam, finding)]
        return revised, [*misplaced, *found, *unexplained(inside, project), *left]

    def _is_as_in_a_loop(self, step: Seam, known: Sequence[Finding]) -> bool:
        """Whether it is inside a clip, and is a change of pose that a loop with no glitch makes beside it."""
        if step.kind != "inside":
            return False
        clip, bad = step.entry.unit, {finding.unit for finding in known if finding.code == "glitch"}
        beside = dict.fromkeys(unit for seam in self._seams if clip in seam.units for unit in seam.way)
        loops = (unit for unit in beside if unit.loops and unit.id not in bad)
        grids = ((self._joins.clips(frozenset((clip, loop))), loop) for loop in loops)
        return any(is_a_change_of_pose(step, on[clip], on[loop]) for on, loop in grids)

    def _misplaced(
        self, broken: Sequence[Seam], arrangements: Arrangements, known: Sequence[Finding]
    ) -> Iterator[Found]:
        for copy, original in arrangements.copies.items():
            finding = mismatch.of_copy(copy, original, self._footage.project)
            yield from ((seam, finding) for seam in broken if copy in seam.units)
        for clips, others, backwards in arrangements.pairings:
            if backwards:
                yield from ((s, reversal.of_clip(unit)) for unit in clips for s in broken if unit in s.units)
            else:
                finding = mismatch.of_exchange(*clips, others)
                yield from ((seam, finding) for seam in broken if seam.units & set(clips))
        ranged = (f.remedy for f in known if isinstance(f.remedy, remedies.Trim | remedies.Recut))
        anew = {remedy.unit for remedy in ranged if remedy.start}  # these start elsewhere already
        left = [seam for seam in broken if seam.entry.unit.id not in anew]
        for unit, frames in restarted(left, self._seams, self._joins.any_context):
            finding = phase.of_loop(unit, frames)
            yield from ((seam, finding) for seam in broken if unit in seam.units)


def _cut_to(project: Project) -> set[Unit]:
    """The bodies whose order a ring's cuts show."""
    return {edge.target.body for edge in project.edges if edge.ring and edge.is_cut}


def _met_at_both_ends(steps: Scores) -> set[Unit]:
    parted = (seam for seam in steps if not seam.is_within_unit and (steps[seam] or -1) >= 0)
    return at_both_ends(steps) - {unit for seam in parted for unit in seam.units}


def _may_be_a_fault(seam: Seam, finding: Finding) -> bool:
    """A one-shot may cut from shot to shot, or hold one, as any film does. A part that is off comes back."""
    unit, remedy = seam.entry.unit, finding.remedy
    if seam.kind != "inside" or unit.kind != "one-shot":
        return True
    comes_back = (
        isinstance(remedy, RETOUCHES)
        and not remedy.ramp
        and 0 < remedy.range[0] < remedy.range[1] < unit.length
    )
    return comes_back or finding.code == "glitch" or isinstance(remedy, remedies.ReplaceFrames)
