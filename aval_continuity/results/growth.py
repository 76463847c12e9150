"""Whether what was measured at a seam is worse than it was. Baselines and approvals share these rules."""

from collections.abc import Iterable
from typing import Protocol

from aval_continuity.project.seams import WINDOW
from aval_continuity.remedies import Retouch
from aval_continuity.results.model import Code, Disturbance, Finding, Metrics, SeamResult

GROWTH = 1.25  # a measured size wavers when footage is exported again
_MORE_LOSS = 1.1  # about one step of crf; an encoder on another machine differs by less
_LEAST_PIXELS, _LEAST_LEVELS = 1, 1.5
_EXCESS_WAVERS, _LARGEST_WAVERS = 0.05, 0.25  # of an ordinary step, when the art around a fault is redrawn
_STILL = 1 / 255  # RMS, as in AVAL's rule
_LASTING = "stall", "glitch"  # their size is the frames that they last


class Encoded(Protocol):
    """A seam in one encoding, as a report or an approval has it."""

    @property
    def crf(self) -> int | None: ...
    @property
    def loss(self) -> float | None: ...
    @property
    def disturbance(self) -> Disturbance | None: ...


def causes_among(codes: Iterable[Code]) -> set[Code]:
    """`jump` is AVAL's rule, which any cause may fail."""
    return set(codes) - {"jump"}


def long_fault(seam: SeamResult, findings: Iterable[Finding]) -> int | None:
    """For how many frames the longest lasts, if it may run on beyond what a fingerprint covers."""

    def length(finding: Finding) -> int:
        remedy, size = finding.remedy, finding.size
        if isinstance(remedy, Retouch) and not remedy.ramp and seam.kind in ("inside", "loop"):
            return len(range(*remedy.range))
        return int(size.value) if finding.code in _LASTING and size and size.unit == "frames" else 0

    return max((frames for frames in map(length, findings) if frames >= WINDOW - 1), default=None)


def length_growth(was: int | None, now: int | None) -> str | None:
    """Of a `long_fault`. One that was short, and is long now, has changed what the fingerprint covers."""
    return f"its size has grown from {was} to {now} frames" if was and now and now > was else None


def disturbance_growth(was: Disturbance | None, now: Disturbance | None) -> str | None:
    """How it has grown, if both were measured and it has."""
    if was is None or now is None:
        return None
    if now.excess > GROWTH * was.excess + _EXCESS_WAVERS * was.ordinary + _LEAST_PIXELS:
        return f"the change beyond its motion has grown from {was.excess:.0f} to {now.excess:.0f} pixels"
    if now.tone > GROWTH * was.tone + _LEAST_LEVELS:
        return f"its step in colour has grown from {was.tone:g} to {now.tone:g} levels"
    if now.largest > GROWTH * was.largest + _LARGEST_WAVERS * was.ordinary + _LEAST_PIXELS:
        return f"the largest change near it has grown from {was.largest:.0f} to {now.largest:.0f} pixels"
    return None


def boundary_growth(was: Metrics | None, now: Metrics | None) -> str | None:
    """The same, by the figures of AVAL's rule."""
    if was is None or now is None:
        return None
    for old, new in (was.boundary_rms, now.boundary_rms), (was.alpha_boundary_rms, now.alpha_boundary_rms):
        if new > GROWTH * max(old, _STILL):
            return f"the change across it has grown from {old:.3f} to {new:.3f} RMS"
    return None


def encoding_growth(name: str, was: Encoded, now: Encoded) -> str | None:
    """A coarser encoding may smear a seam until its figures shrink, so its coarseness counts too."""
    if was.crf is not None and now.crf is not None and now.crf > was.crf:
        return f"the crf of {name} has risen from {was.crf} to {now.crf}"
    if was.loss is not None and now.loss is not None and now.loss > _MORE_LOSS * was.loss:
        return f"{name} was {was.loss:g} levels from the source, and is now {now.loss:g}"
    how = disturbance_growth(was.disturbance, now.disturbance)
    return how and f"in {name}, {how}"
