"""Names for content: our code, and everything that a project's result depends on."""

import os
import stat
from functools import cache
from importlib import metadata, util
from pathlib import Path

import xxhash

from aval_continuity.project import Project

_PACKAGES = ("aval_continuity", "aval_kernels")
_LIBRARIES = ("av", "colour-science", "numba", "numpy", "opencv-python-headless", "pillow")
_PIECE = 1 << 18  # bytes


@cache
def code_digest() -> str:
    """Tells apart two installs that share a version number."""
    digest = xxhash.xxh3_64()
    for package in _PACKAGES:
        spec = util.find_spec(package)
        assert spec and spec.origin
        folder = Path(spec.origin).parent
        for path in sorted(path for path in folder.rglob("*") if path.suffix in (".py", ".txt", ".npz")):
            digest.update(path.read_bytes().replace(b"\r", b""))
    return digest.hexdigest()


@cache
def library_versions() -> str:
    return " ".join(metadata.version(name) for name in _LIBRARIES)


def content_digest(project: Project) -> str | None:
    """Of the project file and its media. None if some media cannot be read, which a check will explain."""
    digest = xxhash.xxh3_128(project.content)
    digest.update(os.fsencode(project.path.name))  # a finding's fix names the file to edit
    if project.bundle and project.bundle.is_folder:  # only a folder is told of the files that it lacks
        digest.update(b"folder")
    home = os.path.realpath(project.path.parent)
    inside = cache(lambda path: Path(os.path.realpath(path)).is_relative_to(home))
    try:
        for place, names in project.media_names():
            for path in (f"{place}{os.sep}{name}" for name in names):
                mode = os.lstat(path).st_mode  # paths cost more than reading a small PNG
                is_link = stat.S_ISLNK(mode)
                is_file = os.path.isfile(path) if is_link else stat.S_ISREG(mode)  # noqa: PTH113
                if not (is_file and inside(path if is_link else place)):
                    return None
                digest.update(b"link" * is_link)  # AVAL refuses these, and the report says so
                with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                    while piece := file.read(_PIECE):
                        digest.update(piece)
                    digest.update(file.tell().to_bytes(8))
    except (OSError, ValueError):  # the second is for a name with a null in it
        return None
    return digest.hexdigest()
