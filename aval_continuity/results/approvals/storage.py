"""The approvals file, beside the project file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Final, Literal

import msgspec

from aval_continuity.errors import ApprovalsError, OutputError
from aval_continuity.files import write_atomically
from aval_continuity.project import Project
from aval_continuity.results import Disturbance, migrations

VERSION: Final = 4
_MOST_BYTES = 32 << 20
_PATIENCE = 30  # seconds to wait for another writer


class _Stored(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, rename="camel"):
    pass


class SeenEncoding(_Stored, frozen=True):
    """What a seam looked like in an encoding that added to the source's findings."""

    findings: tuple[str, ...]
    loss: float | None = None
    crf: int | None = None
    disturbance: Disturbance | None = None


class Approval(_Stored, frozen=True):
    """`findings` are those of the pixels that `fingerprint` covers. `encodings` are beyond it, by name.

    Other pixels are held against the `signature` of those. Without one, they make it lapse.
    `frames` is the length of a fault that may run on beyond them.
    """

    fingerprint: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{32}$")]
    findings: tuple[str, ...]
    note: str | None = None
    encodings: dict[str, SeenEncoding] = {}
    signature: str | None = None
    frames: int | None = None


class _File(_Stored, frozen=True):
    approvals_version: Literal[4]
    seams: dict[str, Approval]


Approvals = dict[str, Approval]  # by seam id


def load_approvals(project: Project) -> Approvals:
    """Empty if there is no file. Raises `ApprovalsError` if there is one that cannot be read whole."""
    path = project.approvals_path
    try:
        if not path.exists():
            return {}
        if not path.is_file() or path.stat().st_size > _MOST_BYTES:
            raise ValueError(f"it is not a file of at most {_MOST_BYTES >> 20} MB")
        data = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        version = data.get("approvalsVersion") if isinstance(data, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise ApprovalsError(
                path, f"a newer release wrote this (format {version}). Upgrade avl-continuity."
            )
        return msgspec.convert(migrations.approvals(data), _File).seams
    except OSError as error:
        raise ApprovalsError(path, f"cannot read it: {error.strerror}.") from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        reason = f"it is damaged ({error}). Mend it, restore it from version control, or delete it."
        raise ApprovalsError(path, reason) from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A bad merge can list a seam twice, and keeping either would lose the other."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is written twice")
    return found


@contextmanager
def editing(project: Project) -> Iterator[Approvals]:
    """Read, change and write the file while no other process does. An unchanged file is left alone."""
    import filelock

    path = project.approvals_path
    lock = filelock.SoftFileLock(path.with_name(f".{path.name}.lock"), _PATIENCE)
    try:
        lock.acquire()
    except filelock.Timeout as error:
        raise OutputError(
            f"{path}: another approve is still writing it. If not, delete {lock.lock_file}."
        ) from error
    except OSError as error:
        raise OutputError(f"{path}: cannot write it: {error.strerror}") from error
    try:
        before = load_approvals(project)
        yield (approvals := dict(before))
        if approvals != before:
            data = msgspec.to_builtins(_File(VERSION, dict(sorted(approvals.items()))))
            write_atomically(path, _laid_out(data) + "\n", durable=True)
    finally:
        lock.release()


def carry_approvals(project: Project, copy: Project) -> None:
    """Give a copy of a project its approvals. Any that the copy has already stay as they are."""
    if approvals := load_approvals(project):
        with editing(copy) as own:
            own |= approvals | own


def _laid_out(value: object, depth: int = 0) -> str:
    """JSON with a line for each field of an approval, and for each of its encodings."""
    if not (isinstance(value, dict) and value and depth < 4):
        return json.dumps(value, ensure_ascii=False)
    indent = "\n" + "  " * depth
    fields = (f"{indent}  {_laid_out(key)}: {_laid_out(item, depth + 1)}" for key, item in value.items())
    return "{" + ",".join(fields) + indent + "}"
