"""Whether a fault that a baseline had at a seam is worse there now."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aval_continuity.remedies import MovePortal
from aval_continuity.results import Finding, Metrics, SeamResult
from aval_continuity.results.growth import (
    GROWTH,
    boundary_growth,
    disturbance_growth,
    encoding_growth,
    length_growth,
    long_fault,
)
from aval_continuity.results.resemblance import change_on_one_side
from aval_continuity.words import count, listing

_ABOUT = 0.95
_COUNTED = ("frames", "steps")  # these do not waver


class Case(NamedTuple):
    """A seam, and those of its findings that belong to one problem."""

    seam: SeamResult
    findings: Sequence[Finding]

    @property
    def is_encoded(self) -> bool:
        """Whether only encodings show it."""
        return all(finding.encodings for finding in self.findings)


def worsening(was: Case, now: Case) -> str | None:
    """How it is worse, if it is."""
    if was.is_encoded and not now.is_encoded:
        return "it now shows in the source too"
    if was.is_encoded or any(encoding.loss is not None for encoding in now.seam.encodings):
        how = next(filter(None, _in_encodings(was, now)), None)
        if how or was.is_encoded:
            return how
    longer = length_growth(long_fault(*was), long_fault(*now))
    if longer or was.seam.fingerprint == now.seam.fingerprint:
        return longer
    if (old := _portal_error(was)) and (new := _portal_error(now)):  # its pixels say little of how far
        return f"a portal was {count(old, 'frame')} off, and is now {new}" if new > old else None
    return _size_growth(was, now) or _pixel_growth(was, now) or _hidden(was, now)


def is_no_smaller(was: SeamResult, now: SeamResult) -> bool:
    """Whether the seam is disturbed about as much as it was, or more."""
    old, new = was.disturbance, now.disturbance
    return old is not None and new is not None and new.excess >= _ABOUT * old.excess


def _hidden(was: Case, now: Case) -> str | None:
    """A large fault hides a second from every figure. It shows as a change to one clip that mends nothing."""
    seam = now.seam
    is_as_large = is_no_smaller(was.seam, seam) or any(
        new >= _ABOUT * old for old, new, _ in _sizes(was, now)
    )
    if seam.cut or seam.from_.unit == seam.to.unit or not is_as_large:
        return None
    return (how := change_on_one_side(was.seam, seam)) and f"it is no smaller, and {how}"


def _in_encodings(was: Case, now: Case) -> Iterator[str | None]:
    reached, showing = ({name for f in case.findings for name in f.encodings} for case in (was, now))
    if further := sorted(showing - reached):
        yield f"it now shows in {listing(further)} too"
    before = {encoding.name: encoding for encoding in was.seam.encodings}
    for new in now.seam.encodings:
        if new.name in showing and (old := before.get(new.name)):
            yield encoding_growth(new.name, old, new)
            if old.disturbance is None and (how := boundary_growth(old.metrics, new.metrics)):
                yield f"in {new.name}, {how}"
    if was.is_encoded and was.seam.fingerprint != now.seam.fingerprint:
        yield _size_growth(was, now)


def _portal_error(case: Case) -> int:
    return max((abs(f.remedy.frames) for f in case.findings if isinstance(f.remedy, MovePortal)), default=0)


def _sizes(was: Case, now: Case) -> Iterator[tuple[float, float, str]]:
    """Each that a finding had and has, and their unit. Only sizes of one code and unit are compared."""
    sizes = [(old.code, old.size) for old in was.findings if old.size]
    for code, size in ((finding.code, finding.size) for finding in now.findings if finding.size):
        if values := [old.value for its_code, old in sizes if (its_code, old.unit) == (code, size.unit)]:
            yield max(values), size.value, size.unit


def _size_growth(was: Case, now: Case) -> str | None:
    for old, new, unit in _sizes(was, now):
        if new > old * (1 if unit in _COUNTED else GROWTH):
            return f"its size has grown from {old:g} to {new:g} {unit}"
    return None


def _pixel_growth(was: Case, now: Case) -> str | None:
    """By the best figures that the baseline has. With none, other pixels cannot be vouched for."""
    if was.seam.disturbance:
        return disturbance_growth(was.seam.disturbance, now.seam.disturbance)
    if figures := _metrics(was.seam):
        return boundary_growth(figures, _metrics(now.seam))
    return "its pixels have changed, and the baseline has no figures to hold them against"


def _metrics(seam: SeamResult) -> Metrics | None:
    return seam.hard_cut.best.metrics if seam.hard_cut else seam.aval.metrics
