"""Make a project's copy one that AVAL compiles, with every frame of every unit as it was."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

import msgspec

from aval_continuity.errors import MediaError
from aval_continuity.media import Pending, source_reader
from aval_continuity.media.convert import Original
from aval_continuity.media.movie import Movie
from aval_continuity.mending.sequences import FOLDER, free_name, save_sequence
from aval_continuity.project import Project, parse_project
from aval_continuity.project.aval_notes import source_note
from aval_continuity.project.aval_rules import source_objections
from aval_continuity.project.expansion import respelt
from aval_continuity.project.schema import PngSource, Source, VideoSource, files_of
from aval_continuity.project.starter import project_text


def made_compilable(project: Project, notes: Sequence[str]) -> tuple[Project, list[str]]:
    """`notes` are those of its check. Also returns a sentence for each thing that was done.

    What takes a decision of the author's, such as a binding that fires no edge, is left.
    """
    data, done = json.loads(project.content), []
    used = {unit.source for unit in project.units.values()}
    entries = []
    for entry, source in zip(data["sources"], project.sources.values(), strict=True):
        is_refused = any(note.startswith(source_note(source.id, [])) for note in notes)
        if source.id not in used:
            done.append(f"Left out source {source.id}, which no unit uses.")
        elif is_refused or any(source_objections(msgspec.to_builtins(source))):
            new = _rewritten(project, source)
            entries.append(msgspec.to_builtins(new) | {"id": source.id})
            place = new.directory if isinstance(new, PngSource) else new.path
            done.append(f"Wrote source {source.id} again, with the same pictures, as {place}.")
        else:
            entries.append(entry)
    if done:
        project = parse_project(project.path, project_text(data | {"sources": entries}))
    content, respellings = respelt(project)
    return parse_project(project.path, content), done + [f"{n[0].upper()}{n[1:]}." for n in respellings]


def _rewritten(project: Project, source: Source) -> Source:
    """Its frames keep their numbers."""
    if isinstance(source, PngSource):
        return save_sequence(project, source.id, source.frame_count, files_of(source, project.path.parent))
    length = max(unit.end for unit in project.units.values() if unit.source == source.id)
    copy = _stream_copied(project, source)
    if copy and _shows_the_same(project, copy, length):
        return copy
    return save_sequence(project, source.id, length, _pictures(project, source, length))


def _stream_copied(project: Project, source: VideoSource) -> VideoSource | None:
    """Not encoded again, but stating what AVAL asks; and with `exact` timing, put on the project's grid."""
    try:
        movie = Movie(project.media_path(source), any_aspect=False)
    except MediaError:  # it is faulty beyond the frames that are used
        return None
    if source.timing.mode == "exact":
        movie = movie.retimed(project.frame_rate, [1] * len(movie.holds))
    if not movie.is_copied:
        return None
    copy = movie.copy_to(project.path.parent, source.id, f"{FOLDER}/{free_name(project, source.id)}")
    return msgspec.structs.replace(copy, timing=source.timing)


def _shows_the_same(project: Project, copy: VideoSource, length: int) -> bool:
    """Held pictures may fall on other frames once their times are evened out."""
    readers = [
        source_reader(version, copy.id)
        for version in (project, replace(project, sources={**project.sources, copy.id: copy}))
    ]

    def seen(pending: Pending | None) -> object:
        return pending and (
            list(pending.numbers),
            pending.load().rgba(project.width, project.height).tobytes(),
        )

    try:
        pairs = zip_longest(*(reader.read(range(length)) for reader in readers))
        is_same = all(seen(old) == seen(new) for old, new in pairs)
    except MediaError:  # it has come out too short
        return False
    return is_same and not readers[1].notes


def _pictures(project: Project, source: Source, length: int) -> Iterator[Original]:
    """At the canvas's size, since scaling them later would not give the very pixels that were checked."""
    reader, canvas = source_reader(project, source.id), (project.width, project.height)
    for pending in reader.read(range(length)):
        assert pending.original
        is_scaled = (reader.info.width, reader.info.height) != canvas
        yield from [pending.load().rgba(*canvas) if is_scaled else pending.original()] * len(pending.numbers)
