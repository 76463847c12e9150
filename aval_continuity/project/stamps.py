"""Notice that a project's media was touched, even if it was then put back as it was."""

import os
import sys
import time
from contextlib import suppress
from itertools import chain
from pathlib import Path
from stat import S_ISLNK
from typing import NamedTuple

from aval_continuity.project.model import Project

_SECOND = 10**9
# Nanoseconds for which a file system's clock may stand still: FAT's, and twice a kernel's slowest.
_COARSE_TICK, _FINE_TICK = 2 * _SECOND, _SECOND // 50


class Stamp(NamedTuple):
    """No program can set the time `changed` back, as it can `modified`. Windows gives only the second."""

    inode: int
    size: int
    modified: int
    changed: int


class Stamps(NamedTuple):
    """`folders` changes if a folder is swapped for another, but also when anything new appears in one."""

    files: dict[str, tuple[Stamp, ...]]  # by path
    folders: list[Stamp]

    def shows_other_media(self, earlier: "Stamps") -> bool:
        """A folder that was moved has changed without being modified. One that gained a file has not."""
        return self.files != earlier.files or any(
            new.inode != old.inode or (new.changed != old.changed and new.modified == old.modified)
            for new, old in zip(self.folders, earlier.folders, strict=False)
        )


def stamps_of(project: Project) -> Stamps:
    """Returns once the file system's clock has moved on, so that any later touch gives another stamp."""
    stamps, home = Stamps({}, []), project.path.parent
    with suppress(OSError):  # the check will say what is missing
        for place, names in project.media_names():
            below = place.relative_to(home) if place.is_relative_to(home) else place.absolute()  # a bundle
            stamps.folders.extend(s for folder in (below, *below.parents) for s in _stamps(home / folder))
            stamps.files.update(
                (path, _stamps(path)) for path in (f"{place}{os.sep}{name}" for name in names)
            )
    newest = max((stamp.changed for stamp in chain(*stamps.files.values(), stamps.folders)), default=0)
    tick = _FINE_TICK if newest % _SECOND else _COARSE_TICK
    if 0 < (wait := newest + tick - time.time_ns()) <= 2 * tick:  # a file from the future is no guide
        time.sleep(wait / _SECOND)
    return stamps


def _stamps(path: Path | str) -> tuple[Stamp, ...]:
    """Of a link and of what it leads to."""
    own = os.lstat(path)
    both = (own, os.stat(path)) if S_ISLNK(own.st_mode) else (own,)  # noqa: PTH116 - paths cost more than this
    return tuple(
        Stamp(s.st_ino, s.st_size, s.st_mtime_ns, s.st_mtime_ns if sys.platform == "win32" else s.st_ctime_ns)
        for s in both
    )
