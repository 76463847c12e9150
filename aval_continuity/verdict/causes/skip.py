"""`skip`: motion lurches ahead, because frames are missing."""

from collections.abc import Iterable, Iterator

import numpy as np

from aval_continuity import remedies
from aval_continuity.project import Seam
from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding, Size
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.causes.estimates.headway import headway
from aval_continuity.verdict.causes.estimates.paths import apart_in
from aval_continuity.verdict.causes.estimates.timing import lag_at, nearer_portal, retimings
from aval_continuity.verdict.phrases import crossing
from aval_continuity.verdict.steps.context import StepContext
from aval_continuity.words import count


def proved(here: StepContext) -> Iterator[Hypothesis]:
    lag = lag_at(here)
    if (move := nearer_portal(here)) and move.frames > 0:
        yield from _offer(here, move.frames, [move], exact=True)
    if lag and lag.frames < 0:
        yield from _offer(here, -lag.frames, retimings(here, lag.surplus), exact=True)
    elif here.spare < 0:
        yield from _offer(here, -here.spare, retimings(here, here.spare), exact=True)
    elif here.is_broken and not _dwells(here) and (frames := (headway(here).steps or 1) - 1) > 0:
        yield from _offer(here, frames, retimings(here, -frames, exact=False), exact=False)


def _dwells(here: StepContext) -> bool:
    """Whether the step is smaller than both of those beside it."""
    window, step = here.window, here.step
    return bool(window.paces[step] < window.paces[window.steps_at((-1, 1))[:, step]].min())


def at_step(here: StepContext) -> Iterator[Hypothesis]:
    least, most = _least_missing(here), max(here.window.size // 2, 1)
    for frames in dict.fromkeys(min(frames, most) for frames in (least, 2 * least, 4 * least)):
        inside = remedies.AddFrames(
            unit=here.source.unit.id, before=here.seam.entry.index, frames=frames, exact=False
        )
        yield from _offer(
            here, frames, retimings(here, -frames, exact=False) if here.at_seam else [inside], exact=False
        )


def by_its_ring(seam: Seam, before: int, frames: int) -> Finding:
    remedy = remedies.AddFrames(unit=seam.entry.unit.id, before=before, frames=frames, exact=True)
    message = _message(seam, f"{count(frames, 'frame')} that the other facings have")
    return CAUSE.named(Hypothesis(remedy, message, Size(frames, "frames")))


def _offer(here: StepContext, frames: int, ways: Iterable[Remedy], *, exact: bool) -> Iterator[Hypothesis]:
    message = _message(here.seam, "at least " * (not exact) + count(frames, "frame"))
    return (Hypothesis(remedy, message, Size(frames, "frames")) for remedy in ways)


def _message(seam: Seam, amount: str) -> str:
    return f"Motion lurches ahead {crossing(seam)}, skipping {amount}."


def _least_missing(here: StepContext) -> int:
    """How many more frames brisk motion would need to get as far. Differences level off, so it is a bound."""
    window, step = here.window, here.step
    apart = apart_in(window)
    for frames in range(1, window.size // 2):
        ends = window.frames_at((frames + 1,))[0]
        clear = (step - window.starts) % window.size > frames
        if np.quantile(apart[window.starts, ends][clear], 0.9) >= 0.92 * apart[step, window.ends[step]]:
            return frames
    return max(window.size // 4, 1)


CAUSE = Cause("skip", "Motion lurches ahead.", harm=4, at_step=at_step, proved=proved)
