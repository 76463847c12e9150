"""Derive the rest of a report from its seams."""

from collections import defaultdict
from collections.abc import Sequence

from aval_continuity.project import Project, Ring
from aval_continuity.results import (
    Problem,
    Report,
    RingResult,
    SeamResult,
    SourceInfo,
    StepResult,
    Summary,
    worst,
)


def build_report(
    project: Project, seams: Sequence[SeamResult], notes: Sequence[str], sources: Sequence[SourceInfo]
) -> Report:
    return Report(
        report_version="1.0",
        summary=Summary.of(seam.status for seam in seams),
        problems=problems_of(seams),
        rings=tuple(_ring(ring, seams) for ring in project.rings),
        seams=tuple(seams),
        notes=tuple(notes),
        sources=tuple(sources),
    )


def _ring(ring: Ring, seams: Sequence[SeamResult]) -> RingResult:
    steps = []
    for edge in ring.steps:
        assert edge.step
        status = worst(seam.status for seam in seams if seam.edge == edge.id)
        steps.append(
            StepResult(edge.id, edge.source.id, edge.target.id, edge.step, edge.mode, edge.derived, status)
        )
    return RingResult(ring.id, ring.states, ring.cyclic, tuple(steps))


def problems_of(seams: Sequence[SeamResult]) -> tuple[Problem, ...]:
    """A fault in one body gives the same finding at every seam that shows it."""
    shown_at = defaultdict(list)
    for seam in seams:
        if seam.status == "review":
            for finding in seam.causes:
                shown_at[finding].append(seam.id)
    ranked = sorted(shown_at, key=lambda finding: finding.code == "jump")
    return tuple(Problem(finding, tuple(shown_at[finding])) for finding in ranked)
