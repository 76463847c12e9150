"""Put new files in a folder, all or none, and keep every one that they displace."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from aval_continuity.errors import OutputError

KEPT = "previous"


def keeping_place(folder: Path) -> Path:
    """A new folder for what one change displaces."""
    return next(path for n in count(1) if not os.path.lexists(path := folder / KEPT / str(n)))


@contextmanager
def swapped(moves: Mapping[Path, Path], aside: Mapping[Path, Path]) -> Iterator[None]:
    """Move each of `aside` that is there, and then each of `moves`. If the block fails, all go back."""
    with ExitStack() as undo:
        try:
            for source, target in [
                *((old, to) for old, to in aside.items() if os.path.lexists(old)),
                *moves.items(),
            ]:
                for folder in reversed([folder for folder in target.parents if not folder.exists()]):
                    folder.mkdir()
                    undo.callback(folder.rmdir)
                undo.callback(source.rename(target).rename, source)
        except OSError as error:
            raise OutputError(
                f"{error.filename}: cannot move it: {error.strerror}. Nothing was changed."
            ) from error
        yield
        undo.pop_all()
