"""Check a project, from end to end."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from aval_continuity.machine import threads_for
from aval_continuity.project import Project, ProjectLike, load_playable
from aval_continuity.project.aval_notes import opacity_notes
from aval_continuity.project.expansion import refusal_notes
from aval_continuity.project.links import facings_of_actions
from aval_continuity.project.seams import inside_seam_named
from aval_continuity.results import Report
from aval_continuity.results.approvals.standing import apply_approvals
from aval_continuity.results.approvals.storage import Approval, load_approvals
from aval_continuity.results.baseline.comparison import compared
from aval_continuity.results.baseline.storage import load_earlier
from aval_continuity.results.examination import Examination
from aval_continuity.results.tally import build_report

if TYPE_CHECKING:
    from aval_continuity.measure.run import Progress
    from aval_continuity.operations.workspace import Workspace


def check(
    path: ProjectLike = ".",
    *,
    compiled: str | os.PathLike[str] | None = None,
    baseline: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    progress: "Progress | None" = None,
) -> Report:
    """Measure and judge every seam of a project file, or of `motion.json` in a folder, and apply approvals.

    `path` may also be a bundle or an `.avl` file. `compiled` is one of those, to hold against a project.
    `baseline` is an earlier JSON report or batch folder; the result then has `changes`.
    `jobs` is the number of threads, by default one a core; the result does not depend on it.
    `progress` is called with the frames done and the frames in all.
    Raises `ProjectError`, `MediaError`, `StaleBundleError`, `ApprovalsError` or `BaselineError`.
    """
    project = load_playable(path, compiled)
    approvals = load_approvals(project)
    earlier = None if baseline is None else load_earlier(Path(baseline), project.path)
    report = apply_approvals(project, examine(project, jobs=jobs, progress=progress).report, approvals)
    return compared(report, earlier.report) if earlier else report


def looks_inside(project: Project, ids: Iterable[str], jobs: int | None) -> dict[str, Approval]:
    """The pixels of steps within the units of a source, whether or not they have a finding."""
    from aval_continuity.measure.plan import plan_for
    from aval_continuity.measure.run import measuring
    from aval_continuity.operations.signing import signatures_of

    seams = [seam for name in ids if (seam := inside_seam_named(project, name))]
    with measuring(project, threads_for(jobs)) as measurer:
        measured = measurer.run(plan_for(seams, {seam.entry.unit for seam in seams}))
        signatures = signatures_of(seams, measured)
        return {
            s.id: Approval(measured.fingerprint(s), (), signature=signatures[s.id].as_text()) for s in seams
        }


def examine(
    project: Project,
    *,
    pictures: bool = False,
    jobs: int | None = None,
    progress: "Progress | None" = None,
    workspace: "Workspace | None" = None,
) -> Examination:
    """What the pixels say, before approvals. With `pictures`, the same decode also fills the thumbnails.

    Given the `workspace` of an earlier call, it does again only what has changed. A bundle is replaced whole.
    """
    # Imported late: reading a project must not cost the start-up of PyAV and OpenCV.
    from aval_continuity.operations.judging import Judging
    from aval_continuity.operations.seam_thumbnails import arrange_versions, collect_mended, frames_to_show
    from aval_continuity.operations.signing import signed
    from aval_continuity.operations.workspace import afresh
    from aval_continuity.verdict.status import notes_on_cuts, notes_on_lengths

    jobs = threads_for(jobs)
    if project.bundle:
        from aval_continuity.operations.check_compiled import examine_compiled

        return examine_compiled(project, pictures, jobs, progress)
    shown = list(frames_to_show(project)) if pictures else []
    with (workspace.resumed if workspace else afresh)(project, jobs, pictures) as (measurer, collector):
        source, thumbnails = Judging(measurer), None
        source.judge(shown, progress)
        if pictures:
            collect_mended(source)
            thumbnails = arrange_versions([source], collector, jobs, measurer.seen)
        notes = [*project.notes, *source.notes, *notes_on_cuts(source.results)]
        notes += notes_on_lengths(facings_of_actions(project, source.seams), source.results)
        notes += [*opacity_notes(project, source.measured.transparent), *refusal_notes(project)]
        results = signed(source.results, source.seams, source.measured)
        return Examination(build_report(project, results, notes, source.measured.sources), thumbnails)
