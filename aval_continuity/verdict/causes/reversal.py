"""`reversal`: motion steps backwards, because frames play again, or a whole unit is in reverse."""

from collections.abc import Iterator

from aval_continuity import remedies
from aval_continuity.results import Size
from aval_continuity.verdict.hypothesis import Cause, Hypothesis
from aval_continuity.verdict.phrases import crossing
from aval_continuity.verdict.ring_detector import RingDetector
from aval_continuity.verdict.site import Site
from aval_continuity.verdict.timing import lag_at, retimings
from aval_continuity.words import count


def at_step(site: Site) -> Iterator[Hypothesis]:
    lag = lag_at(site)
    if lag and lag.frames > 1:
        message = f"Motion steps back {crossing(site.seam)}, and plays {count(lag.frames, 'frame')} again."
        for remedy in retimings(site, lag.surplus):
            yield Hypothesis(remedy, message, Size(lag.frames, "frames"))
    for clip in (site.source, site.target) if site.is_broken and not site.within_unit else ():
        if clip.unit.kind != "body" and clip.unit.length > 1 and not clip.applied:
            message = f"{clip.unit.id} runs backwards: it starts where it should end."
            yield Hypothesis(remedies.ReverseFrames(unit=clip.unit.id), message)


def in_ring(ring: RingDetector, state: int) -> Iterator[Hypothesis]:
    if ring.leads[state].strength >= 1:
        body = ring.clips[state].unit
        message = f"{body.id} runs backwards, against the rest of the ring."
        yield Hypothesis(
            remedies.ReverseFrames(unit=body.id), message, doubtful=bool(ring.leads[state].frames)
        )


CAUSE = Cause("reversal", "Motion steps backwards.", harm=4, complexity=2, at_step=at_step, in_ring=in_ring)
