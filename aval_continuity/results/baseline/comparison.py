"""Which of a report's problems and cuts a baseline did not have."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from aval_continuity.remedies import MovePortal
from aval_continuity.results import Changes, Finding, Problem, Report, SeamResult, is_failing
from aval_continuity.words import count, listing

_GROWTH = 1.25  # a measured size wavers when footage is exported again; a count of frames does not
_COUNTED = ("frames", "steps")


class _Case(NamedTuple):
    """A seam, and those of its findings that belong to one problem."""

    seam: SeamResult
    findings: Sequence[Finding]


def compared(report: Report, baseline: Report | None) -> Report:
    """The report with its `changes`, and with what changed first. With no `baseline`, all of it is new."""
    before, earlier = (baseline.seams, baseline.problems) if baseline else ((), ())
    by_id = {problem.id: problem for problem in earlier}
    new, worse, unchanged = [], {}, []
    seams: dict[str, None] = {}
    problems = []
    for problem in report.problems:
        cases = _cases(problem, report.seams)
        if "" in by_id:
            known = _known_without_ids(cases, before)
        else:
            known = _cases(by_id[problem.id], before) if problem.id in by_id else []
        grown = dict(_grown(cases, known))
        seams |= dict.fromkeys(grown)
        problems.append(_led_by([case for case in cases if case.seam.id in grown], problem))
        if not known:
            new.append(problem.id)
        elif grown:
            worse[problem.id] = _reason(list(grown.values()))
        else:
            unchanged.append(problem.id)
    gone = list(_gone(earlier, before, report))
    accepted = [problem for problem in gone if _is_approved(problem, report)]
    changes = Changes(
        new=tuple(new),
        worse=worse,
        unchanged=tuple(unchanged),
        fixed=tuple(problem for problem in gone if problem not in accepted),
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


def _cases(problem: Problem, seams: Iterable[SeamResult]) -> list[_Case]:
    own, shown_at = set(problem.findings), set(problem.seams)
    return [_Case(s, [f for f in s.findings if f in own]) for s in seams if s.id in shown_at]


def _led_by(cases: Sequence[_Case], problem: Problem) -> Problem:
    """The same problem, told from the seams that changed."""
    seams = dict.fromkeys([*(case.seam.id for case in cases), *problem.seams])
    findings = tuple(dict.fromkeys([*(f for case in cases for f in case.findings), *problem.findings]))
    return structs.replace(problem, finding=findings[0], seams=tuple(seams), findings=findings)


def _known_without_ids(cases: Sequence[_Case], before: Iterable[SeamResult]) -> list[_Case]:
    """Release 0.1.0 had no ids, and gave the same pixels other causes and sizes. So go by the seams."""
    known = []
    for old in (seam for seam in before if seam.status == "review"):
        for seam, findings in (case for case in cases if place_of(case.seam.id) == place_of(old.id)):
            alike = [f for f in old.findings if f.code in {finding.code for finding in findings}]
            if seam.fingerprint == old.fingerprint:
                known.append(_Case(old, findings))
                break
            if alike and not any(case.seam.fingerprint == old.fingerprint for case in cases):
                known.append(_Case(old, alike))
                break
    return known


def _grown(cases: Sequence[_Case], known: Sequence[_Case]) -> Iterator[tuple[str, str | None]]:
    """Each seam that got worse, and how. None means that the problem did not show there."""
    same = {case.seam.id: case for case in known}
    present = {case.seam.id for case in cases}
    moved = [case for case in known if case.seam.id not in present]
    for seam, findings in cases:
        old = same.get(seam.id) or next((case for case in moved if _has_moved_to(case.seam, seam)), None)
        if old in moved:
            moved.remove(old)
        if old is None:
            yield seam.id, None
        elif how := next(filter(None, (_growth(finding, old.findings) for finding in findings)), None):
            yield seam.id, how


def _has_moved_to(old: SeamResult, seam: SeamResult) -> bool:
    """A portal may move to other pictures. A fault inside a unit on other pictures is another fault."""
    same_fault = seam.kind != "inside" or old.fingerprint == seam.fingerprint
    return place_of(old.id) == place_of(seam.id) and same_fault


def _growth(finding: Finding, earlier: Sequence[Finding]) -> str | None:
    if not earlier:
        return None
    moves = [abs(old.remedy.frames) for old in earlier if isinstance(old.remedy, MovePortal)]
    if moves and isinstance(finding.remedy, MovePortal):  # its code says which way it is off, not how far
        now, was = abs(finding.remedy.frames), max(moves)
        return f"a portal was {count(was, 'frame')} off, and is now {now}" if now > was else None
    reached = {name for old in earlier for name in old.encodings}
    if all(old.encodings for old in earlier) and (not finding.encodings or set(finding.encodings) - reached):
        further = [name for name in finding.encodings if name not in reached]
        return f"it now shows in {listing(further) or 'the source'} too"
    size = finding.size
    sizes = [old.size.value for old in earlier if old.size and size and old.size.unit == size.unit]
    if size and sizes and size.value > max(sizes) * (1 if size.unit in _COUNTED else _GROWTH):
        return f"its size has grown from {max(sizes):g} to {size.value:g} {size.unit}"
    return None


def _reason(ways: Sequence[str | None]) -> str:
    added = ways.count(None)
    reasons = [f"it shows at {count(added, 'more seam')}"] * bool(added) + [way for way in ways if way][:1]
    return listing(reasons)


def _gone(earlier: Iterable[Problem], before: Iterable[SeamResult], report: Report) -> Iterator[Problem]:
    ids = {problem.id for problem in report.problems}
    failing = {place_of(seam.id) for seam in report.seams if seam.status == "review"}
    pixels = {(seam.id, seam.fingerprint) for seam in before}
    untouched = {s.id for s in report.seams if (s.id, s.fingerprint) in pixels and s.status != "approved"}
    for problem in earlier:
        if problem.id:
            if problem.id not in ids:
                yield problem
        # What 0.1.0 found in pixels that have not changed was mended by nobody.
        elif failing.isdisjoint(map(place_of, problem.seams)) and not untouched.issuperset(problem.seams):
            yield problem


def _is_approved(problem: Problem, report: Report) -> bool:
    return any(s.status == "approved" and s.findings and s.id in problem.seams for s in report.seams)


def _unseen_cuts(seams: Iterable[SeamResult], before: Iterable[SeamResult]) -> Iterator[str]:
    """The cuts that wait for a person, unless the same pixels waited in the baseline too."""
    waited = {(place_of(s.id), s.fingerprint) for s in before if is_failing(s.status, "cut-review")}
    for seam in seams:
        waits = seam.cut and is_failing(seam.status, "cut-review")
        if waits and (place_of(seam.id), seam.fingerprint) not in waited:
            yield seam.id
