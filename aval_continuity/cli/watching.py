"""`check --watch`."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import watchfiles

from aval_continuity.cli import shared
from aval_continuity.errors import ContinuityError, UsageError
from aval_continuity.files import identity
from aval_continuity.project import load_playable
from aval_continuity.project.compiled import build_report
from aval_continuity.project.document import ASSET_SUFFIX, is_compiled, read_project_file
from aval_continuity.project.schema import PngSource

_QUIET = 250  # milliseconds without a change, so that an export in progress is checked once it pauses
_BRIEF = 40  # the same, after one save of a small file


def keep_checking(
    project_path: Path, compiled: Path | None, check: Callable[[], object], withdraw: Callable[[], None]
) -> None:
    """Ends only with Ctrl-C. A project that cannot be checked is reported, and watched like any other."""
    here = Path.cwd()
    file = here / (project_path if is_compiled(project_path) else read_project_file(project_path)[0])
    compiled = compiled and here / compiled
    try:
        while True:
            if gone := [folder for folder in _folders(file, compiled) if not folder.is_dir()]:
                withdraw()
                shared.tell(f"error: {min(gone)} is gone.\n\nWaiting for it to come back. Ctrl-C stops.\n")
            while not all(folder.is_dir() for folder in _folders(file, compiled)):
                time.sleep(_QUIET / 1000)
            with suppress(FileNotFoundError):  # a folder may go again at any moment
                if here.is_dir():
                    os.chdir(here)  # it may be one of those that were replaced
                _watch(file, compiled, check)
    except OSError as error:
        raise UsageError(f"cannot watch {file.parent}: {error}") from error


def _folders(file: Path, compiled: Path | None) -> set[Path]:
    """A compile replaces a bundle's folder whole, so it is watched from the folder above, as a file is."""
    return {_real(file.parent), _real(file).parent, _real(compiled or file).parent}


def _watch(file: Path, compiled: Path | None, check: Callable[[], object]) -> None:
    """Returns if a folder is replaced or a link leads elsewhere, since a watch follows the old one."""

    def places() -> list[object]:
        return [*map(identity, folders), _real(file), _real(compiled or file)]

    folders = _folders(file, compiled)
    watched = places()
    is_input: Callable[[Path], bool] | None = None
    due: float | None = 0
    # The first batch is an empty one, which comes once the watcher is listening: no change is missed.
    for changes in watchfiles.watch(
        *folders,
        watch_filter=None,
        step=_BRIEF,
        rust_timeout=_QUIET,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    ):
        removed = {Path(path) for change, path in changes if change == watchfiles.Change.deleted}
        if removed & folders or watched != places():
            return
        # Windows calls a folder modified when any file is written in it, even our report.
        changed = {
            Path(path)
            for change, path in changes
            if change != watchfiles.Change.modified or not Path(path).is_dir()
        }
        if inputs := list(filter(is_input, changed)) if is_input else []:
            if any(map(os.path.islink, inputs)):
                return
            is_one_save = due is None and len(inputs) == 1 and inputs[0].suffix.lower() in (".json", ".png")
            due = 0 if is_one_save else time.monotonic() + _QUIET / 1000
        if due is not None and due <= time.monotonic():
            is_input, due = _input_test(file, compiled), None
            try:
                check()
            except ContinuityError as error:
                shared.tell(f"error: {error}")
            shared.tell(f"\nWatching {_real(file)} for changes. Ctrl-C stops.\n")


def _input_test(file: Path, compiled: Path | None) -> Callable[[Path], bool]:
    """Frames yet to come count, and so do the folders that hold media: an exporter may replace one whole."""
    paths, sequences = [file], []
    with suppress(ContinuityError):
        project = load_playable(file)
        paths = list(project.input_files())
        sequences = [
            (_real(project.media_path(source)), source)
            for source in project.sources.values()
            if isinstance(source, PngSource)
        ]
    home, named = _real(file.parent), {place for path in paths for place in (path, *path.parents)}
    known = set(map(_real, paths))
    above = {*map(_unfollowed, named), *(folder for path in known for folder in path.parents)}
    known |= {place for place in above if home in place.parents}
    known |= (bundles := {_real(file), _real(compiled or file)})

    def is_input(path: Path) -> bool:
        is_built = path.suffix.lower() == ASSET_SUFFIX or path.name == build_report.NAME
        is_frame = any(path.parent == at and source.has_file(path.name) for at, source in sequences)
        return path in known or is_frame or (is_built and path.parent in bundles)

    return lambda path: is_input(_unfollowed(path))


def _unfollowed(path: Path) -> Path:
    """Its real place, even if it is a link."""
    return _real(path.parent) / path.name


def _real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))
