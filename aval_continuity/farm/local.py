"""Worker processes on this machine. A crash or a timeout costs one project, and the worker is replaced."""

import multiprocessing
import signal
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from itertools import islice
from multiprocessing import resource_tracker

import pebble

from aval_continuity.farm.task import Done, Job, prepare_worker, run_job

_TRIES = 2  # a worker may be killed through no fault of its project, as when memory runs short


class Workers:
    def __init__(self, count: int, threads: int) -> None:
        self._threads = threads
        context = multiprocessing.get_context("spawn")
        self._pool = pebble.ProcessPool(count, initializer=prepare_worker, context=context)

    def run(self, job: Job, timeout: float) -> Done:
        """Blocks. Several threads may call it at once."""
        reason = ""
        for _ in range(_TRIES):
            try:
                done: Done = self._pool.schedule(run_job, [job, self._threads], timeout=timeout).result()
                return done
            except TimeoutError:
                return Done(None, f"{job.path}: not checked within {timeout:g} s. Raise --timeout.")
            except pebble.ProcessExpired as error:
                how = (
                    signal.strsignal(-error.exitcode) if error.exitcode < 0 else f"exit code {error.exitcode}"
                )
                reason = (
                    f"its worker died twice ({how}). The decoder crashed on its media, or memory ran out."
                )
            except Exception as error:
                return Done(None, f"{job.path}: the check failed unexpectedly: {error!r}")
        return Done(None, f"{job.path}: {reason}")

    def close(self) -> None:
        self._pool.stop()  # type: ignore[no-untyped-call]
        self._pool.join()


def run_locally(
    jobs: Iterable[Job], *, count: int, threads: int, timeout: float
) -> Iterator[tuple[Job, Done]]:
    workers, waiting, ahead = Workers(count, threads), iter(jobs), 2 * count
    callers = ThreadPoolExecutor(ahead, initializer=_deafen)
    try:
        running = {callers.submit(workers.run, job, timeout): job for job in islice(waiting, ahead)}
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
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
