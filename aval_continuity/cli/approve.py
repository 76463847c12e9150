"""`approve`."""

from collections.abc import Sequence
from pathlib import Path

import click

from aval_continuity.cli import shared
from aval_continuity.errors import UsageError
from aval_continuity.operations import check as checking
from aval_continuity.project import Project, list_seams, load_playable
from aval_continuity.project.seams import inside_seam_named
from aval_continuity.results import SeamResult, is_failing
from aval_continuity.results.approvals import standing, storage
from aval_continuity.results.approvals.selection import Choice, choose
from aval_continuity.results.resemblance import change_between
from aval_continuity.words import count, printable


@click.command(short_help="Accept seams for as long as they look the same.")
@shared.project_argument
@click.argument("names", metavar="[SEAM|STEP|RING]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every review and cut-review seam.")
@click.option("--note", metavar="TEXT", help="Stored with each approval.")
@click.option("--revoke", is_flag=True, help="Withdraw the approvals instead.")
@click.option("--prune", is_flag=True, help="Drop approvals of seams that are gone.")
@shared.compiled_option
@shared.jobs_option
def approve(
    project_path: Path,
    names: tuple[str, ...],
    everything: bool,
    note: str | None,
    revoke: bool,
    prune: bool,
    compiled: Path | None,
    jobs: int | None,
) -> int:
    """Record that you have looked at seams, and accept them while they look the same."""
    if not (names or everything or (prune and not revoke)):
        raise UsageError("name a seam, a step or a ring, or give --all")
    project = load_playable(project_path, compiled)
    seams: Sequence[SeamResult] = ()
    seen: list[SeamResult] = []
    refused: list[str] = []
    if not revoke and (names or everything):
        choices = choose(project, names)
        seams = _checked(project, jobs)
        seen, refused = _look(project, seams, choices, everything)
    present = _seam_ids(project, jobs) if prune else set()
    lines = []
    with storage.editing(project) as approvals:
        standing.add_signatures(approvals, seams)
        if revoke:
            chosen = (
                set(approvals)
                if everything
                else {choice.seam for choice in choose(project, names, approvals)}
            )
            lines += _drop(approvals, chosen, "Revoked")
        elif names or everything:
            for seam in seen:
                approvals[seam.id] = standing.approval_of(seam, note, approvals.get(seam.id))
            lines += [f"Approved {count(len(seen), 'seam')}", *(f"  {seam.id}" for seam in seen)]
        if prune:
            lines += _drop(approvals, approvals.keys() - present, "Pruned")
    shared.emit("\n".join(lines) + "\n")
    for seam_id in refused:
        shared.tell(
            f"error: {seam_id} is not approved: it has changed since the page was made. Look at it again."
        )
    return shared.COULD_NOT_CHECK if refused else 0


def _seam_ids(project: Project, jobs: int | None) -> set[str]:
    """A fault inside a unit is a seam only while it is there, and it takes a check to know that.

    Without its bundle, one that only an encoding shows is not found. So those of unchanged frames stay.
    """
    inside = {
        name: a for name, a in storage.load_approvals(project).items() if inside_seam_named(project, name)
    }
    if not inside:
        return {seam.id for seam in list_seams(project)}
    now = {} if project.encoding else checking.looks_inside(project, inside, jobs)
    unchanged = {name for name, look in now.items() if not change_between(inside[name], look)}
    return unchanged | {seam.id for seam in checking.check(project, jobs=jobs).seams}


def _checked(project: Project, jobs: int | None) -> Sequence[SeamResult]:
    with shared.progress_bar("Decoding frames") as progress:
        return checking.check(project, jobs=jobs, progress=progress).seams


def _look(
    project: Project, checked: Sequence[SeamResult], choices: Sequence[Choice], everything: bool
) -> tuple[list[SeamResult], list[str]]:
    """The seams to approve, and the ids of those that are no longer as a page showed them."""
    seams = {seam.id: seam for seam in checked}
    tokens = {name: standing.token(seam) for name, seam in seams.items()}
    refused = [name for name, token in choices if token not in (None, tokens.get(name))]
    named = {choice.seam for choice in choices}
    if absent := sorted(named - seams.keys() - set(refused)):
        raise UsageError(
            f"{project.path} has no finding at {absent[0]}, so there is nothing to approve there"
        )
    # A page's command lists the ticks of an earlier one too, and those keep the note that they were given.
    named -= {name for name, token in choices if token and name in seams and seams[name].status == "approved"}
    wanted = [
        s for s in seams.values() if s.id in named or (everything and is_failing(s.status, "cut-review"))
    ]
    return [seam for seam in wanted if seam.status != "pass" and seam.id not in refused], refused


def _drop(approvals: storage.Approvals, seams: set[str], verb: str) -> list[str]:
    dropped = sorted(seams & approvals.keys())
    for seam in dropped:
        del approvals[seam]
    return [f"{verb} {count(len(dropped), 'approval')}", *(f"  {printable(seam)}" for seam in dropped)]
