"""The same tasks on an existing Dask cluster."""

import logging
import multiprocessing
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any

from aval_continuity.errors import FarmError
from aval_continuity.farm.digests import code_digest
from aval_continuity.farm.local import Workers
from aval_continuity.farm.task import Done, Job
from aval_continuity.version import __version__

CONNECT_SECONDS = 10
SILENCE_SECONDS = 30
WORKERLESS_SECONDS = 30  # long enough for a lost worker to be restarted
_STARTING = threading.Lock()


def run_on_cluster(
    jobs: Iterable[Job], *, address: str, files: Sequence[str], timeout: float
) -> Iterator[tuple[Job, Done]]:
    """`files` are the project files, which every worker must see. TLS comes from Dask's configuration."""
    try:
        import distributed
    except ImportError as error:
        raise FarmError("--scheduler needs Dask. Install avl-continuity with the extra [farm].") from error
    logging.disable()  # Dask and its libraries log tracebacks, where each failure gets a message of ours
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError, TypeError) as error:
        raise FarmError(f"cannot reach the Dask scheduler at {address}: {error}") from error
    try:
        yield from _Run(dask, client, address, files).results(iter(jobs), timeout)
    except (OSError, CancelledError) as error:
        raise FarmError(f"lost the Dask scheduler at {address}: {error}") from error
    finally:
        with suppress(OSError):
            client.close(timeout=CONNECT_SECONDS)


def _in_time(call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Dask waits for ever on a peer that has frozen."""
    caller = ThreadPoolExecutor(1)
    try:
        return caller.submit(call, *arguments, **options).result(SILENCE_SECONDS)
    except TimeoutError:
        raise TimeoutError(f"it, or a new worker, has not answered for {SILENCE_SECONDS} s") from None
    finally:
        caller.shutdown(wait=False)


class _Run:
    def __init__(self, dask: Any, client: Any, address: str, files: Sequence[str]) -> None:
        self._dask, self._client, self._address, self._files = dask, client, address, list(files)
        self._vetted: set[str] = set()
        self._last_staffed = time.monotonic()
        self._probe, self._task = _remote_functions()

    def results(self, waiting: Iterator[Job], timeout: float) -> Iterator[tuple[Job, Done]]:
        while not self._slots():
            time.sleep(0.2)
        running: dict[Any, Job] = {}
        while True:
            for job in islice(waiting, max(2 * max(self._slots(), 1) - len(running), 0)):
                running[self._client.submit(self._task, code_digest(), timeout, *job, pure=False)] = job
            if not running:
                return
            try:
                ended = self._dask.wait(list(running), timeout=1, return_when="FIRST_COMPLETED").done
            except TimeoutError:
                continue
            for future in ended:
                if done := self._result(future, running[future]):
                    yield running.pop(future), done

    def _result(self, future: Any, job: Job) -> Done | None:
        """None if the result was lost with its worker, and is being computed again."""
        try:
            return Done(*future.result(timeout=CONNECT_SECONDS))
        except TimeoutError:
            return None
        except self._dask.KilledWorker:
            return Done(None, f"{job.path}: every Dask worker that tried it was lost")
        except ImportError as error:
            raise FarmError(f"a Dask worker cannot run our tasks: {error}") from error

    def _slots(self) -> int:
        """How many tasks the cluster can run at once. Each worker is vetted when it is first seen."""
        if self._client.status != "running":
            raise OSError("the connection closed")
        threads = _in_time(self._client.nthreads)
        if new := sorted(threads.keys() - self._vetted):
            answers = _in_time(self._client.run, self._probe, self._files, workers=new, on_error="return")
            for worker, answer in answers.items():
                if not isinstance(answer, OSError):  # that one has just left
                    _vet(worker, answer)
                    self._vetted.add(worker)
        if threads:
            self._last_staffed = time.monotonic()
        elif time.monotonic() - self._last_staffed > WORKERLESS_SECONDS:
            raise FarmError(f"the scheduler at {self._address} has had no worker for {WORKERLESS_SECONDS} s")
        return int(sum(threads.values()))


def _vet(worker: str, answer: tuple[str, str, list[str]] | Exception) -> None:
    if isinstance(answer, Exception):
        raise FarmError(
            f"Dask worker {worker} cannot run our tasks: {answer!r}. Install avl-continuity on it."
        )
    version, digest, missing = answer
    if digest != code_digest():
        raise FarmError(
            f"Dask worker {worker} has another version of avl-continuity: {version} ({digest}), "
            f"not {__version__} ({code_digest()}). Install the same one everywhere."
        )
    if missing:
        raise FarmError(
            f"Dask worker {worker} cannot see {missing[0]}. Mount the projects at the same path on it."
        )


def _remote_functions() -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Nested functions travel as code, not by name, so they load on a machine that lacks our package."""

    def probe(files: list[str]) -> tuple[str, str, list[str]]:
        from pathlib import Path

        from aval_continuity.farm.digests import code_digest
        from aval_continuity.version import __version__

        return __version__, code_digest(), [file for file in files if not Path(file).is_file()][:1]

    def task(digest: str, timeout: float, *job: Any) -> tuple[bytes | None, str | None]:
        from aval_continuity.farm.cluster import run_on_worker
        from aval_continuity.farm.digests import code_digest

        if code_digest() != digest:  # it joined, and took this, before it could be vetted
            raise ImportError("it has another version of avl-continuity")
        payload, error = run_on_worker(job, timeout)
        return payload, error

    return probe, task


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
    return Workers(distributed.get_worker().state.nthreads, threads=1)
