"""Tables that one thread may read while others are still filling them."""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Arrivals:
    """What some tables share: whether more is to come."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.expected = self._is_abandoned = False

    @contextmanager
    def shared(self) -> Iterator[None]:
        """If the block fails, the tables are abandoned."""
        try:
            yield
        except BaseException:
            self.abandon()
            raise

    def abandon(self) -> None:
        """Every thread that fills the tables or reads them is stopped, when it next comes to `heed`."""
        self._is_abandoned = True

    def heed(self) -> None:
        if self._is_abandoned:
            raise CancelledError

    @contextmanager
    def expecting(self) -> Iterator[None]:
        """Within the block, a reader waits for what is missing."""
        self.expected = True
        try:
            yield
        finally:
            with self.changed:
                self.expected = False
                self.changed.notify_all()


class Arriving(dict[K, V], Generic[K, V]):
    def __init__(self, arrivals: Arrivals) -> None:
        self._arrivals = arrivals

    def __setitem__(self, key: K, value: V) -> None:
        with self._arrivals.changed:
            super().__setitem__(key, value)
            self._arrivals.changed.notify_all()

    def __missing__(self, key: K) -> V:
        arrivals = self._arrivals
        with arrivals.changed:
            arrivals.changed.wait_for(lambda: key in self or not arrivals.expected)
        arrivals.heed()
        if key not in self:
            raise KeyError(key)
        return self[key]
