"""Compare a report with what was done to the art, as a user would meet it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from aval_continuity import Report, check
from benchmarks.accuracy.cases import DAMAGE, Case

_NO_CAUSE = {"jump", "mismatch"}  # these say that something is wrong, and not what


class Score(NamedTuple):
    """For damaged art, only findings that the sound art does not get at the same seam count."""

    case: Case
    given: tuple[tuple[str, str | None], ...]  # each code, and the unit that it blames
    seams: int
    review: int  # seams in review, for any reason
    aval_review: int
    aval_noticed: bool  # AVAL's rule flags a seam that it passed before the damage

    @property
    def noticed(self) -> bool:
        return bool(self.given)

    @property
    def named(self) -> bool:
        return any(self._is_right(code, unit) for code, unit in self.given)

    @property
    def wrong(self) -> bool:
        """A cause that is not the damage's, or blame for a unit that was left alone."""
        return any(
            not self._is_right(code, unit)
            and (code not in _NO_CAUSE or unit not in (None, *self.case.changed))
            for code, unit in self.given
        )

    @property
    def verdict(self) -> str:
        """The one code that a user would take away: a wrong cause, if there is one."""
        ranked = sorted(
            self.given, key=lambda found: (found[0] == "jump", found[0] in _NO_CAUSE, self._is_right(*found))
        )
        return ranked[0][0] if ranked else "nothing"

    def _is_right(self, code: str, unit: str | None) -> bool:
        return (
            self.case.damage is not None
            and code in DAMAGE[self.case.damage].codes
            and unit in self.case.changed
        )


def rates(scores: Sequence[Score]) -> list[str]:
    """The faults, and the shares noticed, named and wrong; the sound seams, and the share in review."""
    faults, sound = [s for s in scores if s.case.damage], [s for s in scores if not s.case.damage]
    seams, outcomes = (
        sum(s.seams for s in sound),
        zip(*((s.noticed, s.named, s.wrong) for s in faults), strict=True),
    )
    found = (
        [str(len(faults)), *(f"{sum(each) / len(faults):.1%}" for each in outcomes)] if faults else [""] * 4
    )
    return found + ([str(seams), f"{sum(s.review for s in sound) / seams:.1%}"] if seams else [""] * 2)


def score_cases(cases: Sequence[Case]) -> Iterator[Score]:
    for sound, group in groupby(sorted(cases, key=lambda case: case.sound), lambda case: case.sound):
        before = check(sound, jobs=1)
        for case in group:
            report = check(case.path, jobs=1) if case.damage else before
            given = _findings(report) - (_findings(before) if case.damage else set())
            yield Score(
                case,
                tuple(dict.fromkeys(found[1:] for found in sorted(given, key=str))),
                len(report.seams),
                report.summary.review,
                sum(seam.aval.status == "review" for seam in report.seams),
                bool(_flagged(report) - _flagged(before)),
            )


def _findings(report: Report) -> set[tuple[str, str, str | None]]:
    return {(seam.edge or seam.id, f.code, f.unit) for seam in report.seams for f in seam.findings}


def _flagged(report: Report) -> set[str]:
    return {seam.edge or seam.id for seam in report.seams if seam.aval.status == "review"}
