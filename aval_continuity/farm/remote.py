"""What runs on a Dask cluster's machines."""

import multiprocessing
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from aval_continuity.farm import resources
from aval_continuity.farm.local import Workers
from aval_continuity.farm.task import Done, Job

_STARTING = threading.Lock()


class Remote(NamedTuple):
    """`census` runs on the scheduler, and the others on workers."""

    census: Callable[..., dict[str, tuple[int, float]]]
    probe: Callable[..., tuple[str, str, list[str]]]
    task: Callable[..., tuple[Any, ...]]


def remote_functions() -> Remote:
    """Nested functions travel as code, not by name, so they load on a machine that lacks our package."""

    def census(dask_scheduler: Any) -> dict[str, tuple[int, float]]:
        """Each worker's threads, and the seconds since its last heartbeat."""
        from distributed.metrics import time

        return {name: (w.nthreads, time() - w.last_seen) for name, w in dask_scheduler.workers.items()}

    def probe(files: list[str]) -> tuple[str, str, list[str]]:
        import os

        from aval_continuity.farm.digests import code_digest
        from aval_continuity.version import __version__

        return __version__, code_digest(), [file for file in files if not os.path.lexists(file)][:1]

    def task(digest: str, timeout: float, *job: Any) -> tuple[Any, ...]:
        from aval_continuity.farm.digests import code_digest

        if code_digest() != digest:  # it has taken the address of a worker that was vetted
            raise ImportError("it has another version of avl-continuity")
        from aval_continuity.farm.remote import run_on_worker

        return tuple(run_on_worker(job, timeout))

    return Remote(census, probe, task)


def run_on_worker(job: tuple[Any, ...], timeout: float) -> Done:
    """In a child process, so that a crash or a timeout does not take the Dask worker with it."""
    with _STARTING:
        workers = _children()
    return workers.run(Job(*job), timeout)


@cache
def _children() -> Workers:
    import distributed

    # Dask marks its workers as daemons, and a daemon may not start children. Ours exit when it does.
    multiprocessing.current_process().daemon = False
    return Workers(distributed.get_worker().state.nthreads, threads=1, memory=resources.memory())
