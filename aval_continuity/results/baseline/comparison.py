"""Which of a report's problems and cuts a baseline did not have."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from aval_continuity.results import Changes, Finding, Problem, Report, SeamResult, is_failing
from aval_continuity.results.baseline.worsening import Case, worsening
from aval_continuity.results.resemblance import change_between
from aval_continuity.words import count, listing


class _Known(NamedTuple):
    """One of the baseline's cases, and the id of its problem."""

    problem: str
    case: Case


def compared(report: Report, baseline: Report | None) -> Report:
    """The report with its `changes`, and with what changed first. With no `baseline`, all of it is new."""
    before, earlier = (baseline.seams, baseline.problems) if baseline else ((), ())
    places: dict[str, list[_Known]] = defaultdict(list)
    for problem in earlier:
        for case in _cases(problem, before):
            places[place_of(case.seam.id)].append(_Known(problem.id, case))
    ids, lasting = {problem.id for problem in earlier}, {problem.id for problem in report.problems}
    new, worse, unchanged = [], {}, []
    seams: dict[str, None] = {}
    problems = []
    for problem in report.problems:
        cases, grown, is_known = _cases(problem, report.seams), dict[str, str | None](), problem.id in ids
        for case, known in _paired(problem.id, cases, places):
            lasting.update(old.problem for old in known)
            is_known |= bool(known)
            if not known:
                grown[case.seam.id] = None
            elif how := worsening(_joined(known), case):
                grown[case.seam.id] = how
        seams |= dict.fromkeys(grown)
        problems.append(_led_by([case for case in cases if case.seam.id in grown], problem))
        if not is_known:
            new.append(problem.id)
        elif grown:
            worse[problem.id] = _reason(list(grown.values()))
        else:
            unchanged.append(problem.id)
    gone = [problem for problem in earlier if problem.id not in lasting]
    accepted = [problem for problem in gone if _is_approved(problem, report)]
    changes = Changes(
        new=tuple(new),
        worse=worse,
        unchanged=tuple(unchanged),
        fixed=tuple(p for p in gone if p not in accepted and _was_touched(p, before, report.seams)),
        approved=tuple(accepted),
        seams=tuple(seams),
        cuts=tuple(name for name in _unseen_cuts(report.seams, before) if name not in seams),
    )
    order = [*new, *worse, *unchanged]
    problems.sort(key=lambda problem: order.index(problem.id))
    return structs.replace(report, changes=changes, problems=tuple(problems))


def place_of(seam_id: str) -> str:
    """A seam's id without its frame number, which an edit of portals or ranges changes."""
    return seam_id.partition("@")[0]


def _cases(problem: Problem, seams: Iterable[SeamResult]) -> list[Case]:
    own, shown_at = set(problem.findings), set(problem.seams)
    showing = (seam for seam in seams if seam.id in shown_at and seam.findings)
    return [Case(seam, [f for f in seam.findings if f in own] or seam.causes) for seam in showing]


def _led_by(cases: Sequence[Case], problem: Problem) -> Problem:
    """The same problem, told from the seams that changed."""
    seams = dict.fromkeys([*(case.seam.id for case in cases), *problem.seams])
    findings = tuple(dict.fromkeys([*(f for case in cases for f in case.findings), *problem.findings]))
    return structs.replace(problem, finding=findings[0], seams=tuple(seams), findings=findings)


def _paired(
    problem: str, cases: Sequence[Case], places: dict[str, list[_Known]]
) -> Iterator[tuple[Case, list[_Known]]]:
    """Each case, with what the baseline had of it: at the same seam, or else at one that has moved there."""
    taken = {case.seam.id for case in cases}
    for case in cases:
        alike = [old for old in places[place_of(case.seam.id)] if _is_same_fault(old, problem, case)]
        seam: str | None = case.seam.id
        if all(old.case.seam.id != seam for old in alike):
            moved = (old.case.seam for old in alike if old.case.seam.id not in taken)
            seam = next((old.id for old in moved if _can_move(old, case.seam)), None)
            taken.update([seam] if seam else [])
        yield case, [old for old in alike if old.case.seam.id == seam]


def _is_same_fault(old: _Known, problem: str, case: Case) -> bool:
    """What looks the same is the same fault, whatever it is called. A fingerprint may omit encodings."""
    if old.problem == problem or _codes(old.case.findings) & _codes(case.findings):
        return True
    return old.case.is_encoded == case.is_encoded and not change_between(old.case.seam, case.seam)


def _codes(findings: Iterable[Finding]) -> set[str]:
    return {finding.code for finding in findings}


def _can_move(old: SeamResult, seam: SeamResult) -> bool:
    """A portal may move to other pictures. A fault inside a unit on other pictures is another fault."""
    return seam.kind != "inside" or not change_between(old, seam)


def _joined(known: Sequence[_Known]) -> Case:
    return Case(known[0].case.seam, [finding for old in known for finding in old.case.findings])


def _reason(ways: Sequence[str | None]) -> str:
    """None stands for a seam at which the problem did not show."""
    added = ways.count(None)
    reasons = [f"it shows at {count(added, 'more seam')}"] * bool(added) + [way for way in ways if way][:1]
    return listing(reasons)


def _was_touched(problem: Problem, before: Iterable[SeamResult], now: Iterable[SeamResult]) -> bool:
    """What is no longer found in the very same pixels was mended by nobody."""

    def pixels(seams: Iterable[SeamResult]) -> dict[str, str]:
        return {seam.id: seam.fingerprint for seam in seams if seam.id in problem.seams}

    return bool(problem.finding.encodings) or pixels(before) != pixels(now)


def _is_approved(problem: Problem, report: Report) -> bool:
    return any(s.status == "approved" and s.findings and s.id in problem.seams for s in report.seams)


def _unseen_cuts(seams: Iterable[SeamResult], before: Iterable[SeamResult]) -> Iterator[str]:
    """The cuts that wait for a person, unless one that looks the same waited in the baseline too."""
    waited = defaultdict(list)
    for old in (seam for seam in before if is_failing(seam.status, "cut-review")):
        waited[place_of(old.id)].append(old)
    for seam in seams:
        waits = seam.cut and is_failing(seam.status, "cut-review")
        if waits and all(change_between(old, seam) for old in waited[place_of(seam.id)]):
            yield seam.id
