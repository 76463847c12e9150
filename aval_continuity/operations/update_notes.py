"""For `update`: what the user would not expect to find, once the new art is in."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from aval_continuity.errors import ProjectError
from aval_continuity.operations.update_art import NewArt
from aval_continuity.project import Project, load_project
from aval_continuity.results.loops import left_out
from aval_continuity.words import some


def update_notes(before: Project, after: Project, art: NewArt) -> Iterator[str]:
    for name, new in art.changed.items():
        units = [unit for unit in after.units.values() if unit.source == name]
        if outside := left_out((min(u.start for u in units), max(u.end for u in units)), new.frames):
            yield f"Left out of {new.loop.origin}: {outside}."
    used = set(_media(after))
    if unused := [str(place) for place in _media(before) if place not in used]:
        yield (
            f"No longer used, and left where it is: {some(unused)}. What was mended there, by fix or by "
            "hand, was not carried over to the new art."
        )
    if after.content != before.content and (stale := list(_copies(before, set(_media(before))))):
        yield (
            f"Out of date, if made from this project: {some(stale)}. Before you compile such a copy, write "
            "it again with expand or suggest, and --force."
        )


def _media(project: Project) -> Iterator[Path]:
    return map(project.media_path, project.sources.values())


def _copies(project: Project, media: Collection[Path]) -> Iterator[str]:
    """Other project files beside it that play its media. AVAL would compile their old ranges unawares."""
    for file in sorted(project.path.parent.glob("*.json")):
        with suppress(ProjectError, OSError):
            if not file.samefile(project.path) and any(at in media for at in _media(load_project(file))):
                yield str(file)
