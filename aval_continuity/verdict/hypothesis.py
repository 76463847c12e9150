"""The one interface that every cause has."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from aval_continuity.project import Seam
from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding, Region, Size

if TYPE_CHECKING:
    from aval_continuity.verdict.ring_detector import RingDetector
    from aval_continuity.verdict.site import Site


@dataclass(frozen=True)
class Hypothesis:
    """What may be wrong, and what would mend it if so. The unit at fault is the remedy's.

    A `doubtful` one is named only if no other cause's remedy works nearly as well. Where the fault has lost
    something for good, as a grade does that clips, `converse` does the same harm to the other side: that
    proves it too.
    """

    remedy: Remedy
    message: str
    size: Size | None = None
    region: Region | None = None
    doubtful: bool = False
    converse: Remedy | None = None


def _none(*_: object) -> Iterable[Hypothesis]:
    return ()


@dataclass(frozen=True)
class Cause:
    """A module of `causes` has one, called `CAUSE`.

    `at_step` offers hypotheses for a step that should look like any other, `at_cut` for a ring's cut, and
    `in_ring` for one state of a ring, given by its position. Each may offer one where the detector sees
    nothing, if it has evidence of its own. Of several causes whose remedies work, the one of least
    `complexity` is named. Problems are listed by `harm`, most first.
    """

    code: str
    meaning: str
    harm: int
    complexity: int = 0
    at_step: Callable[["Site"], Iterable[Hypothesis]] = _none
    at_cut: Callable[["RingDetector", Seam], Iterable[Hypothesis]] = _none
    in_ring: Callable[["RingDetector", int], Iterable[Hypothesis]] = _none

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
