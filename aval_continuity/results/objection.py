"""Whether an edit of the project file alone has done good."""

from collections import Counter
from collections.abc import Sequence

from aval_continuity.project.aval_notes import new_refusal
from aval_continuity.results.model import Code, Finding, Report
from aval_continuity.words import listing


def objection(before: Report, after: Report, mended: Sequence[Finding]) -> str | None:
    """Why a change that was meant to remove `mended` is not to be kept, if it is not."""
    still = {seam.id for seam in after.seams if seam.status == "approved"}
    if lost := [seam.id for seam in before.seams if seam.status == "approved" and seam.id not in still]:
        more = f" and {len(lost) - 1} more" * (len(lost) > 1)
        return f"it would change the approved seam {lost[0]}{more}"
    if refusal := new_refusal(before.notes, after.notes):
        return f"avl compile would refuse the result ({refusal})"
    old, new = _faults(before), _faults(after)
    if added := new - old:
        return f"it would bring {listing([f'{code} in {place}' for code, place in added][:3])}"
    return "the problem was still there" if _faults(before, mended) - (old - new) else None


def _faults(report: Report, among: Sequence[Finding] | None = None) -> Counter[tuple[Code, str]]:
    """How many there are of each code, in each unit or at each edge. Sizes and frame numbers may change."""
    found = {
        (
            finding.code,
            finding.unit or (seam.ring if finding.remedy else seam.edge) or seam.from_.unit,
            finding,
        )
        for seam in report.seams
        if seam.status == "review"
        for finding in seam.findings
        if among is None or finding in among
    }
    return Counter((code, place) for code, place, _ in found)
