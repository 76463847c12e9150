"""A fault that was found at some seams shows at others too. It is one problem with them."""

from collections.abc import Iterator, Sequence
from functools import cache

from aval_continuity.project import Seam
from aval_continuity.remedies import Reorder, Retouch
from aval_continuity.verdict.causes import glitch
from aval_continuity.verdict.finding_log import FindingLog, Found


def at_bad_frames(log: FindingLog, seams: Sequence[Seam]) -> Iterator[Found]:
    """Playback leaves from one, or enters at one. A cut that may leave from any frame is not held to each."""
    about = cache(log.about)
    for seam in (seam for seam in seams if not seam.is_within_unit):
        for point in (seam.entry,) if seam.origins[1:] else (seam.origin, seam.entry):
            yield from ((seam, finding) for finding in about(point.unit) if glitch.covers(finding, point))


def at_hard_cuts(log: FindingLog, seams: Sequence[Seam]) -> Iterator[Found]:
    """Those that jump, where all of one body is out of line with its ring, and the other is not so too."""
    about = cache(log.about)
    for seam in (seam for seam in seams if seam.kind == "cut" and log.findings[seam.id]):
        found = [
            finding
            for unit in seam.way
            for finding in about(unit)
            if isinstance(finding.remedy, Reorder)
            or (isinstance(finding.remedy, Retouch) and finding.remedy.is_even_over(unit.length))
        ]
        codes = [finding.code for finding in found]
        yield from ((seam, finding) for finding in found if codes.count(finding.code) == 1)
