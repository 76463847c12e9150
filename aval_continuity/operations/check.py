"""Check a project, from end to end."""

from contextlib import closing
from typing import TYPE_CHECKING

from aval_continuity.errors import UsageError
from aval_continuity.project import Project, ProjectLike, as_project, list_seams
from aval_continuity.results import Report
from aval_continuity.results.approvals.standing import apply_approvals
from aval_continuity.results.approvals.storage import load_approvals
from aval_continuity.results.examination import Examination

if TYPE_CHECKING:
    from aval_continuity.measure.run import Progress


def check(path: ProjectLike = ".", *, jobs: int | None = None, progress: "Progress | None" = None) -> Report:
    """Measure and judge every seam of a project file, or of `motion.json` in a folder, and apply approvals.

    `jobs` is the number of threads, by default one a core; the result does not depend on it.
    `progress` is called with the frames done and the frames in all.
    Raises `ProjectError`, `MediaError` or `ApprovalsError`.
    """
    project = as_project(path)
    approvals = load_approvals(project)
    return apply_approvals(project, examine(project, jobs=jobs, progress=progress).report, approvals)


def examine(
    project: Project, *, pictures: bool = False, jobs: int | None = None, progress: "Progress | None" = None
) -> Examination:
    """What the pixels say, before approvals. With `pictures`, the same decode also fills the thumbnails."""
    if jobs is not None and jobs < 1:
        raise UsageError(f"jobs must be at least 1, not {jobs}")
    # Imported late: reading a project must not cost the start-up of PyAV, OpenCV and numba.
    from aval_continuity.measure.plan import plan_for
    from aval_continuity.measure.run import measure, usable_cores
    from aval_continuity.measure.thumbnails import ThumbnailCollector
    from aval_continuity.operations.seam_thumbnails import arrange_thumbnails
    from aval_continuity.verdict.status import classify

    seams, jobs = list_seams(project), jobs or usable_cores()
    with closing(ThumbnailCollector(project.width, project.height)) as collector:
        observer = collector if pictures else None
        with measure(project, plan_for(seams), jobs=jobs, progress=progress, observer=observer) as measured:
            report = classify(project, seams, measured, jobs)
            thumbnails = (
                arrange_thumbnails(project, seams, measured, collector.compress(jobs)) if pictures else None
            )
    return Examination(report, thumbnails)
