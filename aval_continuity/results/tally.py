"""Derive the rest of a report from its seams."""

from collections.abc import Sequence

from aval_continuity.project import Project, Ring
from aval_continuity.results import (
    Report,
    RingResult,
    SeamResult,
    SourceInfo,
    StepResult,
    Summary,
    worst,
)
from aval_continuity.results.problems import problems_of


def build_report(
    project: Project, seams: Sequence[SeamResult], notes: Sequence[str], sources: Sequence[SourceInfo]
) -> Report:
    return Report(
        report_version="1.0",
        summary=Summary.of(seam.status for seam in seams),
        problems=problems_of(project, seams),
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
