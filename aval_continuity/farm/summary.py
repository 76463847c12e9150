"""A whole batch, in a line and in its index."""

from pathlib import Path

from msgspec import structs

from aval_continuity.farm.records import Batch, Row, worst_first
from aval_continuity.report.changes import change_phrases, since_baseline
from aval_continuity.report.index_page import Entry, render_index
from aval_continuity.report.names import tally_line
from aval_continuity.report.stored_page import poster_of
from aval_continuity.words import count, printable, some


def batch_headline(batch: Batch) -> str:
    line = _problems(batch) if batch.removed is None else _changes(batch)
    return line + f"; {batch.errors} could not be checked" * bool(batch.errors)


def removed_line(batch: Batch) -> str:
    """Nothing, unless the baseline has projects that this batch lacks."""
    names = [printable(path) for path in batch.removed or ()]
    return f"Only in the baseline: {some(names)}" * bool(names)


def index_of(batch: Batch, folder: Path) -> str:
    entries = [_entry(row, folder) for row in worst_first(batch)]
    lines = [tally_line(batch.summary), removed_line(batch)]
    return render_index(batch_headline(batch), [line for line in lines if line], entries)


def _entry(row: Row, folder: Path) -> Entry:
    changes = change_phrases(*structs.astuple(row.changes)) if row.changes else {}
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
    totals = [sum(column) for column in zip((0, 0, 0, 0), *changed, strict=True)]
    share = f"{len(changed)} of " * bool(changed)
    return f"{since_baseline(*totals)}, in {share}{count(len(batch.projects), 'project')}"
