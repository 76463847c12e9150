"""Writing files so that a failure loses nothing."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from aval_continuity.errors import OutputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{os.urandom(8).hex()}.part")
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


def is_scratch(name: str) -> bool:
    """Whether a file is one that `replacing` makes. Only a process that is killed outright leaves one."""
    return re.fullmatch(r"\.[0-9a-f]{16}\.part", name) is not None
