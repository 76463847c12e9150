"""Judge a ring: its loops, with what each says about the others, and then its cuts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from aval_continuity import remedies
from aval_continuity.project import Ring, Seam
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.casebook import Casebook
from aval_continuity.verdict.causes import glitch, mismatch
from aval_continuity.verdict.diagnosis import diagnose_cut, diagnose_state
from aval_continuity.verdict.habits import habit_of
from aval_continuity.verdict.judge_units import judge_unit, loop_site
from aval_continuity.verdict.ring_detector import RingDetector, figure_for

_SECOND_FAULT = Threshold(1.3, "strength, in a ring that another fault has made a poorer guide")
_BARE = Threshold(0.03, "of the usual area of a ring's subject: any less is no picture", "geometry")


def judge_ring(book: Casebook, ring: Ring, cuts: Sequence[Seam]) -> None:
    clips = book.clips([book.project.states[state].body for state in ring.states], turning=True)
    areas = [float(figure.size[0]) if (figure := figure_for(clip)) else -np.inf for clip in clips]
    bare = np.array(areas) < np.median(areas) + np.log(_BARE) / 2  # a backdrop, and nothing in front of it
    empty = frozenset(
        state for at, state in enumerate(ring.states) if bare[at] or book.shows_nothing(clips[at])
    )
    unmended = RingDetector(ring, ring.states, clips, empty)
    loops = [loop_site(book, clip) for clip in clips]
    habit = habit_of([loop for loop in loops if loop])
    for position, (clip, loop) in enumerate(zip(clips, loops, strict=True)):
        if loop:
            cycle = unmended.strides.usual_length(position)
            loop = replace(loop, cycle=cycle, habit=habit)
        judge_unit(book, clip, loop, empty=ring.states[position] in empty)
    for seam in cuts:
        _inherit(book, seam)
    if cuts:
        # A body whose loop is broken in some unknown way is one problem already, and no guide.
        broken = {
            s
            for s, clip in zip(ring.states, clips, strict=True)
            if any(not f.remedy for f in book.about(clip.unit))
        }
        _judge_cuts(
            book,
            RingDetector(
                ring, ring.states, [book.mended(clip, blinded=False) for clip in clips], empty | broken
            ),
            cuts,
        )


def _inherit(book: Casebook, seam: Seam) -> None:
    """A cut from a bad frame, or to one, shows it too."""
    for point in (seam.origin, seam.entry):
        for finding in book.about(point.unit):
            if finding.code == glitch.CAUSE.code and glitch.covers(finding, point):
                book.add(seam, finding)


def _judge_cuts(book: Casebook, ring: RingDetector, cuts: Sequence[Seam]) -> None:
    # Where the author has made up for a late start with a portal, the pictures say so, and the cut is sound.
    timed = [seam for seam in cuts if not ring.favours(seam)]
    for _ in range((len(ring.states) + 1) // 2):
        disturbed = ring.doubted or any(clip.applied for clip in ring.clips)
        if ring.strengths.max() < (_SECOND_FAULT if disturbed else 1):
            break
        state = ring.worst()
        body = ring.clips[state].unit
        around = [seam for seam in cuts if body in (seam.origin.unit, seam.entry.unit)]
        diagnosis = diagnose_state(ring, state)
        finding = (
            diagnosis.finding(book.project) if diagnosis else mismatch.of_state(ring, state, book.project)
        )
        if isinstance(finding.remedy, remedies.Reorder):
            _add_order(book, ring, finding, finding.remedy, cuts)
        else:
            for seam in around:
                if seam in timed or not isinstance(finding.remedy, remedies.StartAt):
                    book.add(seam, finding)
        ring = ring.after(finding.remedy) if finding.remedy else ring
        if not isinstance(finding.remedy, remedies.Reorder) and ring.strengths[state] >= 1:
            ring = ring.doubting(state)
    for seam in timed:
        if diagnosis := diagnose_cut(ring, seam):
            book.add(seam, diagnosis.finding(book.project))


def _add_order(
    book: Casebook, ring: RingDetector, finding: Finding, right: remedies.Reorder, cuts: Sequence[Seam]
) -> None:
    """At each cut between states that are not really neighbours, blaming the one that is out of its place."""
    for seam in cuts:
        assert seam.edge
        ends = seam.edge.source, seam.edge.target
        apart = abs(right.states.index(ends[0].id) - right.states.index(ends[1].id))
        if apart != 1 and not (ring.ring.cyclic and apart == len(ring.states) - 1):
            blamed = max(ends, key=lambda end: right.states.index(end.id) != ring.states.index(end.id))
            book.add(seam, structs.replace(finding, unit=blamed.body.id))
