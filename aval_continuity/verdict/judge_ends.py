"""Judge again what was found at a loop's own seam, with its joins as evidence."""

from functools import partial

from aval_continuity.verdict.causes import mismatch
from aval_continuity.verdict.finding_log import FindingLog
from aval_continuity.verdict.join_steps import JoinSteps
from aval_continuity.verdict.trial.cuts import CLEAR, better_cuts
from aval_continuity.verdict.trial.loop_ends import at_their_right_ends


def judge_ends(joins: JoinSteps, log: FindingLog) -> None:
    """A ring knows more of its loops than their joins do."""
    footage, context_of = joins.footage, joins.context
    project, each_way = footage.project, {seam.way: seam for seam in joins.seams}.values()
    in_rings = {unit for ring in project.rings for unit in project.bodies_of(ring)}
    for loop in [s for s in log.seams.values() if s.kind == "loop" and s.units.isdisjoint(in_rings)]:
        if not (ways := tuple(seam for seam in each_way if loop.units < seam.units)):
            continue
        near = tuple(seam for seam in each_way if any(seam.units & way.units for way in ways))
        found, units = tuple(log.findings[loop.id]), [unit for seam in near for unit in seam.way]
        if cuts := footage.once((loop, near), units, partial(better_cuts, loop, near, joins.any_context)):
            kept = range(cuts.start + CLEAR + 1, loop.entry.unit.length + cuts.end - CLEAR)
            log.withdraw(
                [
                    s
                    for s in log.seams.values()
                    if s.units == loop.units and (s == loop or s.entry.index not in kept)
                ]
            )
            log.add([(loop, mismatch.of_cuts(cuts))])
        else:
            revise = partial(at_their_right_ends, found, loop, ways, context_of)
            log.replace(loop, footage.once((ways, found), units, revise))
