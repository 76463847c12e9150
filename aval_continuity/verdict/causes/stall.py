"""`stall`: motion freezes."""

from collections.abc import Iterator

from aval_continuity import remedies
from aval_continuity.project import Seam
from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.hypothesis import Cause, Hypothesis
from aval_continuity.verdict.phrases import crossing
from aval_continuity.verdict.rests import Rest
from aval_continuity.verdict.site import Site
from aval_continuity.verdict.timing import lag_at, retimings
from aval_continuity.words import count

_SLOWER = Threshold(
    1, "of the slower step beside the seam, if the ring says that there is a spare frame", "geometry"
)


def at_step(site: Site) -> Iterator[Hypothesis]:
    if stutter := site.detector.stutter(site.step, at_seam=site.at_seam):
        rest, frames = stutter
        ways = _without(site, rest, frames)
    elif _is_one_late(site):
        frames, ways = 1, retimings(site, 1)
    else:
        return
    message = f"Motion freezes for {count(frames, 'frame')} {crossing(site.seam)}."
    yield from (Hypothesis(remedy, message, Size(frames, "frames")) for remedy in ways)


def _is_one_late(site: Site) -> bool:
    """Evidence from outside the step itself: the ring's length, or what a loop would have shown next."""
    window, step = site.window, site.step
    if site.figures and site.figures.repeated_endpoint_pause:
        return not any(rest.steps > 1 and rest.touches(step, window) for rest in site.detector.rests)
    if site.spare == 1 or (site.habit == "rest" and not site.spare):
        beside = min(window.apart(step - 1, step), window.apart(step + 1, step + 2))
        return window.apart(step, step + 1) < _SLOWER * beside
    holds = len(site.detector.rests) > 1
    return not site.within_unit and not holds and (lag := lag_at(site)) is not None and lag.frames == 1


def _without(site: Site, rest: Rest, frames: int) -> Iterator[Remedy]:
    window, step = site.window, site.step
    held = [window.shot(rest.first + offset) for offset in range(rest.steps + 1)]
    if not site.at_seam:
        unit, first = held[1].unit.id, held[1].frame
        drop, redo = (
            kind(unit=unit, first=first, frames=frames)
            for kind in (remedies.DropFrames, remedies.ReplaceFrames)
        )
        catches_up = site.detector.strength((rest.first + rest.steps) % window.size, at_seam=False) >= 1
        yield from (redo, drop) if catches_up else (drop, redo)
        return
    before = min((step - rest.first + 1) % window.size, len(held))  # of the held frames, before the seam
    if before >= frames:
        yield from retimings(site, frames)
    elif site.within_unit:
        yield remedies.Trim(unit=held[0].unit.id, start=frames - before, end=-before)
    elif not site.target.unit.loops and site.seam.entry.direction == "forward":
        yield remedies.Trim(unit=site.target.unit.id, start=frames, end=0)


def as_aval_sees_it(seam: Seam) -> Finding:
    """For two equal frames that AVAL's rule flags, where we see only a rest like the footage's own."""
    message = (
        f"The picture rests {crossing(seam)}, with motion close by, so avl compile will warn of a pause."
    )
    return CAUSE.finding(message, "If the rest is meant, approve it.", seam.origin.unit.id)


CAUSE = Cause("stall", "Motion freezes.", harm=3, complexity=1, at_step=at_step)
