"""Judge a whole project, in an order in which one fault is not also taken for another."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Point, Project, Ring, Seam, Unit
from aval_continuity.project.links import linked_actions
from aval_continuity.project.seams import inside_seam
from aval_continuity.results import Finding
from aval_continuity.verdict import also_shown, aval_rule
from aval_continuity.verdict.actions.judge import judge_actions, turns_round
from aval_continuity.verdict.advice import word_fixes
from aval_continuity.verdict.causes import glitch, jump, pulse, stall
from aval_continuity.verdict.codecs.sharp_ends import name_sharp_ends
from aval_continuity.verdict.finding_log import FindingLog, Found
from aval_continuity.verdict.fine_detail import DetailJudge
from aval_continuity.verdict.footage import Footage, Look, Task
from aval_continuity.verdict.join_steps import JoinSteps
from aval_continuity.verdict.judder import judder_in, notes_on_judder
from aval_continuity.verdict.judge_joins import JoinJudge
from aval_continuity.verdict.judge_units import judge_loop
from aval_continuity.verdict.rings.judge import judge_ring, ring_objections
from aval_continuity.verdict.steps.scorer import stored_weights


def find_all(
    project: Project,
    seams: Sequence[Seam],
    measured: Measurements,
    is_noise: Callable[[Seam], bool],
    look: Look,
) -> FindingLog:
    stored_weights()  # now, while this may only be waiting for frames
    footage, log = Footage(project, measured, is_noise, look), FindingLog()
    cuts = _cuts_of_rings(project, seams)
    joins = JoinSteps(footage, [s for s in seams if s.kind != "loop" and not s.is_cut])
    alone = [unit for unit in project.units.values() if unit not in footage.in_rings]
    verdicts = [_of_ring(footage, ring, cuts[ring.id]) for ring in project.rings]
    verdicts += [_of_loop(footage, unit) for unit in alone if unit.loops]
    verdicts += joins.orderings
    judders = {unit: _of_judder(footage, unit) for unit in alone}
    footage.do_all([*judders.values(), *verdicts, *joins.scorings])
    log.notes += notes_on_judder({unit: task.work() for unit, task in judders.items()})
    for task in verdicts:
        log.add(task.work())
    blank = [unit for unit in alone if footage.shows_nothing(unit)]
    log.add([glitch.no_picture(unit) for unit in blank if not joins.fade_into(unit, blank)])
    found = {finding for _, finding in log.entries}
    empty = {unit for unit in project.units.values() if glitch.no_picture(unit)[1] in found}
    actions = linked_actions(project, [seam for seam in seams if empty.isdisjoint(seam.units)])
    judge_actions(footage, log, actions)
    spoils_ring = ring_objections(footage, log)
    JoinJudge(joins).settle(log, empty, lambda remedy: spoils_ring(remedy) or turns_round(remedy, actions))
    name_sharp_ends(log, footage, seams)
    if measured.takes_swatches:
        DetailJudge(footage, seams, log).settle()
    log.add(list(also_shown.at_bad_frames(log, seams)))
    word_fixes(log, joins)
    _apply_avals_rule(log, measured, seams, cuts)
    _word_holds(log, footage, seams)
    log.add(list(also_shown.at_hard_cuts(log, seams)))
    return log


def found_again(
    project: Project, seams: Sequence[Seam], measured: Measurements, other: Iterable[Found]
) -> FindingLog:
    """For a version that moves as an `other` does. Only its noise and AVAL's figures are its own."""
    log, ours = FindingLog(), {seam.id: seam for seam in seams}
    for seam, finding in other:
        is_of_figures = finding.code == jump.CAUSE.code or finding == stall.as_aval_sees_it(seam)
        if not is_of_figures and finding.code != pulse.CAUSE.code:
            entry = seam.entry
            log.add([(ours.get(seam.id) or inside_seam(project.units[entry.unit.id], entry.index), finding)])
    _apply_avals_rule(log, measured, seams, _cuts_of_rings(project, seams))
    return log


def _cuts_of_rings(project: Project, seams: Sequence[Seam]) -> dict[str, list[Seam]]:
    return {
        ring.id: [s for s in seams if s.edge and s.edge.ring == ring.id and s.is_cut]
        for ring in project.rings
    }


def _of_ring(footage: Footage, ring: Ring, cuts: Sequence[Seam]) -> Task[list[Found]]:
    return footage.task(
        (ring, *cuts), footage.project.bodies_of(ring), partial(judge_ring, footage, ring, cuts)
    )


def _of_loop(footage: Footage, unit: Unit) -> Task[list[Found]]:
    def judge() -> list[Found]:
        return [] if footage.shows_nothing(unit) else judge_loop(footage, footage.clip(unit))

    return footage.task("loop", [unit], judge)


def _of_judder(footage: Footage, unit: Unit) -> Task[int | None]:
    return footage.task("judder", [unit], lambda: judder_in(footage.clip(unit)))


def _apply_avals_rule(
    log: FindingLog, measured: Measurements, seams: Sequence[Seam], cuts: dict[str, list[Seam]]
) -> None:
    figures = {seam.id: aval_rule.kindest(measured, seam) for seam in seams}
    steps = {ring: {s.edge.id: figures[s.id] for s in found if s.edge} for ring, found in cuts.items()}
    for seam in seams:
        if seam.kind != "cut" and figures[seam.id].repeated_endpoint_pause and not log.findings[seam.id]:
            found = _stirred_by(log, measured, seam) or [stall.as_aval_sees_it(seam)]
            log.add((seam, finding) for finding in found)
        in_ring = steps[seam.edge.ring].items() if seam.edge and seam.edge.ring else ()
        others = [cut for edge, cut in in_ring if seam.edge and edge != seam.edge.id]
        if finding := jump.find(seam, figures[seam.id], others):
            log.add([(seam, finding)])


def _word_holds(log: FindingLog, footage: Footage, seams: Sequence[Seam]) -> None:
    """At seams where nothing is wrong but that AVAL's rule fails."""
    for seam in (seam for seam in seams if not seam.is_cut):
        if [finding.code for finding in log.findings[seam.id]] != [jump.CAUSE.code]:
            continue
        if jump.is_between_holds(aval_rule.kindest(footage.measured, seam)):
            here = footage.context(seam, *footage.clips(seam.way))
            log.findings[seam.id] = [jump.as_habit(finding, here) for finding in log.findings[seam.id]]


def _stirred_by(log: FindingLog, measured: Measurements, seam: Seam) -> list[Finding]:
    """In a still picture a bad frame is the only motion, and AVAL's pause goes when that is mended."""
    bad = {
        point.key: finding
        for unit in seam.units
        for finding in log.about(unit)
        for point in (Point(unit, index) for index in range(unit.length))
        if glitch.covers(finding, point)
    }
    causes = [[bad[key] for key in step if key in bad] for step in aval_rule.motion_near(measured, seam)]
    return [found[0] for found in causes] if all(causes) else []
