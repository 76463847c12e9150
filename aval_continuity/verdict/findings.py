"""Judge a whole project, in an order in which one fault is not also taken for another."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from msgspec import structs

from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Project, Seam, Unit
from aval_continuity.remedies import MovePortal, Remedy, Trim
from aval_continuity.remedies.sentences import fix_for, fix_for_portals, fix_for_trims
from aval_continuity.verdict import aval_rule
from aval_continuity.verdict.causes import glitch, jump, stall
from aval_continuity.verdict.finding_log import FindingLog, Found
from aval_continuity.verdict.footage import Footage
from aval_continuity.verdict.judge_joins import JoinJudge
from aval_continuity.verdict.judge_units import judge_loop
from aval_continuity.verdict.rings.judge import judge_ring, ring_objections
from aval_continuity.verdict.steps.scorer import stored_weights


def find_all(
    project: Project, seams: Sequence[Seam], measured: Measurements, is_noise: Callable[[Seam], bool]
) -> FindingLog:
    stored_weights()  # now, while this may only be waiting for frames
    footage, log = Footage(project, measured, is_noise), FindingLog()
    cuts = {
        ring.id: [s for s in seams if s.edge and s.edge.ring == ring.id and s.is_cut]
        for ring in project.rings
    }
    joins = JoinJudge(footage, [s for s in seams if s.kind != "loop" and not s.is_cut])
    in_rings: dict[Unit, None] = {}
    for ring in project.rings:
        bodies = [project.states[state].body for state in ring.states]
        log.add(
            footage.once((ring, *cuts[ring.id]), bodies, partial(judge_ring, footage, ring, cuts[ring.id]))
        )
        in_rings |= dict.fromkeys(bodies)
    joins.admit(*in_rings)
    # In the order that they are decoded, so that judging can keep up with it.
    order = {name: place for place, name in enumerate(project.sources)}
    blank: list[Unit] = []
    for unit in sorted(project.units.values(), key=lambda unit: (order[unit.source], unit.end)):
        if unit not in in_rings:
            if footage.shows_nothing(unit):
                blank.append(unit)
            elif unit.loops:
                log.add(footage.once("loop", [unit], partial(_judge_lone_loop, footage, unit)))
            joins.admit(unit)
    log.add([glitch.no_picture(unit) for unit in blank if not joins.fade_into(unit, blank)])
    found = {finding for _, finding in log.entries}
    empty = {unit for unit in project.units.values() if glitch.no_picture(unit)[1] in found}
    log.add(joins.settle(log, empty, ring_objections(footage, log)))
    _word_fixes(log, project)
    _apply_avals_rule(log, measured, seams, cuts)
    return log


def _judge_lone_loop(footage: Footage, unit: Unit) -> list[Found]:
    return judge_loop(footage, footage.clips([unit])[0])


def _word_fixes(log: FindingLog, project: Project) -> None:
    """A port has one list of portals and a unit has one range, so all that is wrong with each has one fix."""
    found = {finding.remedy: None for _, finding in log.entries if finding.remedy}
    fixes: dict[Remedy | None, str] = {remedy: fix_for(remedy, project) for remedy in found}
    moves, trims = defaultdict(list), defaultdict(list)
    for remedy in found:
        if isinstance(remedy, MovePortal):
            moves[remedy.unit, remedy.port].append(remedy)
        elif isinstance(remedy, Trim):
            trims[remedy.unit].append(remedy)
    for same_port in moves.values():
        fixes |= dict.fromkeys(same_port, fix_for_portals(same_port, project))
    for same_unit in trims.values():
        fixes |= dict.fromkeys(same_unit, fix_for_trims(same_unit, project))
    for findings in log.findings.values():
        findings[:] = [structs.replace(f, fix=f"{fixes.get(f.remedy, '')} {f.fix}".strip()) for f in findings]


def _apply_avals_rule(
    log: FindingLog, measured: Measurements, seams: Sequence[Seam], cuts: dict[str, list[Seam]]
) -> None:
    figures = {seam.id: aval_rule.kindest(measured, seam) for seam in seams}
    steps = {ring: {s.edge.id: figures[s.id] for s in found if s.edge} for ring, found in cuts.items()}
    for seam in seams:
        if seam.kind != "cut" and figures[seam.id].repeated_endpoint_pause and not log.findings[seam.id]:
            log.add([(seam, stall.as_aval_sees_it(seam))])
        in_ring = steps[seam.edge.ring].items() if seam.edge and seam.edge.ring else ()
        others = [cut for edge, cut in in_ring if seam.edge and edge != seam.edge.id]
        if finding := jump.find(seam, figures[seam.id], others):
            log.add([(seam, finding)])
