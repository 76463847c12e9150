"""A closer look at the seams where a key frame, or new grain, may be all that happens.

Reduced frames hide most of the noise, and the rest can pass for a small movement. So here the pictures
themselves have the last word: on `pulse`, and on findings of a movement that is not there.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise

from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Project, Seam
from aval_continuity.project.seams import FrameKey
from aval_continuity.results import Finding, Metrics
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict import aval_rule
from aval_continuity.verdict.causes import jump, mismatch, pulse
from aval_continuity.verdict.codecs.codec_noise import Picture, Renewal, renewal_in
from aval_continuity.verdict.finding_log import FindingLog

Findings = Mapping[str, Sequence[Finding]]  # by seam id

# Where all is still, the scorer may take the noise for motion: a lurch, the end of a rest, or a cast.
MISTAKEN_FOR_NOISE = ("pulse", "mismatch", "skip", "stall", "colour")
_MOST_NOISE = Threshold(0.1, "RMS in linear light; a larger change is no noise", "geometry")


def suspects(measured: Measurements, seams: Iterable[Seam], findings: Findings) -> list[Seam]:
    """The seams that are worth the look. Most are known before there are any findings."""

    def is_suspect(seam: Seam) -> bool:
        if seam.is_cut:
            return False
        figures = aval_rule.metrics(measured, seam.origin, seam.entry)
        is_doubted = _stands_out(figures) or any(map(_is_vague, findings.get(seam.id, ())))
        return is_doubted and figures.boundary_rms < _MOST_NOISE

    return list(filter(is_suspect, seams))


def frames_around(seam: Seam) -> list[FrameKey]:
    return seam.origin.lead_in(2) + seam.entry.lead_out(2)


def renewal_at(seam: Seam, close_up: Callable[[FrameKey], Picture]) -> Renewal | None:
    before, after = (list(map(close_up, side)) for side in (seam.origin.lead_in(2), seam.entry.lead_out(2)))
    return renewal_in((before[-1], after[0]), [*pairwise(before), *pairwise(after)])


def is_noise(measured: Measurements, renewal_of: Callable[[Seam], Renewal | None], seam: Seam) -> bool:
    """Whether `judge_noise` will withdraw all that is `MISTAKEN_FOR_NOISE` here."""
    if seam.kind == "inside" or not suspects(measured, [seam], {}):  # the first are not measured yet
        return False
    return (renewal := renewal_of(seam)) is not None and renewal.is_plain


def judge_noise(
    log: FindingLog, project: Project, measured: Measurements, seam: Seam, renewal: Renewal | None
) -> None:
    if renewal is None or not renewal.is_plain:
        return
    if not _stands_out(aval_rule.metrics(measured, seam.origin, seam.entry)):
        log.findings[seam.id] = [finding for finding in log.findings[seam.id] if not _is_vague(finding)]
        return
    findings = [finding for finding in log.findings[seam.id] if finding.code not in MISTAKEN_FOR_NOISE]
    # In a source, another cause is explanation enough. In a bundle it may be the source's, and approved.
    if project.encoding or all(finding.code == jump.CAUSE.code for finding in findings):
        findings[:0] = pulse.if_visible(seam, renewal, project)
    is_faint = [finding.code for finding in findings] == [jump.CAUSE.code]
    log.findings[seam.id] = list(map(jump.as_noise, findings)) if is_faint else findings


def _stands_out(figures: Metrics) -> bool:
    """Motion close by hides a pulse. This is AVAL's rule, without its allowance for stillness."""
    return figures.boundary_rms > aval_rule.LIMIT * figures.neighbor_p95 or aval_rule.fails(figures)


def _is_vague(finding: Finding) -> bool:
    """A pulse, which motion hides; or a break in which nothing changes more than it does nearby."""
    return finding.code == pulse.CAUSE.code or (finding.code == mismatch.CAUSE.code and finding.size is None)
