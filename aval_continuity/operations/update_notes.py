"""For `update`: what the user would not expect to find, once the new art is in."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from aval_continuity.errors import ProjectError
from aval_continuity.operations.update_art import NewArt
from aval_continuity.project import Project, load_project
from aval_continuity.project.schema import PngSource
from aval_continuity.results.loops import left_out
from aval_continuity.words import some


def update_notes(before: Project, after: Project, art: NewArt) -> Iterator[str]:
    for name, new in art.changed.items():
        units = [unit for unit in after.units.values() if unit.source == name]
        if outside := left_out((min(u.start for u in units), max(u.end for u in units)), new.frames):
            yield f"Left out of {new.loop.origin}: {outside}."
    back = [
        u.id for u in after.units.values() if before.units[u.id].source in after.sources.keys() - {u.source}
    ]
    if back:
        yield f"The new art is right as it is named, so these no longer play each other's: {some(back)}."
    canvas = after.width, after.height
    if larger := [new.loop for new in art.changed.values() if new.loop.size != canvas]:
        yield (
            f"Scaled down to the project's {after.width}×{after.height}, so that a wider margin would shrink "
            f"the subject: {some([f'{loop.origin} ({loop.size_text})' for loop in larger])}."
        )
    if unused := list(_unused(before, after, art)):
        yield (
            f"No longer used by this project, and left where it is: {some(unused)}. What was mended "
            "there, by fix or by hand, was not carried over to the new art."
        )
    if after.content != before.content and (stale := list(_copies(before, set(_media(before))))):
        yield (
            f"Out of date, if made from this project: {some(stale)}. Before you compile such a copy, write "
            "it again with expand or suggest, and --force."
        )


def _unused(before: Project, after: Project, art: NewArt) -> Iterator[str]:
    """Users delete what this names, so it is never the art, nor a folder that holds what is still needed."""
    found = (place.found(before.path.parent) for new in art.renders.values() for place in new.art)
    given = [Path(os.path.realpath(path)) for path in found if path]
    needed = [*given, *(Path(os.path.realpath(path)) for path in (*_media(after), after.path))]
    for source in before.sources.values():
        place = before.media_path(source)
        if (real := Path(os.path.realpath(place))) in needed or any(map(real.is_relative_to, given)):
            continue
        if isinstance(source, PngSource) and any(real in path.parents for path in needed):
            yield f"{place / source.file_name(0)} to {source.file_name(source.frame_count - 1)}"
        else:
            yield str(place)


def _media(project: Project) -> Iterator[Path]:
    return map(project.media_path, project.sources.values())


def _copies(project: Project, media: Collection[Path]) -> Iterator[str]:
    """Other project files beside it that play its media. AVAL would compile their old ranges unawares."""
    for file in sorted(project.path.parent.glob("*.json")):
        with suppress(ProjectError, OSError):
            if not file.samefile(project.path) and any(at in media for at in _media(load_project(file))):
                yield str(file)
