"""Expand a project for AVAL's compiler, and make sure that it will take the media too."""

import os

from aval_continuity.errors import ExpansionError, MediaError
from aval_continuity.project import Project, expansion
from aval_continuity.project.aval_notes import opacity_notes, reason_in
from aval_continuity.project.expansion import Expansion
from aval_continuity.project.magic import LFS_ADVICE
from aval_continuity.project.seams import FrameKey
from aval_continuity.words import some


def expand(project: Project, content: bytes) -> Expansion:
    """`content` is the project's file, with media paths for the copy's folder. Raises `ExpansionError`.

    The media need not be there yet. What is there must be fit to compile.
    """
    expanded = expansion.expand(project, content)
    reasons, absent, transparent = list[str](), list[str](), set[FrameKey]()
    for name in project.sources:
        try:
            reasons += map(reason_in, _read(project, name, transparent))
        except MediaError as error:
            if error.reason == LFS_ADVICE or not os.path.lexists(error.file):
                absent.append(name)
            else:
                reasons.append(str(error))
    reasons += map(reason_in, opacity_notes(project, transparent))
    if reasons:
        raise ExpansionError(project.path, reasons)
    unseen = [f"the media of {some(absent)} is not here, so AVAL may yet refuse it"] if absent else []
    return expanded._replace(notes=(*expanded.notes, *unseen))


def _read(project: Project, source: str, transparent: set[FrameKey]) -> list[str]:
    """The notes on a source. Its last frame is enough, unless every frame must be opaque."""
    from aval_continuity.media import source_reader

    used = sorted({n for u in project.units.values() if u.source == source for n in range(u.start, u.end)})
    reader = source_reader(project, source)
    for pending in reader.read(used if project.claims_opaque else used[-1:]):
        if project.claims_opaque and not pending.is_opaque():
            transparent.update((source, number) for number in pending.numbers)
    return reader.notes
