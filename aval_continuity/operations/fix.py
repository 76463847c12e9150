"""Write a copy of a project, with each fault mended that can be without harm."""

import os
from collections.abc import Collection, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from aval_continuity.errors import UsageError
from aval_continuity.machine import threads_for
from aval_continuity.operations.check import check
from aval_continuity.operations.rechecking import following
from aval_continuity.outputs import new_folder
from aval_continuity.project import Project, ProjectLike, as_project
from aval_continuity.project.aval_notes import is_aval_note
from aval_continuity.project.document import DEFAULT_NAME
from aval_continuity.project.expansion import refusal_notes
from aval_continuity.results.fixes import Fixes, Offer, Refusal
from aval_continuity.words import did_you_mean

if TYPE_CHECKING:
    from aval_continuity.measure.run import Progress
    from aval_continuity.operations.fix_bench import Bench


def fix(
    path: ProjectLike,
    output: str | os.PathLike[str],
    *,
    blend: int | None = None,
    accept: Collection[str] = (),
    jobs: int | None = None,
    progress: "Progress | None" = None,
) -> Fixes:
    """Write a whole new project into `output`, a new or empty folder. The input is never changed.

    What may have been meant is only offered, unless its problem's id, or "all", is in `accept`.
    With `blend`, a seam that nothing else closes gets a morph or a fade of so many frames.
    Raises what `check` does, and `UsageError` or `OutputError`.
    """
    with new_folder(Path(output)) as folder:
        return mend_into(as_project(path), folder, Path(output), blend, accept, jobs, progress)


def mend_into(
    original: Project,
    folder: Path,
    home: Path,
    blend: int | None,
    accept: Collection[str],
    jobs: int | None,
    progress: "Progress | None",
) -> Fixes:
    """As `fix`, into an empty `folder` whose contents will be moved to `home`."""
    from aval_continuity.art.record import carry_record
    from aval_continuity.measure.run import DECODED_BUDGET
    from aval_continuity.mending.compilable import made_compilable
    from aval_continuity.mending.draft import Draft
    from aval_continuity.mending.mends import Situation
    from aval_continuity.mending.originals import Originals
    from aval_continuity.mending.painter import Painter
    from aval_continuity.mending.summary import changed_seams, changed_units
    from aval_continuity.mending.ways import Ways
    from aval_continuity.mending.writer import Writer, remove_unused
    from aval_continuity.operations.fix_bench import ALL, Bench
    from aval_continuity.operations.fix_previews import plays_well

    if blend is not None and blend < 1:
        raise UsageError(f"a blend needs at least 1 frame, not {blend}")
    threads = threads_for(jobs)
    accept = [accept] if isinstance(accept, str) else accept
    with (
        following(jobs, progress, DECODED_BUDGET) as checked,
        closing(Originals(original, threads)) as originals,
        closing(Painter.reduced(originals)) as painter,
    ):
        writer = Writer(originals, folder, threads, progress)
        first = Situation(
            Draft.of(original), original, check(original, jobs=jobs, progress=progress), painter
        )
        ways = partial(Ways, blend=blend, jobs=threads, plays_well=partial(plays_well, painter, threads))
        bench = Bench(first, writer, checked, ways, accept)
        bench.run()
        known = set(bench.ids.values())
        if unknown := [name for name in accept if name not in (ALL, *known)]:
            raise UsageError(f"there is no problem {unknown[0]!r} to accept{did_you_mean(unknown[0], known)}")
        changes, stills = tuple(c for mend in bench.mends for c in mend.changes), _hold_stills(bench)
        project, report = writer.write(bench.now.draft), bench.now.report
        # A file may have been written again since its check; and the original's names and links are gone.
        if bench.rounds or original.path.name != DEFAULT_NAME or any(map(is_aval_note, report.notes)):
            report = checked(project)
        project, prepared = made_compilable(project, report.notes)
        if prepared:
            report = checked(project)
        project.path.write_bytes(project.content)
        remove_unused(project)
        carry_record(original, project, home, (cut.unit for cut in bench.now.draft.cuts.values()))
    units, seams = tuple(changed_units(bench.now, project)), tuple(changed_seams(first, bench.now))
    return Fixes(changes, tuple(_refusals(bench)), report, (*stills, *prepared), _offers(bench), units, seams)


def _hold_stills(bench: "Bench") -> list[str]:
    """AVAL refuses most units of one frame. Returns what was done to those that it does."""
    from aval_continuity.mending.recutting import holding

    now, project_of = bench.now.draft, bench.writer.project_of
    stills = [holding(cut) for cut in now.cuts.values() if len(cut) == 1]
    refused = set(refusal_notes(project_of(now))) if stills else set()
    stills = [mend for mend in stills if refused.difference(refusal_notes(project_of(mend.apply(now))))]
    stills = list(bench.keep_any(stills))
    return [f"Held the one frame of {unit} for two." for mend in stills for unit in mend.frames]


def _refusals(bench: "Bench") -> Iterator[Refusal]:
    left = {(finding.code, finding.unit) for finding in bench.now.findings}
    reasons = {(f.code, f.unit): reason for f, reason in reversed(bench.refusals.items())}
    return (Refusal(*key, reason) for key, reason in reversed(reasons.items()) if key in left)


def _offers(bench: "Bench") -> tuple[Offer, ...]:
    return tuple(dict.fromkeys(bench.offers[f] for f in bench.now.findings if f in bench.offers))
