"""Check one version of a project after another, without decoding its footage again."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from aval_continuity.operations.check import examine
from aval_continuity.project import Project
from aval_continuity.results import Report
from aval_continuity.results.approvals.standing import apply_approvals
from aval_continuity.results.approvals.storage import load_approvals

if TYPE_CHECKING:
    from aval_continuity.measure.run import Progress

Checker = Callable[[Project], Report]


@contextmanager
def rechecking(jobs: int | None, progress: "Progress | None") -> Iterator[Checker]:
    """Gives what `check` would. The footage must not change while the block lasts."""
    from aval_continuity.operations.workspace import Workspace

    reports: dict[bytes, Report] = {}

    def checked(project: Project) -> Report:
        if project.content not in reports:
            found = examine(project, jobs=jobs, progress=progress, workspace=workspace).report
            reports[project.content] = apply_approvals(project, found, load_approvals(project))
        return reports[project.content]

    with closing(Workspace()) as workspace:
        yield checked
