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
    reports: dict[bytes, Report] = {}

    def checked(project: Project) -> Report:
        if project.content not in reports:
            reports[project.content] = check(project)
        return reports[project.content]

    with following(jobs, progress) as check:
        yield checked


@contextmanager
def following(jobs: int | None, progress: "Progress | None", budget: int | None = None) -> Iterator[Checker]:
    """Gives what `check` would, and decodes only the footage that has changed.

    `budget` is the bytes of decoded video to keep, if not as many as suit the moving of portals.
    """
    from aval_continuity.operations.workspace import Workspace

    def checked(project: Project) -> Report:
        found = examine(project, jobs=jobs, progress=progress, workspace=workspace).report
        return apply_approvals(project, found, load_approvals(project))

    with closing(Workspace() if budget is None else Workspace(budget)) as workspace:
        yield checked
