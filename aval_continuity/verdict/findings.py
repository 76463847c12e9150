"""Ask the detectors about every seam, in an order where one fault is not also taken for another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor

from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Project, Ring, Seam
from aval_continuity.results import Code, Finding
from aval_continuity.verdict import aval_rule, colour, jump, offset, order, pop, reversal, scale, skip, stall
from aval_continuity.verdict.lineup import Lineup
from aval_continuity.verdict.passage import Passage
from aval_continuity.verdict.phase import Phases
from aval_continuity.verdict.stage import Stage
from aval_continuity.verdict.surplus import surpluses

Findings = dict[str, list[Finding]]  # by seam id

_TIMING = ("stall", "reversal", "skip")


def find_all(project: Project, seams: Sequence[Seam], measured: Measurements, pool: Executor) -> Findings:
    """Named causes come first."""
    found = named_causes(project, seams, measured, pool)
    figures = {seam.id: aval_rule.kindest(measured, seam) for seam in seams}
    turns = {
        ring.id: {s.edge.id: figures[s.id] for s in seams if s.edge and s.edge.ring == ring.id and s.is_cut}
        for ring in project.rings
    }
    for seam in seams:
        findings = found[seam.id]
        paused = seam.kind != "cut" and figures[seam.id].repeated_endpoint_pause
        if paused and not any(finding.code == "stall" for finding in findings):
            findings.insert(0, stall.as_aval_sees_it(seam, measured))
        ring_turns = turns[seam.edge.ring].items() if seam.edge and seam.edge.ring else ()
        others = [turn for edge, turn in ring_turns if seam.edge and edge != seam.edge.id]
        if finding := jump.find(seam, figures[seam.id], others):
            findings.append(finding)
    return found


def named_causes(project: Project, seams: Sequence[Seam], measured: Measurements, pool: Executor) -> Findings:
    found: Findings = {}
    for ring in project.rings:
        found |= _in_ring(project, ring, seams, measured, pool)
    groups = defaultdict(list)  # seams between the same units share a stage
    for seam in seams:
        if seam.id not in found and not seam.is_cut:
            groups[tuple(sorted({seam.origin.unit.id, seam.entry.unit.id}))].append(seam)

    def judge(units: tuple[str, ...]) -> Findings:
        stage = Stage(measured, [project.units[name] for name in units])
        return {seam.id: _in_motion(Passage(seam, stage)) for seam in groups[units]}

    for findings in pool.map(judge, sorted(groups, key=lambda units: -len(groups[units]))):
        found |= findings
    return defaultdict(list, found)


def _in_motion(passage: Passage, surplus: int = 0, ring_lurches: bool = False) -> list[Finding]:
    """For a seam that should look like any other pair of frames."""
    timing = stall.find(passage, surplus) or reversal.find(passage, surplus)
    if not timing and surplus < 0 and (lurch := skip.find(passage, surplus, ring_lurches)):
        return [lurch]
    tint, patch = colour.at_seam(passage), None if timing else pop.find(passage)
    # A pop is the cause only if the seam is ordinary without it: a tint or a lurch shows in spots too.
    if patch and patch.region and (not tint or pop.is_compact(patch.region, passage.stage)):
        passage = passage.without(patch.region)
        tint = tint and colour.at_seam(passage)
    if timing or tint:
        return [finding for finding in (timing, tint) if finding]
    lurch = skip.find(passage, surplus, ring_lurches and not patch)
    if lurch and not patch:  # the frames that match may lie further off than a passage reaches
        whole = Passage(passage.seam, passage.stage, whole=True)
        exact = [
            finding for finding in (skip.in_plain_sight(whole), reversal.find(whole, surplus)) if finding
        ]
        lurch = min(exact, key=lambda finding: finding.size.value if finding.size else 0, default=lurch)
    cause = lurch or patch
    return [cause] if cause else []


def _in_ring(
    project: Project, ring: Ring, seams: Sequence[Seam], measured: Measurements, pool: Executor
) -> Findings:
    """The findings of the ring's loops and cuts."""
    lineup = Lineup(project, ring, measured, pool)
    if not lineup.figures:
        return {}
    bodies = [figure.body for figure in lineup.figures]
    loops = [
        Passage(seam, lineup.stage) for seam in seams if seam.kind == "loop" and seam.origin.unit in bodies
    ]
    surplus = surpluses(lineup)
    lurches = sum(lurch > skip.WITH_ITS_RING for lurch in pool.map(skip.lurch, loops))
    lurching = lurches > max(len(loops) / 2, 2)
    judged = pool.map(lambda p: _in_motion(p, surplus.get(p.seam.origin.unit.id, 0), lurching), loops)
    found = {passage.seam.id: findings for passage, findings in zip(loops, judged, strict=True)}
    # A body whose loop is broken is one problem already, and no measure of the others.
    broken = [{finding.code for finding in found.get(f"{body.id}:loop", ())} for body in bodies]
    broken = [
        codes | {"skip"} if body.id in surplus else codes for body, codes in zip(bodies, broken, strict=True)
    ]
    cuts = [seam for seam in seams if seam.edge and seam.edge.ring == ring.id and seam.is_cut]
    return found | dict(_at_cuts(lineup, cuts, broken)) if cuts else found


def _at_cuts(
    lineup: Lineup, cuts: Sequence[Seam], broken: Sequence[set[Code]]
) -> Iterator[tuple[str, list[Finding]]]:
    everyone = range(len(broken))
    faults: dict[int, list[Finding]] = defaultdict(list)

    def note(findings: dict[int, Finding]) -> None:
        for index, finding in findings.items():
            faults[index].append(finding)

    def trusted(*codes: str) -> list[int]:
        return [i for i in everyone if not {*broken[i], *(f.code for f in faults[i])} & {"order", *codes}]

    if lineup.stage.has_outline:
        swap = order.swapped(lineup)
        if swap:
            note(dict.fromkeys(swap, order.finding(lineup, *swap)))
        note(scale.in_ring(lineup, trusted("pop", "skip")))
        note(offset.in_ring(lineup, trusted("pop", "skip", "scale")))
    note(colour.in_ring(lineup, trusted("pop", "colour")))
    phases = Phases(lineup, trusted("pop", *_TIMING))
    for seam in cuts:
        assert seam.edge
        ends = [lineup.ring.states.index(state.id) for state in (seam.edge.source, seam.edge.target)]
        findings = [*faults[ends[0]], *faults[ends[1]], phases.find(seam, *ends)]
        yield seam.id, list(dict.fromkeys(finding for finding in findings if finding))
