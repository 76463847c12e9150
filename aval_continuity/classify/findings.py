"""Ask every detector about every seam."""

from collections.abc import Sequence

from aval_continuity.classify import aval_rule, jump, stall
from aval_continuity.measure.measurements import Measurements
from aval_continuity.project import Project, Seam
from aval_continuity.results import Finding


def find_all(project: Project, seams: Sequence[Seam], measured: Measurements) -> dict[str, list[Finding]]:
    """Each seam's findings by its id, named causes first."""
    figures = {seam.id: aval_rule.kindest(measured, seam) for seam in seams}
    found: dict[str, list[Finding]] = {seam.id: [] for seam in seams}
    turns = {
        ring.id: {s.edge.id: figures[s.id] for s in seams if s.edge and s.edge.ring == ring.id and s.is_cut}
        for ring in project.rings
    }
    for seam in seams:
        if seam.kind != "cut" and figures[seam.id].repeated_endpoint_pause:
            found[seam.id].append(stall.finding(seam))
        others = []
        if seam.edge and seam.edge.ring:
            others = [turn for edge, turn in turns[seam.edge.ring].items() if edge != seam.edge.id]
        if finding := jump.find(seam, figures[seam.id], others):
            found[seam.id].append(finding)
    return found
