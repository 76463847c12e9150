"""What has been found so far."""

from collections import defaultdict
from collections.abc import Iterable

from aval_continuity.project import Seam, Unit
from aval_continuity.remedies import MovePortal
from aval_continuity.results import Finding

Found = tuple[Seam, Finding]


class FindingLog:
    """`findings` is by seam id, and `seams` has the seams that those are at. `notes` are at none."""

    def __init__(self) -> None:
        self.findings: dict[str, list[Finding]] = defaultdict(list)
        self.seams: dict[str, Seam] = {}
        self.notes: list[str] = []

    def add(self, found: Iterable[Found]) -> None:
        for seam, finding in found:
            self.seams[seam.id] = seam
            if finding not in self.findings[seam.id]:
                self.findings[seam.id].append(finding)

    def replace(self, seam: Seam, findings: Iterable[Finding]) -> None:
        self.seams[seam.id], self.findings[seam.id] = seam, list(findings)

    def withdraw(self, seams: Iterable[Seam]) -> None:
        for seam in seams:
            del self.seams[seam.id], self.findings[seam.id]

    @property
    def entries(self) -> list[Found]:
        return [(seam, finding) for name, seam in self.seams.items() for finding in self.findings[name]]

    def about(self, *units: Unit) -> list[Finding]:
        """The findings on their frames."""
        names = {unit.id for unit in units}
        return [
            *{f: None for _, f in self.entries if f.unit in names and not isinstance(f.remedy, MovePortal)}
        ]
