"""Notice that a project's media was touched, even if it was then put back as it was."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aval_continuity.project import Project

Stamp = tuple[int, ...]


class Stamps(NamedTuple):
    """`folders` changes if a folder is swapped for another, but also when anything new appears in one."""

    files: list[Stamp]
    folders: list[Stamp]


def stamps_of(project: Project) -> Stamps:
    stamps, home = Stamps([], []), project.path.parent
    with suppress(OSError):  # the check will say what is missing
        for place, names in project.media_names():
            stamps.folders.extend(_stamp(home / below) for below in _lineage(place.relative_to(home)))
            stamps.files.extend(_stamp(f"{place}{os.sep}{name}") for name in names)
    return stamps


def _lineage(path: Path) -> list[Path]:
    return [path, *path.parents]


def _stamp(path: Path | str) -> Stamp:
    """Of a link and of what it leads to. No program can set the change time back, as it can the other."""
    both = os.lstat(path), os.stat(path)  # noqa: PTH116 - paths cost more than these calls
    return tuple(value for s in both for value in (s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns))
