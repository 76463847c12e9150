"""Worker processes on this machine. A crash or a timeout costs one project, and the worker is replaced."""

import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from multiprocessing import resource_tracker

from aval_continuity.farm.resources import IDLE_WORKER_BYTES, check_bytes
from aval_continuity.farm.task import Done, Job
from aval_continuity.farm.worker import Worker, WorkerDied

_TRIES = 2  # a worker may be killed through no fault of its project, as when memory runs short
_STARTS = 3


class Workers:
    """Runs up to `count` jobs at once, while they fit in `memory` bytes. One too large for it runs alone."""

    def __init__(self, count: int, threads: int, memory: float) -> None:
        self._count, self._threads, self._memory = count, threads, memory
        self._admitted: list[int] = []  # the bytes of each job that is running
        self._all: set[Worker] = set()
        self._idle: list[Worker] = []
        self._closed = False
        self._changed = threading.Condition()
        self._turn = threading.Lock()  # held by the job that is next, so that small ones cannot starve it

    def run(self, job: Job, timeout: float) -> Done:
        """Blocks. Several threads may call it at once."""
        threads = self._threads
        while threads > 1 and check_bytes(job.pixels, threads) > self._memory / self._count:
            threads -= 1
        with self._room_for(check_bytes(job.pixels, threads)):
            for _ in range(_TRIES):
                try:
                    worker = self._take()
                except (WorkerDied, OSError) as error:
                    return Done(None, f"{job.path}: no worker process would start ({error}).")
                try:
                    return worker.run(job, threads, timeout)
                except TimeoutError:
                    return Done(None, f"{job.path}: not checked within {timeout:g} s. Raise --timeout.")
                except WorkerDied as error:
                    how = str(error)
                finally:
                    with self._changed:
                        self._idle.append(worker)
        reason = f"its worker died twice ({how}). The decoder crashed on its media, or memory ran out."
        return Done(None, f"{job.path}: {reason}")

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for worker in list(self._all):
                self._retire(worker)

    @contextmanager
    def _room_for(self, size: int) -> Iterator[None]:
        def fits() -> bool:
            running = self._admitted
            return not running or (len(running) < self._count and sum(running) + size <= self._memory)

        with self._turn, self._changed:
            self._changed.wait_for(fits)
            self._admitted.append(size)
            spare = self._memory - sum(self._admitted)
            while len(self._idle) > 1 and (len(self._all) - len(self._admitted)) * IDLE_WORKER_BYTES > spare:
                self._retire(self._idle.pop(0))
        try:
            yield
        finally:
            with self._changed:
                self._admitted.remove(size)
                self._changed.notify()

    def _take(self) -> Worker:
        """An idle worker that is still alive, or else a new one."""
        with self._changed:
            while self._idle:
                if (worker := self._idle.pop()).is_alive():
                    return worker
                self._retire(worker)
        for _ in range(_STARTS - 1):
            try:
                return self._start()
            except WorkerDied:
                continue
        return self._start()

    def _start(self) -> Worker:
        with self._changed:
            if self._closed:
                raise CancelledError
            self._all.add(worker := Worker())
        try:
            worker.wait_until_ready()
        except WorkerDied:
            with self._changed:
                self._retire(worker)
            raise
        return worker

    def _retire(self, worker: Worker) -> None:
        self._all.discard(worker)
        worker.kill()


def run_locally(
    jobs: Iterable[Job], *, count: int, threads: int, memory: float, timeout: float
) -> Iterator[tuple[Job, Done]]:
    workers, waiting, ahead = Workers(count, threads, memory), iter(jobs), 2 * count
    callers = ThreadPoolExecutor(ahead, initializer=_deafen)
    try:
        running = {callers.submit(workers.run, job, timeout): job for job in islice(waiting, ahead)}
        while running:
            # On Windows, Ctrl-C cannot end a wait that has no timeout.
            for future in wait(running, 0.5, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
                running |= {callers.submit(workers.run, job, timeout): job for job in islice(waiting, 1)}
    finally:
        workers.close()
        callers.shutdown(wait=False, cancel_futures=True)


def _deafen() -> None:
    """Workers inherit this from the thread that starts them, so Ctrl-C cannot catch one half started."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # first, since starting it lifts the block
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
