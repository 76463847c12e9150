"""Keep numpy's matrix library to one thread. Its idle ones would spin on the cores that we decode on."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


class _Limit:
    """It holds for the whole process, so checks that overlap share it, and the last to end lifts it."""

    def __init__(self) -> None:
        self._lock, self._users, self._undo = threading.Lock(), 0, ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._users and os.environ.get("OPENBLAS_NUM_THREADS") != "1":  # as the program sets it
                from threadpoolctl import threadpool_limits

                self._undo.enter_context(threadpool_limits(1, "blas"))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._undo.close()


one_blas_thread = _Limit().held
