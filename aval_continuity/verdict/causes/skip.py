"""`skip`: motion lurches ahead, because frames are missing."""

from collections.abc import Iterable, Iterator

import numpy as np

from aval_continuity import remedies
from aval_continuity.features.images import cosine
from aval_continuity.features.step_measures import MEASURES
from aval_continuity.remedies import Remedy
from aval_continuity.results import Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict import habits
from aval_continuity.verdict.bars import MOTION, only
from aval_continuity.verdict.hypothesis import Cause, Hypothesis
from aval_continuity.verdict.phrases import crossing
from aval_continuity.verdict.site import Site
from aval_continuity.verdict.timing import lag_at, retimings
from aval_continuity.words import count

_RATIO = "times the largest other step"
_WITH_FRAMES_MISSING = Threshold(0.6, f"{_RATIO}, in a loop that is shorter than its ring's others")
_ALONE = Threshold(1.2, f"{_RATIO}, in a loop that is seen whole")
_FITS = Threshold(1.08, "times the largest ordinary change over as many frames, in every measure")
_FITS_IF_WEIGHTED = Threshold(
    1.5, "the same, in the measures that favour what the missing frames would have crossed"
)
_ONWARD = Threshold(-0.45, "cosine between the step and the motion on each side of it")
_HEADING = Threshold(0.97, "of the step, between each of its frames and those beyond the other")
_HEADING_ALONE = Threshold(1.1, "the same on one side only, since motion may turn round in the gap")
_FAR = Threshold(0.2, "of the frames: a gap so wide needs more than that, since differences level off")
_HEADING_FAR = Threshold(1.03, "the same, for such a gap")
_MOST_BETWEEN_UNITS = 6  # frames; a wider gap between two clips is no longer the same motion


def at_step(site: Site) -> Iterator[Hypothesis]:
    lag = lag_at(site)
    if lag and lag.frames < 0:
        yield from _offer(site, -lag.frames, retimings(site, lag.surplus), exact=True)
    elif site.spare < 0 and habits.lurch(site) > _WITH_FRAMES_MISSING:
        yield from _offer(site, -site.spare, retimings(site, site.spare), exact=True)
    elif _lurches(site) and (frames := _least_missing(site)) and not _snaps_back(site, frames):
        if site.at_seam:
            yield from _offer(site, frames, retimings(site, -frames, exact=False), exact=False)
        else:
            unit, before = site.source.unit.id, site.seam.entry.index
            remedy = remedies.AddFrames(unit=unit, before=before, frames=frames, exact=False)
            yield from _offer(site, frames, [remedy], exact=False)


def _offer(site: Site, frames: int, ways: Iterable[Remedy], *, exact: bool) -> Iterator[Hypothesis]:
    amount = "at least " * (not exact) + count(frames, "frame")
    for remedy in ways:
        yield Hypothesis(
            remedy,
            f"Motion lurches ahead {crossing(site.seam)}, skipping {amount}.",
            Size(frames, "frames"),
            doubtful=not exact,
        )


def _lurches(site: Site) -> bool:
    window, step = site.window, site.step
    if site.is_broken:
        if _is_more_than_motion(site):
            return False
        if site.within_unit or not window.has(step - 1, step + 1):
            return habits.lurch(site) > 1 or site.strength_in("centre", "broad") > 0.5
        turns = [
            cosine(window.tables[1], (step, step + 1), (step + side, step + side + 1)) for side in (-1, 1)
        ]
        return min(turns) > _ONWARD
    return (
        site.at_seam
        and (window.cyclic or site.is_suspect)
        and habits.lurch(site) > (habits.LURCH if site.habit == "lurch" else _ALONE)
    )


def _is_more_than_motion(site: Site) -> bool:
    """Motion that has lurched ahead does not come back, and keeps its colours."""
    detector = site.detector
    other = detector.counterpart(site.step)
    returns = any(e.strength > site.strength / 2 for e in detector.excursions_at(site.step))
    recoloured = site.strength_in("tint", "palette", "hue", "area") > max(site.strength_in(*MOTION), 1)
    return returns or recoloured or (other is not None and detector.step_strengths[other] >= 1)


def _snaps_back(site: Site, frames: int) -> bool:
    """Motion that skips was heading where it lands. What has drifted, or starts again, was heading away."""
    window, step, near = site.window, site.step, np.arange(1, site.window.size // 8 + 1)
    if not site.is_broken or len(near) < 2:
        return False
    table, end = (
        window.tables[int(np.argmax([site.strength_in(name) for name in MEASURES]))],
        window.ends[step],
    )
    before, after = step - near, end + near
    if not window.cyclic:
        before, after = before[before >= 0], after[after < len(table)]
    sides = table[before % len(table), end], table[step, after % len(table)]
    if any(side.size and side.mean() > _HEADING_ALONE * table[step, end] for side in sides):
        return False
    heading = _HEADING if frames < _FAR * window.size else _HEADING_FAR
    return bool(np.concatenate(sides).mean() < heading * table[step, end])


def _least_missing(site: Site) -> int:
    """How many more frames ordinary motion would need to get as far.

    Differences level off, so it is a bound.
    """
    most = site.window.size // 2 if site.within_unit else _MOST_BETWEEN_UNITS
    spans, fits = range(1, most + 1), np.where(only("stillness", "untouched"), _FITS_IF_WEIGHTED, _FITS)
    return next(
        (frames for frames in spans if (site.detector.ratios_over(site.step, frames + 1) <= fits).all()), 0
    )


CAUSE = Cause("skip", "Motion lurches ahead.", harm=4, complexity=3, at_step=at_step)
