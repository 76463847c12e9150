"""Compare a report with what was done to the art. A finding counts only where the damage is."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from aval_continuity import Finding, Report, remedies
from aval_continuity.results import SeamResult
from benchmarks.accuracy.cases import Case, Truth

NO_CAUSE = {"jump", "mismatch", "pulse"}  # these say that something is wrong, or is noisy, and not what
_STRETCH = "stretch"


class Given(NamedTuple):
    code: str
    unit: str | None
    is_there: bool


class Score(NamedTuple):
    """For damaged art, `given` has the findings that the sound art does not get at the same seam."""

    case: Case
    given: tuple[Given, ...]
    seams: int
    review: int  # seams in review, for any reason
    aval_review: int

    @property
    def noticed(self) -> bool:
        return any(each.is_there and each.code != "pulse" for each in self.given)

    @property
    def named(self) -> bool:
        return any(each.is_there and self._is_right(each) for each in self.given)

    @property
    def wrong(self) -> bool:
        """A cause that is not the damage's, anywhere; or blame for a unit that was left alone."""
        units = (None, *self.case.truth.units) if self.case.truth else ()
        return any(
            not self._is_right(each)
            and (each.code not in NO_CAUSE or (each.code == "mismatch" and each.unit not in units))
            for each in self.given
        )

    def _is_right(self, given: Given) -> bool:
        truth = self.case.truth
        if truth is None or given.unit not in truth.units:
            return False
        return truth.operation == "squash" if given.code == _STRETCH else given.code in truth.codes


def scored(case: Case, reports: Mapping[Path, Report]) -> Score:
    report = reports[case.path]
    known = (
        {_name(seam, finding) for seam, finding in _findings(reports[case.sound])} if case.truth else set()
    )
    given = [
        Given(_code(finding), finding.unit, case.truth is not None and _is_at(seam, case.truth))
        for seam, finding in _findings(report)
        if _name(seam, finding) not in known
    ]
    warned = sum(seam.aval.status == "review" for seam in report.seams)
    return Score(case, tuple(dict.fromkeys(given)), len(report.seams), report.summary.review, warned)


def _code(finding: Finding) -> str:
    """A `scale` that changes the picture's shape is right for a squash, and for no other damage."""
    is_stretch = isinstance(finding.remedy, remedies.Scale) and finding.remedy.aspect != 1
    return _STRETCH if is_stretch else finding.code


def _findings(report: Report) -> Iterator[tuple[SeamResult, Finding]]:
    return ((seam, finding) for seam in report.seams for finding in seam.findings)


def _name(seam: SeamResult, finding: Finding) -> tuple[str | None, ...]:
    return seam.edge or seam.id, finding.code, finding.unit


def _is_at(seam: SeamResult, truth: Truth) -> bool:
    return any((side.unit, side.frame) in truth.places for side in (seam.from_, seam.to))


def share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.1%}" if outcomes else ""


def fault_row(name: str, scores: Sequence[Score]) -> list[str]:
    """How many there are, and the shares that are noticed, named and wrong."""
    columns = ([getattr(score, column) for score in scores] for column in ("noticed", "named", "wrong"))
    return [name, str(len(scores)), *map(share, columns)]
