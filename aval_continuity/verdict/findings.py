"""Judge a whole project, in an order in which one fault is not also taken for another."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from msgspec import structs

from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Project, Seam, Unit
from aval_continuity.remedies import MovePortal, Remedy, Trim
from aval_continuity.remedies.sentences import fix_for_portals, fix_for_trims
from aval_continuity.verdict import aval_rule
from aval_continuity.verdict.casebook import Casebook
from aval_continuity.verdict.causes import jump, stall
from aval_continuity.verdict.judge_edges import EdgeJudge
from aval_continuity.verdict.judge_rings import judge_ring
from aval_continuity.verdict.judge_units import has_breaks, judge_unit, loop_site


def find_all(project: Project, seams: Sequence[Seam], measured: Measurements) -> Casebook:
    book = Casebook(project, measured)
    cuts = {
        ring.id: [s for s in seams if s.edge and s.edge.ring == ring.id and s.is_cut]
        for ring in project.rings
    }
    edges = EdgeJudge(book, [s for s in seams if s.kind != "loop" and not s.is_cut])
    in_rings: dict[Unit, None] = {}
    for ring in project.rings:
        bodies = [project.states[state].body for state in ring.states]
        book.once((ring, *cuts[ring.id]), bodies, partial(judge_ring, book, ring, cuts[ring.id]))
        in_rings |= dict.fromkeys(bodies)
    edges.admit(*in_rings)
    # In the order that they are decoded, so that judging can keep up with it.
    order, waiting = {name: place for place, name in enumerate(project.sources)}, {}
    for unit in sorted(project.units.values(), key=lambda unit: (order[unit.source], unit.end)):
        if unit not in in_rings:
            waiting[unit] = book.once("alone", [unit], partial(_judge_alone, book, unit))
            edges.admit(unit)
    for unit, is_broken in waiting.items():
        if is_broken or (is_broken is not None and book.about(unit)):
            book.once("after its seams", [unit], partial(_judge_after_seams, book, unit, edges))
    _join_fixes(book)
    _apply_avals_rule(book, seams, cuts)
    return book


def _judge_alone(book: Casebook, unit: Unit) -> bool | None:
    """A unit that does not loop must wait, since only its seams can show that a frame at its end is bad.

    For that kind, this returns whether it has a break inside.
    """
    (clip,) = book.clips([unit])
    if not ((empty := book.shows_nothing(clip)) or unit.loops):
        return has_breaks(clip)
    judge_unit(book, clip, loop_site(book, clip), empty=empty)
    return None


def _judge_after_seams(book: Casebook, unit: Unit, edges: EdgeJudge) -> None:
    judge_unit(book, book.mended(book.clips([unit])[0]), None, others=edges.sites_of)


def _join_fixes(book: Casebook) -> None:
    """A port has one list of portals and a unit has one range, so all that is wrong with each has one fix."""
    found = [finding.remedy for findings in book.findings.values() for finding in findings]
    moves, trims = defaultdict(list), defaultdict(list)
    for remedy in found:
        if isinstance(remedy, MovePortal):
            moves[remedy.unit, remedy.port].append(remedy)
        elif isinstance(remedy, Trim):
            trims[remedy.unit].append(remedy)
    fixes: dict[Remedy | None, str] = {}
    for same_port in moves.values():
        fixes |= dict.fromkeys(same_port, fix_for_portals(same_port, book.project))
    for same_unit in trims.values():
        fixes |= dict.fromkeys(same_unit, fix_for_trims(same_unit, book.project))
    for findings in book.findings.values():
        findings[:] = [structs.replace(f, fix=fixes.get(f.remedy, f.fix)) for f in findings]


def _apply_avals_rule(book: Casebook, seams: Sequence[Seam], cuts: dict[str, list[Seam]]) -> None:
    figures = {seam.id: aval_rule.kindest(book.measured, seam) for seam in seams}
    steps = {ring: {s.edge.id: figures[s.id] for s in found if s.edge} for ring, found in cuts.items()}
    for seam in seams:
        codes = {finding.code for finding in book.findings[seam.id]}
        if seam.kind != "cut" and figures[seam.id].repeated_endpoint_pause and not codes:
            book.add(seam, stall.as_aval_sees_it(seam))
        in_ring = steps[seam.edge.ring].items() if seam.edge and seam.edge.ring else ()
        others = [cut for edge, cut in in_ring if seam.edge and edge != seam.edge.id]
        if finding := jump.find(seam, figures[seam.id], others):
            book.add(seam, finding)
