"""The one rule for what a command may write, and what it may replace."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from aval_continuity.errors import OutputError, UsageError
from aval_continuity.files import identity, replacing, scratch_name, write_pieces
from aval_continuity.words import listing

APPROVALS_SUFFIX = ".approvals.json"

_APPROVALS = re.compile(rb'\A[^{]{0,8}\{\s*"approvalsVersion"|"approvalsVersion":\s*\d+\s*\}\s*\Z')
_TAIL_BYTES = 256
_PROJECT_FILE, _BUILD_REPORT = "motion.json", "build.json"
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}  # which looking at a folder leaves, on macOS and Windows


@dataclass(frozen=True)
class Kind:
    """A kind of output. For each suffix, `marks` has a pattern that only files written by us hold.

    It must lie in the first `reach` bytes, or at the very end. None means that there is no room for one.
    """

    noun: str
    marks: Mapping[str, bytes | None]
    reach: int = 4096


@dataclass
class Output:
    """A file that a command was asked to write.

    Its suffix must suit its kind, and it is never an input or approvals. A file that is already there is
    replaced only if it is our own output, or would lose nothing, or if `force` is set.
    """

    path: Path
    kind: Kind
    force: bool = False
    _mode: int | None = field(default=None, init=False)  # of the file that was withdrawn

    def vet(self, inputs: Iterable[Path] = ()) -> None:
        """Raise now, before any work is done, if the rule is already sure to refuse."""
        if self._suffix not in self.kind.marks:
            endings = listing(list(self.kind.marks), "or")
            raise UsageError(f"{self.path}: {self.kind.noun}'s name must end in {endings}")
        refuse_inputs(self.path, inputs)
        names = self.path.name, self._target.name
        if any(name.lower().endswith(APPROVALS_SUFFIX) for name in names) or _APPROVALS.search(self._ends()):
            raise UsageError(f"{self.path} is for approvals, which are never replaced. Choose another name.")
        if any(map(_spoils_bundle, (self.path, self._target))):
            raise UsageError(f"{self.path} would spoil the bundle in its folder. Choose another name.")
        if self.kind.marks[self._suffix] and self._is_protected():  # ours will have the mark, and differ
            raise foreign(self.path)

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """Yield a scratch path, which becomes the output if the block succeeds and the rule allows."""
        self.vet()
        with replacing(self.path) as scratch:
            yield scratch
            if self._is_protected() and not filecmp.cmp(scratch, self.path, shallow=False):
                raise foreign(self.path)
            if self._mode is not None:
                scratch.chmod(self._mode)

    def write(self, content: str | bytes | Iterable[str]) -> None:
        with self.replacing() as scratch, scratch.open("xb") as file:
            write_pieces(file, content)

    def withdraw(self, inputs: Iterable[Path] = ()) -> None:
        """Remove our earlier output, so that a run that fails leaves nothing that reads as its result."""
        try:
            if not is_among(self.path, inputs) and self.is_ours():
                self._mode = self._target.stat().st_mode
                self._target.unlink(missing_ok=True)
        except OSError as error:
            raise OutputError(f"{self.path}: cannot remove the old one: {error.strerror}") from error

    def is_ours(self) -> bool:
        """Whether a file is there, with our mark."""
        return os.path.isfile(self.path) and self._has_mark(self._ends())  # noqa: PTH113 - see _ends

    @property
    def _suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def _target(self) -> Path:
        return Path(os.path.realpath(self.path))

    def _has_mark(self, ends: bytes) -> bool:
        mark = self.kind.marks.get(self._suffix)
        return bool(mark and re.search(mark, ends))

    def _is_protected(self) -> bool:
        return not self.force and bool(ends := self._ends()) and not self._has_mark(ends)

    def _ends(self) -> bytes:
        """The start and the end of the file that is there. Empty if there is none."""
        if not os.path.exists(self.path):  # noqa: PTH110 - Path.exists raises on a name that is too long
            return b""
        if not self.path.is_file():
            raise UsageError(f"{self.path} is there already, and is not a file. Choose another name.")
        try:
            with self.path.open("rb") as file:
                start = file.read(self.kind.reach)
                file.seek(max(self.path.stat().st_size - _TAIL_BYTES, len(start)))
                return start + file.read()
        except OSError as error:
            raise OutputError(f"{self.path}: cannot read what is there: {error.strerror}") from error


def _spoils_bundle(path: Path) -> bool:
    """A folder of `.avl` files is a bundle only while it has no project file."""
    return (
        path.name.lower() in (_PROJECT_FILE, _BUILD_REPORT)
        and not os.path.lexists(path.with_name(_PROJECT_FILE))
        and any(path.parent.glob("[!.]*.[aA][vV][lL]"))
    )


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder, whose contents go to `path` only if the block succeeds.

    `path` must be new or empty, so nothing is ever replaced.
    """
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and (not target.is_dir() or {e.name for e in target.iterdir()} - _LITTER):
            raise UsageError(f"{path} is there already, and is not an empty folder. Choose a new name.")
        # Within an empty folder that is there, since that may be a mount, or the shell's own.
        nearest = next(folder for folder in (target, *target.parents) if folder.exists())
        with ExitStack() as cleanup, ExitStack() as undo:
            # Not from `tempfile`: on Windows, all that is made in its folders stays private after a move.
            cleanup.callback(shutil.rmtree, scratch := nearest / scratch_name(), ignore_errors=True)
            scratch.mkdir()
            yield scratch
            target.mkdir(parents=True, exist_ok=True)
            # The project file goes last: until it is there, the folder is no project.
            for entry in sorted(scratch.iterdir(), key=lambda entry: entry.name == _PROJECT_FILE):
                undo.callback(entry.replace(target / entry.name).rename, entry)
            undo.pop_all()
    except OSError as error:
        raise OutputError(f"{path}: cannot write it: {error.strerror or error}") from error


def foreign(path: Path) -> UsageError:
    return UsageError(
        f"{path} is there already, and may be someone's own work. "
        "Choose another name, or give --force to replace it."
    )


def refuse_inputs(output: Path, inputs: Iterable[Path]) -> None:
    """Raise if `output` is one of `inputs` under any name, even one that is not there yet."""
    if is_among(output, inputs):
        raise UsageError(f"{output} is one of this command's inputs. Choose another name for the output.")


def is_among(path: Path, others: Iterable[Path]) -> bool:
    return identity(path) in map(identity, others)
