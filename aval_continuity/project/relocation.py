"""Where a copy of a project may be written, and how its media paths must then read."""

import os
from pathlib import Path, PurePosixPath
from typing import Any

from aval_continuity.errors import UsageError
from aval_continuity.outputs import Kind, Output
from aval_continuity.project.issues import JsonPath
from aval_continuity.project.model import Project
from aval_continuity.project.schema import PngSource
from aval_continuity.project.spans import with_values

# AVAL allows no key that could mark a copy as ours, and people go on to edit copies.
_COPY = Kind("a project file", {".json": None})


def copy_output(project: Project, path: Path, force: bool) -> Output:
    """Raises `UsageError` if no copy of `project` may go there."""
    output = Output(path, _COPY, force)
    output.vet(project.input_files())
    _folder_from(project, path)
    return output


def _folder_from(project: Project, output: Path) -> Path:
    """The project's folder as seen from the folder of `output`, which must be that folder or one above it."""
    folder, destination = (Path(os.path.realpath(path.parent)) for path in (project.path, output))
    if not folder.is_relative_to(destination):
        raise UsageError(
            f"{output}: a project file must go into the project's folder or one above it, "
            "since media paths may not contain '..'."
        )
    return folder.relative_to(destination)


def relocated(project: Project, content: bytes, output: Path) -> bytes:
    """`content`, a version of the project's file, with media paths that work from `output`."""
    folder = _folder_from(project, output)
    paths: dict[JsonPath, Any] = {}
    for index, source in enumerate(project.sources.values() if folder.parts else ()):
        key, written = (
            ("directory", source.directory) if isinstance(source, PngSource) else ("path", source.path)
        )
        paths["sources", index, key] = str(PurePosixPath(*folder.parts, written.replace("\\", "/")))
    return with_values(content, paths) if paths else content
