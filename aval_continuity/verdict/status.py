"""Give seams and steps their statuses, and put the report together."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Point, Project, Seam
from aval_continuity.results import Finding, Report, SeamResult, Side
from aval_continuity.results.tally import build_report
from aval_continuity.verdict import aval_rule
from aval_continuity.verdict.findings import find_all

_MOST_THREADS = 4  # these arrays are small, so more would only queue for the GIL


def classify(project: Project, seams: Sequence[Seam], measured: Measurements, jobs: int) -> Report:
    with ThreadPoolExecutor(min(jobs, _MOST_THREADS)) as pool:
        findings = find_all(project, seams, measured, pool)
    results = [_result(seam, findings[seam.id], measured) for seam in seams]
    return build_report(project, results, [*project.notes, *measured.notes], measured.sources)


def _result(seam: Seam, findings: Sequence[Finding], measured: Measurements) -> SeamResult:
    hard = seam.kind == "cut"
    return SeamResult(
        id=seam.id,
        kind=seam.kind,
        edge=seam.edge.id if seam.edge else None,
        ring=seam.edge.ring if seam.edge else None,
        cut=seam.is_cut,
        from_=Side(seam.origin.unit.id, None, "runtime") if hard else _side(seam.origin),
        to=_side(seam.entry),
        status="review" if findings else "cut-review" if seam.is_cut else "pass",
        findings=tuple(findings),
        aval=aval_rule.verdict(measured, seam),
        hard_cut=aval_rule.hard_cut(measured, seam) if hard else None,
        fingerprint=measured.fingerprint(seam),
    )


def _side(point: Point) -> Side:
    return Side(point.unit.id, point.key[1], point.direction)
