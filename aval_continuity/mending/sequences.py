"""New media beside a project's copy: its names, and PNG sequences that AVAL reads rightly."""

import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from aval_continuity.media.convert import Original, original_rgb
from aval_continuity.media.png import decode_png
from aval_continuity.media.png_sequence import can_be_copied, write_sequence
from aval_continuity.project import Project
from aval_continuity.project.schema import PngSource, files_of

FOLDER = "fixed"
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|\Z)")  # nothing on Windows may be named so


def free_name(project: Project, wanted: str, promised: Iterable[str] = ()) -> str:
    """One that nothing in `FOLDER` has, with or without a suffix, and that is not `promised`."""
    stem = "new-" * bool(_DEVICE.match(wanted)) + wanted[:50].rstrip(".")
    entries = list((project.path.parent / FOLDER).glob("*"))
    taken = {
        name.lower() for entry in entries for name in (entry.name, entry.stem if entry.is_file() else "")
    }.union(promised)
    names = (stem + f"-{number}" * (number > 1) for number in count(1))
    return next(name for name in names if name not in taken and f"{FOLDER}.{name}" not in project.sources)


def sequence_named(name: str, length: int) -> PngSource:
    return PngSource.of_ours(f"{FOLDER}.{name}", f"{FOLDER}/{name}", range(length))


def save_sequence(project: Project, name: str, length: int, pictures: Iterable[Path | Original]) -> PngSource:
    """In a new folder."""
    write_frames(project, source := sequence_named(free_name(project, name), length), pictures)
    return source


def write_frames(project: Project, source: PngSource, pictures: Iterable[Path | Original]) -> None:
    """Files are copied byte for byte, unless that would mix pixel formats or resolutions."""
    files = files_of(source, project.path.parent)
    write_sequence((picture, [file]) for picture, file in zip(pictures, files, strict=True))
    if not can_be_copied(files):
        write_sequence((original_rgb(decode_png(file)), [file]) for file in files)
