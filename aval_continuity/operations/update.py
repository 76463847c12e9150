"""Take new renders into a project."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from aval_continuity.errors import MediaError, OutputError, UsageError
from aval_continuity.files import identity, scratch_name
from aval_continuity.machine import threads_for
from aval_continuity.operations.check import check
from aval_continuity.operations.rechecking import rechecking
from aval_continuity.project import Project, ProjectLike, as_project
from aval_continuity.project.schema import FRAME_PREFIX, PngSource, files_of
from aval_continuity.results.updates import SourceUpdate, Update, ValueUpdate
from aval_continuity.results.waits import event_waits
from aval_continuity.swapping import keeping_place, swapped

if TYPE_CHECKING:
    from aval_continuity.measure.run import Progress
    from aval_continuity.operations.update_art import Render

PathLike = str | os.PathLike[str]


def update(
    path: ProjectLike = ".",
    art: PathLike | Sequence[PathLike] = (),
    *,
    cuts: str | Sequence[int] | None = None,
    columns: str | Sequence[str] = (),
    jobs: int | None = None,
    progress: "Progress | None" = None,
) -> Update:
    """Replace each source whose art has changed, follow its length in ranges and portals, and check.

    Without `art`, it is read from where it was last time. All is changed or nothing, and no file is deleted.
    `cuts` are those of a new take, and `columns` those of a new sheet, as for `init`.
    Raises what `check` does, `OutputError`, or `UsageError` if it cannot tell which art is which.
    """
    # Imported late: reading a project must not cost the start-up of PyAV, OpenCV and numba.
    from aval_continuity.art.embedder import Embedder
    from aval_continuity.art.options import parse_columns
    from aval_continuity.art.project_sheet import CONTACT_SHEET, write_contact_sheet
    from aval_continuity.art.takes import parse_cuts
    from aval_continuity.operations.update_art import new_art
    from aval_continuity.operations.update_notes import update_notes
    from aval_continuity.operations.update_project import followed_project, record_after, with_media

    project, notes = as_project(path), list[str]()
    folder, starts = project.path.parent, () if cuts is None else parse_cuts(cuts)
    given = [Path(each) for each in ([art] if isinstance(art, str | os.PathLike) else art)]
    with ExitStack() as cleanup:
        cleanup.callback(shutil.rmtree, scratch := folder / scratch_name(), ignore_errors=True)
        try:
            scratch.mkdir()
        except OSError as error:
            raise OutputError(
                f"{folder}: cannot write there: {error.strerror}. Nothing was changed."
            ) from error
        found = new_art(project, given, parse_columns(columns), scratch, notes)
        if starts and sum(len(new.units) > 1 for new in found.changed.values()) != 1:
            raise UsageError("--cuts is for one new take, and the art that has changed is not that")
        after, kept, moves, aside = project, None, {}, {}
        if found.changed:
            with rechecking(jobs, progress) as checked, _naming_the_art(scratch, found.changed.values()):
                embedder = Embedder(threads_for(jobs), progress)
                staged = followed_project(project, found, starts, scratch.name, embedder, checked)
            after, kept = with_media(staged, found), keeping_place(folder)
            places = [after.media_path(after.sources[name]) for name in found.changed]
            _refuse_shared(after, dict(zip(found.changed, places, strict=True)))
            aside = {place: kept / place.relative_to(folder) for place in places}
            moves = {scratch / place.relative_to(folder): place for place in places}
            for name, new in found.changed.items():
                place = after.media_path(new.source)
                moves |= {aside[place] / own.name: own for own in _bystanders(project, name, new, place)}
            notes += update_notes(project, after, found)
            if (sheet := folder / CONTACT_SHEET).is_file():
                origins = {name: _place(after, name) for name in after.sources}
                origins |= {name: new.loop.origin for name, new in found.renders.items()}
                has_facings = found.record.options.facings != ()
                write_contact_sheet(scratch, staged, origins, embedder.jobs, has_facings=has_facings)
                aside[sheet], moves[scratch / CONTACT_SHEET] = kept / CONTACT_SHEET, sheet
            (scratch / "project").write_bytes(after.content)
            shutil.copymode(project.path, scratch / "project")
            # Under another suffix, so that no batch takes it for a project.
            aside[target := Path(os.path.realpath(project.path))] = kept / f"{project.path.name}.txt"
            moves[scratch / "project"] = target
        record = record_after(found, after).encoded()
        if not project.art_path.is_file() or record != project.art_path.read_bytes():
            (scratch / "record").write_bytes(record)
            aside[project.art_path] = (kept or scratch) / project.art_path.name
            moves[scratch / "record"] = project.art_path
        if found.changed and project.path.read_bytes() != project.content:
            raise UsageError(f"{project.path} has changed meanwhile. Run update again.")
        with swapped(moves, aside):
            report = check(after, jobs=jobs, progress=progress)
    return Update(
        project.path,
        tuple(
            SourceUpdate(name, new.loop.origin, (new.old_frames, new.frames))
            for name, new in found.changed.items()
        ),
        tuple(name for name in found.renders if name not in found.changed),
        tuple(value for value in _values(project, after) if value.before != value.after),
        kept,
        tuple(dict.fromkeys(notes)),
        event_waits(after),
        report,
    )


@contextmanager
def _naming_the_art(scratch: Path, renders: Iterable["Render"]) -> Iterator[None]:
    """A video that is refused is only a copy, which will be gone when the message is read."""
    videos = ((new.source, new.loop.origin) for new in renders)
    origins = {scratch / own.path: origin for own, origin in videos if not isinstance(own, PngSource)}
    try:
        yield
    except MediaError as error:
        raise MediaError(Path(origins.get(error.file, error.file)), error.reason) from error


def _place(project: Project, source: str) -> str:
    return project.media_path(project.sources[source]).relative_to(project.path.parent).as_posix()


def _bystanders(project: Project, source: str, new: "Render", place: Path) -> list[Path]:
    """What a folder of frames holds besides frames, such as a scene file or other renders. That stays."""
    if place.is_symlink() or not place.is_dir():
        return []
    old = files_of(project.sources[source], project.path.parent) if source in project.sources else []
    frames = set(map(identity, (*old, *new.loop.pngs)))
    others = (
        entry for entry in place.iterdir() if not re.fullmatch(rf"{FRAME_PREFIX}\d+\.png", entry.name.lower())
    )
    return [entry for entry in others if identity(entry) not in frames]


def _refuse_shared(project: Project, places: Mapping[str, Path]) -> None:
    """What is in the way is moved aside, so no other source may need it. Some disks ignore letter case."""
    for other in project.sources.values():
        theirs = Path(str(project.media_path(other)).casefold())
        for name, place in places.items():
            if other.id != name and theirs.is_relative_to(str(place).casefold()):
                raise UsageError(
                    f"the new {name} would go to {place}, which source {other.id} uses. Move that."
                )


def _values(before: Project, after: Project) -> Iterator[ValueUpdate]:
    for old, new in zip(before.units.values(), after.units.values(), strict=True):
        yield ValueUpdate(old.id, "range", (old.start, old.end), (new.start, new.end))
        for port, portals in old.ports.items():
            yield ValueUpdate(
                old.id + f", port {port}" * (len(old.ports) > 1), "portalFrames", portals, new.ports[port]
            )
    for was, now in zip(before.edges, after.edges, strict=True):
        if not was.derived:
            yield ValueUpdate(was.id, "maxWaitFrames", was.start.max_wait_frames, now.start.max_wait_frames)
