"""Telling files apart, and writing them so that a failure loses nothing."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from aval_continuity.errors import OutputError, UsageError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(scratch_name())
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with suppress(FileNotFoundError):  # there is none yet, or another run has just removed it
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise OutputError(f"{path}: cannot write it: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_atomically(path: Path, content: str | bytes | Iterable[str], *, durable: bool = False) -> None:
    """Replace `path` whole, or leave it as it was. What cannot be made again should be `durable`."""
    with replacing(path) as scratch, scratch.open("xb") as file:
        write_pieces(file, content)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def write_pieces(file: BinaryIO, content: str | bytes | Iterable[str]) -> None:
    for piece in [content] if isinstance(content, str | bytes) else content:
        file.write(piece.encode(errors="backslashreplace") if isinstance(piece, str) else piece)


def scratch_name() -> str:
    return f".{os.urandom(8).hex()}.part"


def is_scratch(name: str) -> bool:
    """Whether a file is one that `replacing` makes. Only a process that is killed outright leaves one."""
    return re.fullmatch(r"\.[0-9a-f]{16}\.part", name) is not None


def identity(path: Path) -> tuple[int, int] | str:
    """The same for every name of one file: through links, and in any letter case that its disk accepts."""
    with suppress(OSError):
        if (status := path.stat()).st_ino:  # some network and cloud drives on Windows number no files
            return status.st_dev, status.st_ino
    with suppress(OSError):  # the current folder may be gone
        return os.path.normcase(os.path.realpath(path))
    return str(path)


def common_folder(folders: Sequence[Path]) -> Path:
    """The deepest that holds all of these absolute paths."""
    try:
        return Path(os.path.commonpath(folders))
    except ValueError:
        drives = " and ".join(sorted({folder.drive for folder in folders}))
        raise UsageError(
            f"the paths are on {drives}. Put them on one drive, or give each its own run."
        ) from None
