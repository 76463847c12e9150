"""How long each event may wait, for a terminal."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from aval_continuity.report.text import heading, paragraph
from aval_continuity.results.waits import EventWait
from aval_continuity.words import count


def render_waits(waits: Sequence[EventWait], width: int | None) -> Iterator[str]:
    """For each event, the slowest state that leaves at a portal, and the slowest that must finish."""
    if any(wait.frames for wait in waits):
        yield heading("Longest waits")
        for event, own in groupby(waits, lambda wait: wait.event):
            slowest = [max(like, key=lambda w: w.frames) for _, like in groupby(own, lambda w: w.finishes)]
            yield paragraph(f"{event}: {'; '.join(map(_described, slowest))}", 2, width, 2)


def _described(wait: EventWait) -> str:
    reason = f"for {wait.state} to finish" if wait.finishes else f"in {wait.state}"
    return f"{wait.seconds:.2f} s ({count(wait.frames, 'frame')}) {reason}"
