"""Judge a ring: its loops, with what each says about the others, and then its cuts."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import lru_cache, reduce

import numpy as np
from msgspec import structs

from aval_continuity import remedies
from aval_continuity.project import Project, Ring, Seam
from aval_continuity.project.seams import loop_seam
from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.causes import colour, glitch, mismatch
from aval_continuity.verdict.finding_log import FindingLog, Found
from aval_continuity.verdict.footage import Footage
from aval_continuity.verdict.judge_units import judge_loop, mended
from aval_continuity.verdict.rings.backdrops import elsewhere
from aval_continuity.verdict.rings.detector import Arc, RingDetector, figure_for
from aval_continuity.verdict.rings.diagnosis import SECOND_FAULT, diagnose_cut, diagnose_state
from aval_continuity.verdict.rings.lost_frames import lost_frames
from aval_continuity.verdict.rings.sheets import is_read_across, with_one_remedy
from aval_continuity.verdict.rings.siblings import evidence_for

_BARE = Threshold(0.03, "of the usual area of a ring's subject: any less is no picture", "geometry")


def judge_ring(footage: Footage, ring: Ring, cuts: Sequence[Seam]) -> list[Found]:
    unmended, log = _as_it_is(footage, ring), FindingLog()
    clips, empty, bodies = unmended.clips, unmended.doubted, footage.project.bodies_of(ring)
    if is_read_across(unmended):
        finding = mismatch.of_sheet(ring, bodies)
        return [(seam, finding) for seam in (*map(loop_seam, bodies), *cuts)]
    log.add(with_one_remedy([*_judge_loops(footage, unmended)], clips))
    if cuts:
        known = {clip.unit: log.about(clip.unit) for clip in clips}
        # A body whose loop is broken in some unknown way is one problem already, and no guide.
        states = zip(ring.states, bodies, strict=True)
        broken = {state for state, body in states if not all(f.remedy for f in known[body])}
        clips = [mended(clip, known[clip.unit]) for clip in clips]
        log.add(_judge_cuts(RingDetector(ring, ring.states, clips, empty | broken), cuts, footage.project))
    return log.entries


def _judge_loops(footage: Footage, ring: RingDetector) -> Iterator[Found]:
    clips = ring.clips
    cycles = [ring.strides.usual_length(position) for position in range(len(clips))]
    for state, clip, evidence in zip(ring.states, clips, evidence_for(clips, cycles), strict=True):
        if state in ring.doubted:
            yield glitch.no_picture(clip.unit)
        elif clip.unit.loops and (lost := lost_frames(clip, clips)):
            yield from (lost, *judge_loop(footage, mended(clip, [lost[1]])))
        elif clip.unit.loops:
            yield from judge_loop(footage, clip, evidence)


def ring_objections(footage: Footage, log: FindingLog) -> Callable[[Remedy], bool]:
    """Says whether a retouch that would mend a join would make a body a misfit in its ring."""
    project = footage.project

    @lru_cache(1)
    def mended_ring(ring: Ring) -> RingDetector:
        found = _as_it_is(footage, ring)
        clips = [mended(clip, log.about(clip.unit)) for clip in found.clips]
        return RingDetector(ring, ring.states, clips, found.doubted)

    def objects(remedy: Remedy) -> bool:
        for state, ring in project.ring_of.items():
            if isinstance(remedy, remedies.Retouch) and project.states[state].body.id == remedy.unit:
                before, at = mended_ring(ring), ring.states.index(state)
                return before.after(remedy).left_at(at) >= max(before.left_at(at), 1)
        return False

    return objects


def _as_it_is(footage: Footage, ring: Ring) -> RingDetector:
    """The states with no picture are doubted."""
    clips = footage.clips(footage.project.bodies_of(ring), turning=True)
    areas = [float(figure.size[0]) if (figure := figure_for(clip)) else -np.inf for clip in clips]
    bare = np.array(areas) < np.median(areas) + np.log(_BARE) / 2  # a backdrop, and nothing in front of it
    if bare.any():  # on a backdrop far brighter than its ring's, a subject is lost in the levelling
        bare[list(elsewhere(clips))] = False
    empty = (
        state for at, state in enumerate(ring.states) if bare[at] or footage.shows_nothing(clips[at].unit)
    )
    return RingDetector(ring, ring.states, clips, frozenset(empty))


def _judge_cuts(ring: RingDetector, cuts: Sequence[Seam], project: Project) -> Iterator[Found]:
    # Where the author has made up for a late start with a portal, the pictures say so, and the cut is sound.
    timed = [seam for seam in cuts if not ring.favours(seam)]
    if copies := ring.copies:
        yield from _around(ring, [*copies], mismatch.of_copies(ring, copies, project), cuts)
        ring = reduce(RingDetector.doubting, copies, ring)
    if arc := _odd_arc(ring):
        yield from _around(ring, arc.states, mismatch.of_arc(ring, arc), cuts)
        ring = reduce(RingDetector.doubting, arc.states, ring)
    explained = set(ring.doubted)
    for _ in range((len(ring.states) + 1) // 2):
        disturbed = ring.doubted or any(clip.applied for clip in ring.clips)
        if ring.strengths.max() < (SECOND_FAULT if disturbed else 1):
            break
        state = ring.worst()
        found = diagnose_state(ring, state)
        if not (found or state in ring.elsewhere):
            found = [mismatch.of_state(ring, state, project)]
            explained.add(ring.states[state])
        for finding in found:
            if isinstance(finding.remedy, remedies.Reorder):
                yield from _out_of_order(ring, finding, finding.remedy, cuts)
            else:
                is_late = isinstance(finding.remedy, remedies.StartAt)
                yield from _around(ring, [state], finding, timed if is_late else cuts)
            ring = ring.after(finding.remedy) if finding.remedy else ring
        if not any(isinstance(f.remedy, remedies.Reorder) for f in found) and ring.strengths[state] >= 1:
            ring = ring.doubting(state)
    yield from _judge_backdrops(ring, explained, cuts)
    yield from ((seam, late) for seam in timed if (late := diagnose_cut(ring, seam)))


def _judge_backdrops(ring: RingDetector, explained: Container[str], cuts: Sequence[Seam]) -> Iterator[Found]:
    """Last, since a move or a grade of the whole picture changes its backdrop too."""
    others = []
    for state in ring.elsewhere:
        retouches = {type(r) for r in ring.clips[state].applied if isinstance(r, remedies.Retouch)}
        if ring.states[state] in explained or remedies.Grade in retouches:
            continue
        if offer := colour.by_backdrop(ring, state):
            yield from _around(ring, [state], colour.CAUSE.named(offer), cuts)
        elif not retouches:
            others.append(state)
    if others:
        yield from _around(ring, others, mismatch.of_backdrop(ring, others), cuts)


def _around(ring: RingDetector, states: Sequence[int], finding: Finding, cuts: Sequence[Seam]) -> list[Found]:
    """At each cut between these states and the others."""
    bodies = {ring.clips[state].unit for state in states}
    return [(seam, finding) for seam in cuts if (seam.origin.unit in bodies) != (seam.entry.unit in bodies)]


def _odd_arc(ring: RingDetector) -> Arc | None:
    """Unless another order, or a remedy for one state, would explain it."""
    if not (arc := ring.worst_arc) or arc.strength < 1 or ring.best_order[1] >= 1:
        return None
    if found := diagnose_state(ring, ring.worst()) if ring.strengths.max() >= 1 else []:
        after = reduce(RingDetector.after, (finding.remedy for finding in found if finding.remedy), ring)
        return arc if after.strengths.max() >= 1 or (after.worst_arc or arc).strength >= 1 else None
    return arc


def _out_of_order(
    ring: RingDetector, finding: Finding, right: remedies.Reorder, cuts: Sequence[Seam]
) -> Iterator[Found]:
    """At each cut between states that are not really neighbours, blaming the one that is out of its place."""
    for seam in cuts:
        assert seam.edge
        ends = seam.edge.source, seam.edge.target
        apart = abs(right.states.index(ends[0].id) - right.states.index(ends[1].id))
        if apart != 1 and not (ring.ring.cyclic and apart == len(ring.states) - 1):
            blamed = max(ends, key=lambda end: right.states.index(end.id) != ring.states.index(end.id))
            yield seam, structs.replace(finding, unit=blamed.body.id)
