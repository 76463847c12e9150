"""Find the projects under some paths."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from aval_continuity.errors import UsageError
from aval_continuity.project.document import DEFAULT_NAME


class Found(NamedTuple):
    """`paths` are sorted, use `/`, and count from `root`, so they are the same in any checkout."""

    root: Path
    paths: list[str]


def find_projects(places: Sequence[Path]) -> Found:
    """Every `motion.json` under the folders among `places`, and the files among them as given."""
    folders: list[Path] = []
    files: list[Path] = []
    for place in places:
        if not os.path.exists(place):  # noqa: PTH110 - Path.exists raises on a name that is too long
            raise UsageError(f"{place}: no such file or folder")
        if place.is_dir():
            folders.append(Path(os.path.realpath(place)))
            files += _search(folders[-1])
        else:
            folders.append(Path(os.path.realpath(place.parent)))
            files.append(folders[-1] / place.name)
    if not files:
        raise UsageError(f"found no {DEFAULT_NAME} under {', '.join(map(str, places))}")
    root = Path(os.path.commonpath(folders))
    return Found(root, sorted({file.relative_to(root).as_posix() for file in files}))


def _search(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise UsageError(f"{error.filename}: cannot list this folder: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        yield from (Path(parent, name) for name in names if name.lower() == DEFAULT_NAME)
