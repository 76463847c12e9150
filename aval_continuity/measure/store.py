"""Arrays kept in memory up to a budget, and in a temporary file beyond it."""

import tempfile
import threading
from collections import defaultdict
from collections.abc import Hashable
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aval_continuity.errors import OutputError


class _Spilled(NamedTuple):
    offset: int
    slot: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


class ArrayStore:
    """Safe to use from several threads. The file has no name, so nothing is left however we end."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.held = 0  # bytes in memory
        self._items: dict[Hashable, NDArray[Any] | _Spilled] = {}
        self._file: IO[bytes] | None = None
        self._end = 0
        self._free: defaultdict[int, list[int]] = defaultdict(list)
        self._lock = threading.Lock()

    def put(self, key: Hashable, array: NDArray[Any]) -> None:
        with self._lock:
            if self.held + array.nbytes <= self.budget or not array.size:
                self.held += array.nbytes
                self._items[key] = array
            else:
                self._items[key] = self._spill(array)

    def get(self, key: Hashable) -> NDArray[Any]:
        item = self._items[key]
        if not isinstance(item, _Spilled):
            return item
        array = np.empty(item.shape, item.dtype)
        with self._lock:
            assert self._file
            self._file.seek(item.offset)
            self._file.readinto(array.data)  # type: ignore[attr-defined]
        return array

    def drop(self, key: Hashable) -> None:
        with self._lock:
            item = self._items.pop(key)
            if isinstance(item, _Spilled):
                self._free[item.slot].append(item.offset)
            else:
                self.held -= item.nbytes

    def close(self) -> None:
        self._items.clear()
        if self._file:
            self._file.close()

    def _spill(self, array: NDArray[Any]) -> _Spilled:
        slot = 1 << (array.nbytes - 1).bit_length()  # few sizes of slot, so that freed ones are used again
        if self._free[slot]:
            offset = self._free[slot].pop()
        else:
            offset, self._end = self._end, self._end + slot
        try:
            self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - see close
            self._file.seek(offset)
            rest = array.data.cast("B")
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            raise OutputError(
                f"cannot keep frames in a temporary file: {error.strerror}. "
                "Free some disk space, or set TMPDIR to a folder that has some."
            ) from error
        return _Spilled(offset, slot, array.shape, array.dtype)
