"""Whether each approval still holds."""

import xxhash
from msgspec import structs

from aval_continuity.project import Project
from aval_continuity.results import ApprovalResult, Report, SeamResult
from aval_continuity.results.approvals.selection import is_inside
from aval_continuity.results.approvals.storage import Approval, Approvals
from aval_continuity.results.tally import build_report
from aval_continuity.words import count, listing, printable


def approval_of(seam: SeamResult, note: str | None = None) -> Approval:
    return Approval(seam.fingerprint, tuple(sorted({finding.code for finding in seam.findings})), note)


def token(seam: SeamResult) -> str:
    """A short name for what a reviewer saw. A page puts it in the command that approves the seam."""
    seen = approval_of(seam)
    return xxhash.xxh3_64(" ".join([seen.fingerprint, *seen.findings]).encode()).hexdigest()[:10]


def apply_approvals(project: Project, report: Report, approvals: Approvals) -> Report:
    """`report` comes straight from the verdict."""
    if not approvals:
        return report
    seams = [_judged(seam, approvals[seam.id]) if seam.id in approvals else seam for seam in report.seams]
    notes = [
        f"the approval of {seam.id} has lapsed: {seam.approval.reason}"
        for seam in seams
        if seam.approval and seam.approval.lapsed
    ]
    # A step within a unit is still there without its finding, which an encoding may yet show.
    if gone := [
        name for name in approvals.keys() - {seam.id for seam in seams} if not is_inside(project, name)
    ]:
        notes.append(f"{count(len(gone), 'approved seam')} no longer in the project; run approve --prune")
    return build_report(project, seams, [*report.notes, *notes], report.sources)


def _judged(seam: SeamResult, approval: Approval) -> SeamResult:
    if seam.status == "pass":
        return seam
    # An approval of any cause is of the source's pixels, and says nothing of what an encoder did to them.
    unexcused = [finding for finding in seam.findings if finding.encodings or not approval.any_cause]
    new = [finding.code for finding in unexcused if finding.code not in approval.findings]
    reason = None
    if approval.fingerprint != seam.fingerprint:
        reason = "its pixels have changed"
    elif new:
        reason = f"it has a new finding, {listing(new)}"
    result = ApprovalResult(reason is not None, reason, approval.note and printable(approval.note))
    return structs.replace(seam, status=seam.status if reason else "approved", approval=result)
