"""Any frame of a project's sources, though they decode only forwards. None is written to disk."""

import threading
from collections import OrderedDict
from collections.abc import Generator

from aval_continuity.media import Pending, source_reader
from aval_continuity.mending.pictures import Delivered
from aval_continuity.project import Project, limits

_BUDGET = 160 << 20  # bytes of decoded video; a frame that has made way for others is decoded again
_MOST_OPEN = 2  # decoders, each of which holds many frames of its own
_FIRST_LOOK = 8  # frames before the first that is asked for, which are likely to be wanted too


class Originals:
    """Safe to use from several threads."""

    def __init__(self, project: Project, jobs: int) -> None:
        self.project, self._jobs = project, jobs
        self._kept: OrderedDict[Delivered, Pending] = OrderedDict()
        self._reading: dict[str, tuple[int, Generator[Pending, None, None]]] = {}
        self._held, self._lock = 0, threading.Lock()

    def __getitem__(self, frame: Delivered) -> Pending:
        with self._lock:
            while frame not in self._kept:
                self._read_on(frame)
            self._kept.move_to_end(frame)
            return self._kept[frame]

    def close(self) -> None:
        """Frees all that it holds. It may still be used."""
        for _, pictures in self._reading.values():
            pictures.close()
        self._reading.clear()
        self._kept.clear()
        self._held = 0

    def _read_on(self, frame: Delivered) -> None:
        following, pictures = self._reading.pop(frame.source, (0, None))
        if pictures is None or frame.number < following:
            # Whoever has gone back may go on backwards.
            first = max(frame.number - max(len(self._kept) // 2 * bool(pictures), _FIRST_LOOK), 0)
            if pictures:
                pictures.close()
            elif len(self._reading) >= _MOST_OPEN:
                self._reading.pop(next(iter(self._reading)))[1].close()
            reader = source_reader(self.project, frame.source, threads=self._jobs)
            pictures = reader.read(range(first, limits.FRAMES))
        pending = next(pictures)
        self._reading[frame.source] = pending.numbers[-1] + 1, pictures
        while self._held > _BUDGET:
            self._held -= self._size(self._kept.popitem(last=False)[1])
        for key in (Delivered(frame.source, number) for number in pending.numbers):
            self._held += self._size(pending) * (key not in self._kept)
            self._kept[key] = pending

    def _size(self, pending: Pending) -> int:
        return pending.planes.size if pending.planes else 4 * self.project.width * self.project.height
