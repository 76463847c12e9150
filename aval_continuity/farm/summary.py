"""A whole batch, in a line and in its index."""

from pathlib import Path

from msgspec import structs

from aval_continuity.farm.records import Batch, Row, worst_first
from aval_continuity.report.changes import NEWLY_UNCHECKABLE, change_phrases, since_baseline
from aval_continuity.report.index_page import Entry, render_index
from aval_continuity.report.names import tally_line
from aval_continuity.report.stored_page import poster_of
from aval_continuity.report.work import work_line
from aval_continuity.words import count, printable, some


def batch_headline(batch: Batch) -> str:
    if batch.removed is not None:
        return _changes(batch)
    if batch.errors and batch.errors == len(batch.projects):
        return f"{count(batch.errors, 'project')} could not be checked"
    return _problems(batch) + f"; {batch.errors} could not be checked" * bool(batch.errors)


def removed_line(batch: Batch) -> str:
    """Nothing, unless the baseline has projects that this batch lacks."""
    names = [printable(path) for path in batch.removed or ()]
    return f"Only in the baseline: {some(names)}" * bool(names)


def index_of(batch: Batch, folder: Path) -> str:
    entries = [_entry(row, folder, batch.removed is not None) for row in worst_first(batch)]
    lines = [tally_line(batch.summary), removed_line(batch)]
    return render_index(batch_headline(batch), [line for line in lines if line], entries)


def _entry(row: Row, folder: Path, has_baseline: bool) -> Entry:
    changes = change_phrases(*structs.astuple(row.changes)) if row.changes else {}
    changes |= {kind: f"{kind}: {work_line(work)}" for kind, work in row.changed_work.items()}
    if has_baseline and row.is_newly_uncheckable:
        changes = {"new": NEWLY_UNCHECKABLE}
    poster = poster_of(folder / row.page) if row.page else None
    folded = not (row.has_changed or row.error)
    return Entry(row.path, row.summary, row.error, row.page or row.report, poster, row.work, changes, folded)


def _problems(batch: Batch) -> str:
    statuses = [row.summary.status for row in batch.projects if row.summary]
    flagged, projects = statuses.count("review"), count(len(batch.projects), "project")
    line = (
        f"Problems in {flagged} of {projects}"
        if flagged
        else f"No problems in {count(len(statuses), 'project')}"
    )
    if unseen := statuses.count("cut-review"):
        line += f"; {unseen} {'has' if unseen == 1 else 'have'} only cuts to approve"
    return line


def _changes(batch: Batch) -> str:
    changed = [structs.astuple(row.changes) for row in batch.projects if row.changes and row.has_changed]
    new, worse, cuts, fixed = (sum(column) for column in zip((0, 0, 0, 0), *changed, strict=True))
    if batch.errors and all(row.failed_before and row.error for row in batch.projects):
        return f"{count(batch.errors, 'project')} still could not be checked"
    broken = sum(row.is_newly_uncheckable for row in batch.projects)
    share = f"{len(changed) + broken} of " * bool(changed or broken)
    line = since_baseline(new, worse, cuts, fixed, broken)
    line += f", in {share}{count(len(batch.projects), 'project')}"
    return line + f"; {batch.errors - broken} still could not be checked" * (batch.errors > broken)
