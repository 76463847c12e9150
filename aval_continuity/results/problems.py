"""Group findings into problems: one for each mistake, however often it was made and wherever it shows."""

from collections import defaultdict
from collections.abc import Sequence

from aval_continuity import remedies
from aval_continuity.project import Project
from aval_continuity.results.model import Finding, Problem, SeamResult


def problems_of(project: Project, seams: Sequence[SeamResult]) -> tuple[Problem, ...]:
    """Worst first: by the harm of the cause, and then by how many seams show it."""
    rings = {project.states[state].body.id: ring.id for state, ring in project.ring_of.items()}
    own = {
        finding: seam.from_.unit
        for seam in seams
        if seam.kind in ("loop", "inside")
        for finding in seam.findings
    }
    found: dict[str, dict[tuple[Finding, str], None]] = defaultdict(dict)
    for seam in seams:
        for finding in seam.causes if seam.status == "review" else ():
            found[_identify(finding, seam, own.get(finding), rings)][finding, seam.id] = None
    problems = []
    for name, cases in found.items():
        findings, shown_at = (tuple(dict.fromkeys(column)) for column in zip(*cases, strict=True))
        problems.append(Problem(findings[0], shown_at, name, findings))
    return tuple(sorted(problems, key=lambda problem: (-problem.finding.harm, -len(problem.seams))))


def _identify(finding: Finding, seam: SeamResult, within: str | None, rings: dict[str, str]) -> str:
    """An id with no size or frame in it. `within` is the fault's unit, unless it lies between two."""
    match finding.remedy:
        case remedies.MovePortal(unit=unit):  # which code a wrong portal gets depends on its frame
            return f"portals:{seam.ring or unit}"
        case remedies.Reencode() if finding.encodings:  # one setting is at fault, whatever the unit
            return f"{finding.code}:encoding"
        case remedies.Reorder(ring=ring):
            return f"{finding.code}:{ring}"
    if within and finding.code != "mismatch":  # with no cause, there is no telling that two are one mistake
        return f"{finding.code}:within" + (f":{rings[within]}" if within in rings else "")
    return f"{finding.code}:{finding.unit or seam.edge or seam.from_.unit}"
