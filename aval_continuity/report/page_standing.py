"""The part of a review page that an approval changes. A page that is served asks for it again and again."""

from collections.abc import Sequence
from typing import Any

from aval_continuity.report.changes import changes_headline
from aval_continuity.report.names import tally_line
from aval_continuity.report.page_groups import first_seam, groups_of
from aval_continuity.report.work import spell_work
from aval_continuity.results import Report
from aval_continuity.results.work import work_of
from aval_continuity.words import count


def standing_of(report: Report) -> dict[str, Any]:
    return {
        "headline": changes_headline(report.changes) if report.changes else _headline(report),
        "tally": tally_line(report.summary),
        "work": _chips(report),
        "notes": report.notes,
        "passes": not report.fails("cut-review"),
        "seams": {seam.id: {"status": seam.status, "approval": seam.approval} for seam in report.seams},
    }


def _headline(report: Report) -> str:
    problems, cuts = len(report.problems), report.summary.cut_review
    line = f"{count(problems, 'problem')} to fix" if problems else "Nothing to fix"
    return line + f"; {count(cuts, 'cut')} to look at" * bool(cuts)


def _chips(report: Report) -> Sequence[dict[str, str]]:
    groups, by_id = groups_of(report), {seam.id: seam for seam in report.seams}
    listed = [by_id[name] for group in groups for name in group.seams]
    return [
        {
            "kind": work.kind,
            "status": "review" if work.harm else "cut-review",
            "text": spell_work(work),
            "seam": first_seam(work, groups, listed),
        }
        for work in work_of(report)
    ]
