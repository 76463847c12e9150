"""Which of a report's problems and cuts a baseline did not have."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain
from typing import NamedTuple

from msgspec import structs

from aval_continuity.project.seams import without_frame
from aval_continuity.results import Changes, Finding, Problem, Report, SeamResult, is_failing
from aval_continuity.results.baseline.worsening import Case, is_no_smaller, worsening
from aval_continuity.results.resemblance import change_between
from aval_continuity.results.work import thing_of
from aval_continuity.words import count, listing

_PART = "+"  # in an id, before the name of a part of a problem


class _Known(NamedTuple):
    """One of the baseline's cases, and the id of its problem."""

    problem: str
    case: Case


class _Fate(NamedTuple):
    """One of the report's cases. If the baseline had it, `growth` says how it is worse, if it is."""

    case: Case
    is_known: bool
    growth: str | None

    @property
    def has_changed(self) -> bool:
        return not self.is_known or self.growth is not None


def compared(report: Report, baseline: Report | None) -> Report:
    """The report with its `changes`, and with what changed first. With no `baseline`, all of it is new.

    A problem is divided where some of its mistakes are new, worse or fixed, and others are not.
    """
    before, earlier = (baseline.seams, baseline.problems) if baseline else ((), ())
    places: dict[str, list[_Known]] = defaultdict(list)
    for problem in earlier:
        for case in _cases(problem, before):
            places[without_frame(case.seam.id)].append(_Known(problem.id, case))
    parts: dict[str, list[Problem]] = {"new": [], "worse": [], "unchanged": []}
    worse, seams, lasting = {}, dict[str, None](), set[tuple[str, str]]()
    for problem in report.problems:
        fates = []
        for case, known in _paired(problem.id, _cases(problem, report.seams), places):
            lasting.update((old.problem, old.case.seam.id) for old in known)
            fates.append(_Fate(case, bool(known), worsening(_joined(known), case) if known else None))
        seams |= dict.fromkeys(fate.case.seam.id for fate in fates if fate.has_changed)
        for number, (kind, own) in enumerate(_divided(fates)):
            part = _part(problem, [fate.case for fate in own], problem.id + f"{_PART}{kind}" * bool(number))
            parts[kind].append(part)
            if kind == "worse":
                worse[part.id] = _reason([fate.growth for fate in own if fate.has_changed])
    fixed, approved = _gone(earlier, before, report.seams, lasting)
    changes = Changes(
        new=tuple(problem.id for problem in parts["new"]),
        worse=worse,
        unchanged=tuple(problem.id for problem in parts["unchanged"]),
        fixed=tuple(fixed),
        approved=tuple(approved),
        seams=tuple(seams),
        cuts=tuple(name for name in _unseen_cuts(report.seams, before) if name not in seams),
    )
    notes = report.notes + _of_a_stranger(report.seams, before)
    return structs.replace(report, changes=changes, problems=tuple(chain(*parts.values())), notes=notes)


def _of_a_stranger(seams: Sequence[SeamResult], before: Sequence[SeamResult]) -> tuple[str, ...]:
    ours, theirs = ({without_frame(seam.id) for seam in each} for each in (seams, before))
    is_apart = bool(ours and theirs) and ours.isdisjoint(theirs)
    return ("the baseline has none of this project's seams, so it may be another's",) * is_apart


def _divided(fates: Sequence[_Fate]) -> Iterator[tuple[str, list[_Fate]]]:
    """Seams that show one mistake stay together. The part that the baseline had comes first."""
    mistakes: dict[object, list[_Fate]] = defaultdict(list)
    for fate in fates:
        mistakes[thing_of(fate.case.findings[0])].append(fate)
    found: dict[str, list[_Fate]] = {"unchanged": [], "worse": [], "new": []}
    for own in mistakes.values():
        is_known, has_changed = any(f.is_known for f in own), any(f.has_changed for f in own)
        found["new" if not is_known else "worse" if has_changed else "unchanged"] += own
    for kind, own in found.items():
        if own:
            yield kind, sorted(own, key=lambda fate: not fate.has_changed)


