"""Which of the files that were delivered may be art."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from aval_continuity.errors import MediaError, UsageError
from aval_continuity.media import still
from aval_continuity.project.document import DEFAULT_NAME, case_hint
from aval_continuity.words import natural, some

FORMS = (
    "a sprite sheet, its JSON, a folder of numbered frames, or a MOV, MP4, WebM, MKV, GIF, APNG or WebP clip"
)
CLIP_SUFFIXES = (".mov", ".mp4", ".m4v", ".webm", ".mkv", ".gif", ".apng")

_SUFFIXES = (*CLIP_SUFFIXES, *still.SUFFIXES, ".json")
# Plainly art, though they cannot be read.
_UNREAD = (".avi", ".avif", ".dpx", ".exr", ".flv", ".mpeg", ".mpg", ".mxf", ".ogv", ".wmv")
_MOST_FILES = 100_000


def art_files(art: Sequence[Path], notes: list[str]) -> dict[Path, bool]:
    """Each once, and whether it was asked for by name. An image that was brings the JSON of the same name."""
    files: dict[Path, tuple[Path, bool]] = {}
    for path in art:
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
            raise MediaError(path, f"not found.{case_hint(path)}")
        if path.is_dir():
            for file in _walk(path, frozenset()):
                files.setdefault(absolute(file), (file, False))
                if len(files) > _MOST_FILES:
                    raise UsageError(f"{path} is over the limit of {_MOST_FILES:,} files. Give a part of it.")
        elif path.suffix.lower() in _SUFFIXES:
            files[absolute(path)] = path, True
            twins = (path.with_suffix(suffix) for suffix in (".json", ".JSON"))
            if path.suffix.lower() in still.SUFFIXES and (twin := next(filter(Path.is_file, twins), None)):
                files.setdefault(absolute(twin), (twin, False))
        elif len(art) == 1 or path.suffix.lower() in _UNREAD:  # otherwise a wildcard matched a stray file
            raise MediaError(path, f"this kind of file cannot be read. Export {FORMS}.")
    if unread := [str(file) for file, _ in files.values() if file.suffix.lower() in _UNREAD]:
        notes.append(f"Left out, as of a kind that cannot be read: {some(unread)}.")
    return {file: asked_for for file, asked_for in files.values() if file.suffix.lower() in _SUFFIXES}


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - resolving a link would lose the name that it was given


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """Passes over what is hidden, projects that were made earlier, and links that lead in a circle."""
    real = folder.resolve()
    if real in above or (above and (folder / DEFAULT_NAME).exists()):
        return
    try:
        inside = sorted(folder.iterdir(), key=lambda path: (natural(path.name), path.name))
    except OSError as error:
        raise MediaError(folder, f"cannot list this folder: {error.strerror}.") from error
    for path in inside:
        if path.name.startswith(".") or path.name == "__MACOSX":
            continue
        if path.is_dir():
            yield from _walk(path, above | {real})
        elif path.suffix.lower() in (*_SUFFIXES, *_UNREAD):
            yield path
