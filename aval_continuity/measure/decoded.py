"""Decode some frames, forward, unless they are still at hand."""

import threading
from collections.abc import Callable, Generator, Iterable, Sequence, Set
from contextlib import closing

from aval_continuity.measure.plan import by_source
from aval_continuity.measure.store import ArrayStore
from aval_continuity.media import Frame, Pending, Reader, source_reader
from aval_continuity.project import Project
from aval_continuity.project.seams import FrameKey


class DecodedFrameCache:
    """Pictures of subsampled video as its decoder gave them. To get one again, all before it must be decoded.

    It keeps those that are `wanted`, while it has room. Two threads may read at once.
    """

    def __init__(self, budget: int) -> None:
        self.wanted, self._lock = set[FrameKey](), threading.Lock()
        self._room, self._pictures = budget, dict[FrameKey, tuple[Pending, int]]()

    def read(self, source: str, reader: Reader, numbers: Sequence[int]) -> Generator[Pending, None, None]:
        """From memory, if it has them all."""
        if self.has(source, numbers):
            yield from (self._pictures[source, number][0] for number in numbers)
            return
        with closing(reader.read(numbers)) as pictures:
            for pending in pictures:
                for number in pending.numbers:
                    self._keep((source, number), pending)
                yield pending

    def _keep(self, key: FrameKey, pending: Pending) -> None:
        size = pending.planes.size if pending.planes and pending.planes.is_420 else 0
        with self._lock:
            if key in self.wanted and key not in self._pictures and 0 < size <= self._room:
                self._pictures[key], self._room = (pending._replace(numbers=key[1:]), size), self._room - size

    def has(self, source: str, numbers: Iterable[int]) -> bool:
        return all((source, number) in self._pictures for number in numbers)

    def forget(self, frames: Set[FrameKey]) -> None:
        for key in frames & self._pictures.keys():
            self._room += self._pictures.pop(key)[1]

    def close(self) -> None:
        self._pictures.clear()


def decode_into(
    store: ArrayStore,
    project: Project,
    keys: Iterable[FrameKey],
    load: Callable[[Pending], Frame] = lambda pending: pending.load(),
    threads: int = 1,
) -> Callable[[FrameKey], Frame]:
    """Returns the way to get each frame back, in any order, for as long as `store` is open."""
    places: dict[FrameKey, tuple[int, int, int]] = {}
    for source, numbers in by_source(keys).items():
        for pending in source_reader(project, source, threads=threads).read(numbers):
            frame = load(pending)
            for number in pending.numbers:
                store.put((source, number), frame.pixels)
                places[source, number] = frame[1:]
    return lambda key: Frame(store.get(key), *places[key])
