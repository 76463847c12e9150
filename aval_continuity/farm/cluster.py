"""The same tasks on an existing Dask cluster."""

import logging
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, NamedTuple

from aval_continuity.errors import FarmError
from aval_continuity.farm.digests import code_digest
from aval_continuity.farm.remote import remote_functions
from aval_continuity.farm.roster import Roster, in_time
from aval_continuity.farm.task import Done, Job

CONNECT_SECONDS = 10
_MOST_MOVES = 3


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
        yield from _Run(dask, client, Roster(client, address, files), timeout).results(iter(jobs))
    except (OSError, CancelledError) as error:
        raise FarmError(f"lost the Dask scheduler at {address}: {error}") from error
    finally:
        with suppress(OSError):
            client.close(timeout=CONNECT_SECONDS)


class _Sent(NamedTuple):
    """Dask may run the job on any of `workers`. It has been taken back `moves` times before."""

    job: Job
    workers: frozenset[str]
    moves: int


class _Run:
    def __init__(self, dask: Any, client: Any, roster: Roster, timeout: float) -> None:
        self._dask, self._client, self._roster, self._timeout = dask, client, roster, timeout
        self._task = remote_functions().task
        self._running: dict[Any, _Sent] = {}
        self._taken_back: deque[tuple[Job, int]] = deque()

    def results(self, waiting: Iterator[Job]) -> Iterator[tuple[Job, Done]]:
        while True:
            self._roster.refresh()
            yield from self._take_back()
            self._send(waiting)
            if self._running:
                yield from self._collect()
            elif self._roster.ready:
                return
            else:
                time.sleep(0.1)

    def _send(self, waiting: Iterator[Job]) -> None:
        workers = frozenset(self._roster.ready)
        while len(self._running) < 2 * sum(self._roster.ready.values()):
            job, moves = self._taken_back.popleft() if self._taken_back else (next(waiting, None), 0)
            if job is None:
                return
            future = self._client.submit(
                self._task, code_digest(), self._timeout, *job, workers=sorted(workers), pure=False
            )
            self._running[future] = _Sent(job, workers, moves)

    def _take_back(self) -> Iterator[tuple[Job, Done]]:
        """The jobs that a frozen worker holds, and those whose workers have all gone."""
        held: set[str] = set()
        if frozen := sorted(self._roster.frozen):
            for listed in (self._client.processing, self._client.has_what):
                held.update(*in_time(listed, frozen).values())
        for future, sent in list(self._running.items()):
            if future.key in held or sent.workers.isdisjoint(self._roster.ready):
                del self._running[future]
                future.release()
                if sent.moves < _MOST_MOVES:
                    self._taken_back.append((sent.job, sent.moves + 1))
                else:
                    yield sent.job, _lost(sent.job)

    def _collect(self) -> Iterator[tuple[Job, Done]]:
        with suppress(TimeoutError):  # nothing has ended, or the worker that has the result is lost or frozen
            for future in self._dask.wait(list(self._running), timeout=1, return_when="FIRST_COMPLETED").done:
                done = self._result(future)
                yield self._running.pop(future).job, done

    def _result(self, future: Any) -> Done:
        try:
            return Done(*future.result(timeout=CONNECT_SECONDS))
        except self._dask.KilledWorker:
            return _lost(self._running[future].job)
        except ImportError as error:
            raise FarmError(f"a Dask worker cannot run our tasks: {error}") from error


def _lost(job: Job) -> Done:
    return Done(None, f"{job.path}: every Dask worker that tried it was lost")
