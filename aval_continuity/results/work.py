"""What a report asks of people, counted by kind."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from aval_continuity.remedies import MovePortal, Reorder
from aval_continuity.results.model import Finding, Problem, Report

PORTAL, CUT, LAPSED = "portal", "cut", "lapsed"


class Work(Struct, frozen=True):
    """`kind` is a finding's code, or `portal`, `cut` or `lapsed`. The last two do no `harm`."""

    kind: str
    count: int
    harm: int = 0


def work_of(report: Report) -> tuple[Work, ...]:
    """The most harmful first, and what needs only a look last."""
    lapsed = sum(bool(seam.approval and seam.approval.lapsed) for seam in report.seams)
    looks = Work(LAPSED, lapsed), Work(CUT, report.summary.cut_review)
    return (*mending(report.problems), *(look for look in looks if look.count))


def mending(problems: Iterable[Problem]) -> list[Work]:
    """Counts each thing to mend once, however many seams show it."""
    things: Counter[str] = Counter()
    harms: Counter[str] = Counter()
    for problem in problems:
        findings = problem.findings
        things.update(kind for kind, _ in {(_kind(finding), thing_of(finding)) for finding in findings})
        for finding in findings:
            harms[_kind(finding)] = max(harms[_kind(finding)], finding.harm)
    found = (Work(kind, number, harms[kind]) for kind, number in things.items())
    return sorted(found, key=lambda work: (-work.harm, -work.count, work.kind))


def _kind(finding: Finding) -> str:
    return PORTAL if isinstance(finding.remedy, MovePortal) else finding.code


def thing_of(finding: Finding) -> object:
    """Equal for findings that one change mends."""
    match finding.remedy:
        case MovePortal(unit=unit, port=port, portal=portal):
            return unit, port, portal
        case Reorder(ring=ring):
            return ring
    return finding.remedy or finding.message
