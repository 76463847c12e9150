"""Judge a loop's range again, with its joins as evidence."""

from functools import partial

from aval_continuity.project.seams import loop_seam
from aval_continuity.verdict.causes import mismatch
from aval_continuity.verdict.finding_log import FindingLog
from aval_continuity.verdict.join_steps import JoinSteps
from aval_continuity.verdict.trial.cuts import better_cuts
from aval_continuity.verdict.trial.loop_ends import at_their_right_ends


def judge_ends(joins: JoinSteps, log: FindingLog) -> None:
    """A ring knows more of its loops than their joins do."""
    footage, each_way = joins.footage, {seam.way: seam for seam in joins.seams}.values()
    loops = dict.fromkeys(unit for seam in each_way for unit in seam.way if unit.loops)
    for unit in (unit for unit in loops if unit not in footage.in_rings):
        loop, ways = loop_seam(unit), tuple(seam for seam in each_way if unit in seam.units)
        near = tuple(seam for seam in each_way if any(seam.units & way.units for way in ways))
        found, units = tuple(log.findings[loop.id]), [each for seam in near for each in seam.way]
        own = (seam for seam in log.seams.values() if seam.units == loop.units)
        broken = tuple(own if found else (seam for seam in near if (joins.scored[seam] or -1) >= 0))
        search = partial(better_cuts, loop, near, broken, joins.any_context)
        if broken and (better := footage.once((loop, near, broken), units, search)):
            cuts, mended = better
            log.withdraw(seam for seam in mended if seam.is_within_unit)
            log.add((seam, mismatch.of_cuts(cuts)) for seam in mended if seam.kind != "inside")
        elif found:
            revise = partial(at_their_right_ends, found, loop, ways, joins.context)
            log.replace(loop, footage.once((ways, found), units, revise))
