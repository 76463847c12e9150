"""Why what a match would undo may be an effect. Each function gives a clause of `meant`, or nothing."""

from collections import Counter
from collections.abc import Sequence

from aval_continuity.features.run_up import GIVEN
from aval_continuity.mending import meant
from aval_continuity.mending.aspects import Aspect
from aval_continuity.mending.correction import Correction
from aval_continuity.mending.joins import JoinReader
from aval_continuity.mending.mends import Situation
from aval_continuity.mending.retouching import CorrectedRun
from aval_continuity.mending.suspicions import snaps
from aval_continuity.project import Project, Seam


def in_gaps(situation: Situation, joins: JoinReader, closed: Sequence[tuple[Seam, Aspect]]) -> str:
    """By the gaps that it would close."""
    snapped = [(seam, aspect) for seam, aspect in closed if seam in snaps(situation, aspect)]
    tones = [own.size(joins.readings(seam, own)[0].gap) for seam, own in snapped if own.name == "tone"]
    everywhere = {seam.entry.unit for aspect in joins.aspects for seam in snaps(situation, aspect)}
    if snapped and (effect := meant.snaps(len(everywhere), max(tones, default=0))):
        return effect
    closed = [each for each in closed if each not in snapped]
    seams = {seam for seam, _ in closed}
    inside = Counter(seam.entry.unit for seam in seams if seam.kind == "inside")
    undone = {unit for seam in seams if seam.kind != "inside" for unit in seam.units}
    if any(jumps % 2 and not unit.loops and unit not in undone for unit, jumps in inside.items()):
        return meant.STAYS
    # Only a clip that leads to a loop can show how that should look. Another loop cannot.
    is_between_loops = all(len(seam.units) == 2 and all(unit.loops for unit in seam.units) for seam in seams)
    for seam, tone in (each for each in closed if each[1].name == "tone"):
        gap, is_inside = joins.readings(seam, tone)[0].gap, seam.kind == "inside"
        if look := meant.lasting_grade(tone.size(gap), tone.saturation(gap), is_inside=is_inside):
            return look
        if is_between_loops and (look := meant.other_colours(*tone.shown(gap))):
            return look
    return ""


def in_runs(project: Project, joins: JoinReader, runs: Sequence[CorrectedRun]) -> str:
    """By the changes that it would make."""
    openings = [
        each.first
        for each in runs
        if each.frames.start <= GIVEN
        and each.last == Correction()
        and 2 * len(each.frames) < project.units[each.unit].length
    ]
    move, tone = joins.aspects
    sizes = [(move.size(move.numbers(each)), tone.size(tone.numbers(each))) for each in openings]
    moves, canvas = [(each.first, each.last) for each in runs], (project.width, project.height)
    doubts = (meant.beat(*own) or meant.travel(*own, canvas) or meant.reshaping(*own) for own in moves)
    return meant.openings(sizes) or max(doubts)
