"""Check a project, from end to end."""

from contextlib import closing
from typing import TYPE_CHECKING

from aval_continuity.errors import UsageError
from aval_continuity.project import Project, ProjectLike, as_project, list_seams
from aval_continuity.results import Report
from aval_continuity.results.approvals.standing import apply_approvals
from aval_continuity.results.approvals.storage import load_approvals
from aval_continuity.results.examination import Examination
from aval_continuity.results.tally import build_report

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
    from aval_continuity.measure.run import measuring, usable_cores
    from aval_continuity.measure.thumbnails import ThumbnailCollector
    from aval_continuity.operations.seam_thumbnails import arrange_thumbnails, frames_to_show
    from aval_continuity.verdict.findings import find_all
    from aval_continuity.verdict.status import notes_on_cuts, result_of

    seams, units, jobs = list_seams(project), project.units.values(), jobs or usable_cores()
    with (
        closing(ThumbnailCollector(project.width, project.height)) as collector,
        measuring(project, jobs, collector if pictures else None) as measurer,
    ):
        measured = measurer.run(plan_for(seams, units, frames_to_show(units) if pictures else ()), progress)
        book = find_all(project, seams, measured)
        # Only now is it known where else a fingerprint is needed.
        inside = [seam for seam in book.seams.values() if seam.kind == "inside"]
        if inside:
            measurer.run(plan_for(inside))
        seams += sorted(inside, key=lambda seam: (seam.entry.unit.declared_at, seam.entry.index))
        results = [result_of(seam, book.findings[seam.id], measured) for seam in seams]
        notes = [*project.notes, *measured.notes, *notes_on_cuts(results)]
        report = build_report(project, results, notes, measured.sources)
        shown = arrange_thumbnails(project, seams, measured, collector.compress(jobs)) if pictures else None
    return Examination(report, shown)
