"""Check a project, from end to end."""

from typing import TYPE_CHECKING

from aval_continuity.errors import UsageError
from aval_continuity.project import ProjectLike, as_project, list_seams
from aval_continuity.results import Report

if TYPE_CHECKING:
    from aval_continuity.measure.run import Progress


def check(path: ProjectLike = ".", *, jobs: int | None = None, progress: "Progress | None" = None) -> Report:
    """Measure and judge every seam of a project file, or of `motion.json` in a folder.

    `jobs` is the number of threads, by default one a core; the result does not depend on it.
    `progress` is called with the frames done and the frames in all.
    Raises `ProjectError` or `MediaError`.
    """
    project = as_project(path)
    if jobs is not None and jobs < 1:
        raise UsageError(f"jobs must be at least 1, not {jobs}")
    # Imported late: reading a project must not cost the start-up of PyAV, OpenCV and numba.
    from aval_continuity.classify.status import classify
    from aval_continuity.measure.plan import plan_for
    from aval_continuity.measure.run import measure

    seams = list_seams(project)
    with measure(project, plan_for(seams), jobs=jobs, progress=progress) as measured:
        return classify(project, seams, measured)