def _gone(
    earlier: Iterable[Problem],
    before: Sequence[SeamResult],
    seams: Sequence[SeamResult],
    lasting: Set[tuple[str, str]],
) -> tuple[list[Problem], list[Problem]]:
    """What of the baseline's problems was fixed, and what approved. `lasting` has problem and seam ids."""
    now = {seam.id: seam for seam in seams}
    checked = {encoding.name for seam in seams for encoding in seam.encodings}
    fixed: list[Problem] = []
    approved: list[Problem] = []
    for problem in earlier:
        ended = [case for case in _cases(problem, before) if (problem.id, case.seam.id) not in lasting]
        accepted = [case for case in ended if _is_approved(now.get(case.seam.id))]
        mended = [c for c in ended if c not in accepted and _was_mended(c, now.get(c.seam.id), checked)]
        for found, cases in (fixed, mended), (approved, accepted):
            found += [_part(problem, cases, problem.id)] if cases else []
    return fixed, approved


def _cases(problem: Problem, seams: Iterable[SeamResult]) -> list[Case]:
    own, shown_at = set(problem.findings), set(problem.seams)
    showing = (seam for seam in seams if seam.id in shown_at and seam.findings)
    return [Case(seam, [f for f in seam.findings if f in own] or seam.causes) for seam in showing]


def _part(problem: Problem, cases: Sequence[Case], name: str) -> Problem:
    """The problem as these cases have it."""
    own = [finding for case in cases for finding in case.findings if finding in problem.findings]
    findings = tuple(dict.fromkeys(own)) or problem.findings
    return Problem(findings[0], tuple(case.seam.id for case in cases), name, findings)


def _paired(
    problem: str, cases: Sequence[Case], places: dict[str, list[_Known]]
) -> Iterator[tuple[Case, list[_Known]]]:
    """Each case, with what the baseline had of it: at the same seam, or else at one that has moved there."""
    taken = {case.seam.id for case in cases}
    for case in cases:
        alike = [old for old in places[without_frame(case.seam.id)] if _is_same_fault(old, problem, case)]
        seam: str | None = case.seam.id
        if all(old.case.seam.id != seam for old in alike):
            moved = (old.case.seam for old in alike if old.case.seam.id not in taken)
            seam = next((old.id for old in moved if _can_move(old, case.seam)), None)
            taken.update([seam] if seam else [])
        yield case, [old for old in alike if old.case.seam.id == seam]


def _is_same_fault(old: _Known, problem: str, case: Case) -> bool:
    """What looks the same is the same fault, whatever it is called. A fingerprint may omit encodings."""
    if old.problem.partition(_PART)[0] == problem or _codes(old.case.findings) & _codes(case.findings):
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


def _was_mended(was: Case, now: SeamResult | None, checked: Set[str]) -> bool:
    """Not if it is no longer found in the very same pixels, or if another fault only hides it.

    Nor if no encoding that showed it is among those that were `checked`.
    """
    if was.is_encoded:
        return any(name in checked for finding in was.findings for name in finding.encodings)
    if now is None:
        return True
    return now.fingerprint != was.seam.fingerprint and not (now.findings and is_no_smaller(was.seam, now))


def _is_approved(seam: SeamResult | None) -> bool:
    return seam is not None and seam.status == "approved" and bool(seam.findings)


def _unseen_cuts(seams: Iterable[SeamResult], before: Iterable[SeamResult]) -> Iterator[str]:
    """The cuts that wait for a person, unless one that looks the same waited in the baseline too."""
    waited = defaultdict(list)
    for old in (seam for seam in before if is_failing(seam.status, "cut-review")):
        waited[without_frame(old.id)].append(old)
    for seam in seams:
        waits = seam.cut and is_failing(seam.status, "cut-review")
        if waits and all(change_between(old, seam) for old in waited[without_frame(seam.id)]):
            yield seam.id
