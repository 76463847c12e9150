"""The one task that every kind of worker runs."""

import gc
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

import msgspec

from aval_continuity.errors import ContinuityError
from aval_continuity.farm.digests import content_digest
from aval_continuity.machine import keep_freed_memory
from aval_continuity.operations.check import examine
from aval_continuity.project import load_playable, parse_project
from aval_continuity.project.stamps import stamps_of


class Job(NamedTuple):
    """Plain values only, so that a scheduler can pass it on without having us installed.

    `digest` is the content that the coordinator saw, if it looked. `pixels` is the size of the canvas.
    What is `compiled` is read again from its path.
    """

    path: str
    content: bytes
    digest: str | None
    pictures: bool
    pixels: int
    compiled: bool = False


class Done(NamedTuple):
    """An `Examination` as MessagePack, or why there is none."""

    payload: bytes | None
    error: str | None = None
    cacheable: bool = True


class Executor(Protocol):
    def __call__(self, jobs: Iterable[Job], /) -> Iterator[tuple[Job, Done]]:
        """Yield each job exactly once, as it ends. Take only a few ahead, so that memory stays flat."""


def prepare_worker() -> None:
    """Load the libraries once, before any project's time starts to count."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    keep_freed_memory(64 << 20)  # under Dask's own setting, a check would take a tenth longer
    import cv2

    import aval_continuity.operations.judging  # noqa: F401

    cv2.setNumThreads(1)
    gc.freeze()  # the libraries' objects last as long as the worker, so the collector need not visit them


def run_job(job: Job, threads: int) -> Done:
    """Media that is touched during a check is checked again, since the check may have seen two versions."""
    changed = Done(None, f"{job.path}: its media changed during the check, or the worker sees other files")
    try:
        project = load_playable(job.path) if job.compiled else parse_project(Path(job.path), job.content)
        after = stamps_of(project)
        for _ in range(2):
            payload = msgspec.msgpack.encode(examine(project, pictures=job.pictures, jobs=threads))
            if job.digest and job.digest != content_digest(project):
                return changed
            before, after = after, stamps_of(project)
            if before == after:
                return Done(payload)
    except ContinuityError as error:
        return Done(None, str(error))
    return changed if after.shows_other_media(before) else Done(payload, cacheable=False)
