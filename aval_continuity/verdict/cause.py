"""The one interface that every cause has."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from msgspec import structs

from aval_continuity.project import Seam, Unit
from aval_continuity.remedies import Remedy, Reorder, Retouch
from aval_continuity.results import Finding, Region, Size
from aval_continuity.verdict.rings.detector import RingDetector
from aval_continuity.verdict.steps.context import StepContext


@dataclass(frozen=True)
class Hypothesis:
    """What may be wrong, and what would mend it if so. The unit at fault is the remedy's.

    Where the fault has lost something for good, `converse` does the same harm to the other side, and is what
    is tried.
    """

    remedy: Remedy
    message: str
    size: Size | None = None
    region: Region | None = None
    converse: Remedy | None = None

    def given_to(self, unit: Unit) -> "Hypothesis":
        """The same retouch, of all of another unit."""
        assert isinstance(self.remedy, Retouch)
        remedy = structs.replace(self.remedy, unit=unit.id, range=(0, unit.length))
        return replace(self, remedy=remedy, message=self.message.replace(self.remedy.unit, unit.id, 1))


def _none(*_: object) -> Iterable[Hypothesis]:
    return ()


@dataclass(frozen=True)
class Cause:
    """A module of `causes` has one, called `CAUSE`. Each of its functions offers the likeliest first.

    `at_step` is asked where the scorer finds this code likely. `proved` is asked at any seam that is in
    doubt, and has exact evidence of its own, such as a picture that plays twice. `at_cut` is for a ring's
    cut, and `in_ring` for one state of a ring, given by its position. Of several whose remedies work there,
    the one of least `complexity` is named. Problems are listed by `harm`, most first.
    """

    code: str
    meaning: str
    harm: int
    complexity: int = 0
    at_step: Callable[[StepContext], Iterable[Hypothesis]] = _none
    proved: Callable[[StepContext], Iterable[Hypothesis]] = _none
    at_cut: Callable[[RingDetector, Seam], Iterable[Hypothesis]] = _none
    in_ring: Callable[[RingDetector, int], Iterable[Hypothesis]] = _none

    def finding(
        self,
        message: str,
        fix: str,
        unit: str | None = None,
        size: Size | None = None,
        region: Region | None = None,
        remedy: Remedy | None = None,
    ) -> Finding:
        return Finding(self.code, message, fix, unit, size, region, remedy, self.harm)

    def named(self, found: Hypothesis) -> Finding:
        """Its fix is worded last of all, since that may quote any part of the project and other remedies."""
        unit = None if isinstance(found.remedy, Reorder) else found.remedy.unit
        return self.finding(found.message, "", unit, found.size, found.region, found.remedy)
