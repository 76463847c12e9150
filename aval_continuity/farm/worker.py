"""One worker process. It shares no queue or lock with another, so its death can break nothing else.

The pools of `concurrent.futures`, loky and Pebble share a queue, so they break when an idle worker is killed.
Nor can they retire one to make room for a large project.
"""

import multiprocessing
import os
import signal
import threading
from multiprocessing.connection import Connection
from typing import Any

from aval_continuity.farm.task import Done, Job, prepare_worker, run_job

_START_SECONDS = 600  # the first start on a machine compiles the kernels, perhaps beside many others


class WorkerDied(Exception):
    """The message says how."""


class Worker:
    """After `WorkerDied` or `TimeoutError` the process is gone, and the worker is of no more use."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with theirs:
            self._process.start()

    def wait_until_ready(self) -> None:
        try:
            failure = self._exchange(None, _START_SECONDS)
        except TimeoutError:
            failure = f"not ready within {_START_SECONDS} s"
        if failure:
            raise WorkerDied(failure)

    def run(self, job: Job, threads: int, timeout: float) -> Done:
        done: Done = self._exchange((job, threads), timeout)
        return done

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def kill(self) -> None:
        self._process.kill()
        self._process.join()

    def _exchange(self, message: object, seconds: float) -> Any:
        """The timer kills the process, which ends a blocked send as well as a blocked receive."""
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            self._process.kill()

        timer = threading.Timer(seconds, expire)
        timer.daemon = True
        timer.start()
        try:
            self._pipe.send(message)
            return self._pipe.recv()
        except (EOFError, OSError):
            self.kill()
            if expired.is_set():
                raise TimeoutError from None
            code = self._process.exitcode or 0
            raise WorkerDied(signal.strsignal(-code) if code < 0 else f"exit code {code}") from None
        finally:
            timer.cancel()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the coordinator, which then stops us
    threading.Thread(target=_die_with_parent, daemon=True).start()
    try:
        pipe.recv()
        pipe.send(failure := _prepare())
        while not failure:
            pipe.send(_run(*pipe.recv()))
    except (EOFError, OSError):
        pass  # the coordinator has gone


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _prepare() -> str | None:
    try:
        prepare_worker()
    except Exception as error:
        return repr(error)
    return None


def _run(job: Job, threads: int) -> Done:
    try:
        return run_job(job, threads)
    except Exception as error:
        return Done(None, f"{job.path}: the check failed unexpectedly: {error!r}")
