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
_MOST_BETWEEN_UNITS = 6  # frames; a wider gap between two clips is no longer the same motion


def at_step(site: Site) -> Iterator[Hypothesis]:
    lag = lag_at(site)
    if lag and lag.frames < 0:
        yield from _offer(site, -lag.frames, retimings(site, lag.surplus), exact=True)
    elif site.spare < 0 and habits.lurch(site) > _WITH_FRAMES_MISSING:
        yield from _offer(site, -site.spare, retimings(site, site.spare), exact=True)
    elif _lurches(site) and (frames := _least_missing(site)):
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
        if _is_more_than_motion(site) or _snaps_back(site):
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


def _snaps_back(site: Site) -> bool:
    """Motion that skips was heading where it lands. What has drifted all through a loop was heading away."""
    window, step, reach = site.window, site.step, site.window.size // 8
    if site.seam.kind != "loop" or reach < 2:
        return False
    table = window.tables[int(np.argmax([site.strength_in(name) for name in MEASURES]))]
    near = np.arange(1, reach + 1)
    before, after = (step - near) % len(table), (step + 1 + near) % len(table)
    further = np.mean([table[before, window.ends[step]], table[step, after]])
    return bool(further < _HEADING * table[step, window.ends[step]])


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
