"""The page's list: each problem with its seams, then the cuts to look at, then all that needs nothing."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct

from aval_continuity.project.seams import without_frame
from aval_continuity.report import changes
from aval_continuity.report.names import CUT_ADVICE, fixes, sentences
from aval_continuity.report.work import work_line
from aval_continuity.results import Problem, Report, SeamResult
from aval_continuity.results.work import CUT, LAPSED, Work, mending
from aval_continuity.words import count, printable


class Group(Struct, frozen=True):
    """A `folded` group starts closed. It has these `kinds` of work, for findings with these `codes`."""

    title: str
    status: str
    seams: Sequence[str]
    change: str = ""
    says: str = ""
    fixes: Sequence[str] = ()
    kinds: Sequence[str] = ()
    codes: Sequence[str] = ()
    folded: bool = False


def groups_of(report: Report, gone: Collection[str] = ()) -> list[Group]:
    """Every seam is in at least one. `gone` has those of the baseline that the page can show besides."""
    parts = changes.split(report)
    groups = [_problem(report, problem) for problem in parts.problems]
    groups += _cuts(parts.cuts, "new" if report.changes else "")
    groups += _fixed(report, gone)
    groups += [_problem(report, problem) for problem in parts.old_problems]
    groups += _cuts(parts.old_cuts, "unchanged")
    for status, title in (("approved", "{} approved"), ("pass", "{} with no finding")):
        if seams := [seam.id for seam in report.seams if seam.status == status]:
            groups.append(Group(title.format(count(len(seams), "seam")), status, seams, folded=bool(groups)))
    return groups


def first_seam(work: Work, groups: Sequence[Group], seams: Sequence[SeamResult]) -> str:
    """Where to start on this kind of work."""
    if work.kind == LAPSED:
        return next(seam.id for seam in seams if seam.approval and seam.approval.lapsed)
    return next(group.seams[0] for group in groups if work.kind in group.kinds)


def _problem(report: Report, problem: Problem) -> Group:
    work, change = mending([problem]), changes.change_of(problem, report.changes)
    return Group(
        title=work_line(work),
        status="review",
        seams=problem.seams,
        change=change,
        says=changes.why_worse(problem, report.changes),
        fixes=fixes(problem),
        kinds=[item.kind for item in work],
        codes=sorted({finding.code for finding in problem.findings}),
        folded=change == "unchanged",
    )


def _cuts(cuts: Sequence[str], change: str) -> list[Group]:
    title = work_line([Work(CUT, len(cuts))])
    says = CUT_ADVICE if len(cuts) == 1 else "Look at each once, since numbers cannot vouch for a pose."
    return [Group(title, "cut-review", cuts, change, says, kinds=[CUT], folded=change == "unchanged")] * bool(
        cuts
    )


def _fixed(report: Report, gone: Collection[str]) -> Iterator[Group]:
    """Each lists the seams that have taken the place of its own, so that the two can be compared."""
    present = {seam.id for seam in report.seams}
    for problem in report.changes.fixed if report.changes else ():
        moved = {without_frame(name) for name in problem.seams if name not in present}
        heirs = [
            seam.id
            for seam in report.seams
            if seam.id in problem.seams or (seam.kind != "inside" and without_frame(seam.id) in moved)
        ]
        heirs += [name for name in problem.seams if name in gone]
        title, says = (
            printable(text) for text in (work_line(mending([problem])), " ".join(sentences(problem)))
        )
        yield Group(title, "pass", heirs, "fixed", f"In the baseline: {says}")
