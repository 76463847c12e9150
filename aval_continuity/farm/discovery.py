"""Find the projects under some paths."""

import fnmatch
import heapq
import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from aval_continuity.errors import UsageError
from aval_continuity.files import common_folder
from aval_continuity.project import limits
from aval_continuity.project.compiled import build_report
from aval_continuity.project.document import ASSET_SUFFIX, DEFAULT_NAME, is_compiled
from aval_continuity.words import count, listing

_PROJECT_KEYS = {"projectVersion", "canvas", "frameRate", "units", "states", "initialState"}


class Found(NamedTuple):
    """`paths` are sorted, use `/`, and count from `root`, so they are the same in any checkout.

    `passed_over` has the project files whose names no pattern matched, in the same form.
    """

    root: Path
    paths: list[str]
    passed_over: list[str]


def find_projects(places: Sequence[Path], patterns: Sequence[str] = (), *, bundles: bool = False) -> Found:
    """The projects that match `patterns` under the folders among `places`, and the files among them.

    With `bundles`, each folder of `.avl` files too.
    """
    patterns = patterns or [DEFAULT_NAME]
    if not all(PurePath(pattern).parts for pattern in patterns):
        raise UsageError('--glob takes a pattern for file names, such as "*.motion.json"')
    folders: list[Path] = []
    files: list[Path] = []
    others: list[Path] = []
    for place in places:
        if not os.path.exists(place):  # noqa: PTH110 - Path.exists raises on a name that is too long
            raise UsageError(f"{place}: no such file or folder")
        folders.append(Path(os.path.realpath(place if place.is_dir() else place.parent)))
        taken, left = (
            _search(folders[-1], patterns, bundles) if place.is_dir() else ([folders[-1] / place.name], [])
        )
        if not taken:
            hint = f"It has {count(len(left), 'project file')} under other names; see --glob."
            hint = hint if left else "If it is a volume, is it mounted?"
            if not bundles and _search(folders[-1], patterns, True)[0]:
                hint = "It has compiled files; see --bundles."
            raise UsageError(
                f"found no {listing([*patterns, *['bundle'] * bundles], 'or')} under {place}. {hint}"
            )
        if folders[-1] in taken:  # it is a bundle, and needs a name
            folders[-1] = folders[-1].parent
        files += taken
        others += left
    root, chosen = common_folder(folders), _once_each(files)
    passed_over = [file for real, file in _once_each(others).items() if real not in chosen]
    paths, rest = (
        sorted(f.relative_to(root).as_posix() for f in some) for some in (chosen.values(), passed_over)
    )
    return Found(root, paths, rest)


def _search(top: Path, patterns: Sequence[str], bundles: bool) -> tuple[list[Path], list[Path]]:
    """The files and bundles to check, and the project files that are passed over."""
    taken, left, holders = [], [], set()
    patterns = [pattern.lower() for pattern in patterns]
    # Nearly every file is a frame, and its name alone says so far sooner than its path does.
    may_match = re.compile("|".join(fnmatch.translate(PurePath(pattern).name) for pattern in patterns)).match
    for entry in _files_under(top):
        name = entry.name.lower()
        if name.startswith("._"):  # macOS puts one beside each file on a foreign disk or in an archive
            continue
        if bundles and (name.endswith(ASSET_SUFFIX) or name == build_report.NAME):
            holders.add(Path(entry).parent)
        elif may_match(name) and any(map(PurePath(entry.path.lower()).match, patterns)):
            # A wide pattern also matches approvals and reports. A file that cannot be read may be a project.
            if name == DEFAULT_NAME or _is_project(Path(entry)) is not False:
                taken.append(Path(entry))
        elif name.endswith(".json") and _is_project(Path(entry)):
            left.append(Path(entry))
        elif "." not in name and entry.is_symlink() and not os.path.exists(entry):  # noqa: PTH110
            taken.append(Path(entry))  # it may stand for a folder of projects, so it becomes an error row
    return [*taken, *filter(is_compiled, holders)], left


def _files_under(top: Path) -> Iterator[os.DirEntry[str]]:
    """Each folder is listed once, by the way with fewest links. A link up to a folder above is a loop."""
    waiting, seen = [(0, top)], set()
    while waiting:
        links, folder = heapq.heappop(waiting)
        real = Path(os.path.realpath(folder))
        if real in seen or real in top.parents:
            continue
        seen.add(real)
        try:
            entries = list(os.scandir(folder))
        except OSError as error:
            raise UsageError(f"{folder}: cannot list this folder: {error.strerror}") from error
        for entry in entries:
            if not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()):  # noqa: PTH112 - never raises
                yield entry
            elif not entry.name.startswith(".") and entry.name != "node_modules":
                heapq.heappush(waiting, (links + entry.is_symlink(), Path(entry)))


def _is_project(file: Path) -> bool | None:
    """None if it is not JSON that we can read."""
    try:
        if not file.is_file():
            return None
        if file.stat().st_size > limits.FILE_BYTES:
            return False
        data = json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    return isinstance(data, dict) and len(data.keys() & _PROJECT_KEYS) >= len(_PROJECT_KEYS) // 2


def _once_each(files: Sequence[Path]) -> dict[Path, Path]:
    """By real place. A linked project file is a project of its own, since its media lies beside the link."""
    chosen: dict[Path, Path] = {}
    for file in sorted(files):
        real = Path(os.path.realpath(file.parent), file.name)
        if real not in chosen or real == file:
            chosen[real] = file
    return chosen
