"""`reversal`: motion steps backwards, because frames that were just shown play again."""

from collections.abc import Iterator

from aval_continuity.results import Size
from aval_continuity.verdict.hypothesis import Cause, Hypothesis
from aval_continuity.verdict.phrases import crossing
from aval_continuity.verdict.site import Site
from aval_continuity.verdict.timing import lag_at, retimings
from aval_continuity.words import count


def at_step(site: Site) -> Iterator[Hypothesis]:
    lag = lag_at(site)
    if lag and lag.frames > 1:
        message = f"Motion steps back {crossing(site.seam)}, and plays {count(lag.frames, 'frame')} again."
        for remedy in retimings(site, lag.surplus):
            yield Hypothesis(remedy, message, Size(lag.frames, "frames"))


CAUSE = Cause("reversal", "Motion steps backwards.", harm=4, complexity=2, at_step=at_step)
