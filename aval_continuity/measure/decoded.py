"""Decode some frames once, forward, to be looked at in any order."""

from collections.abc import Callable, Iterable

from aval_continuity.measure.plan import by_source
from aval_continuity.measure.store import ArrayStore
from aval_continuity.media import Frame, Pending, source_reader
from aval_continuity.project import Project
from aval_continuity.project.seams import FrameKey


def decode_into(
    store: ArrayStore,
    project: Project,
    keys: Iterable[FrameKey],
    load: Callable[[Pending], Frame] = lambda pending: pending.load(),
    threads: int = 1,
) -> Callable[[FrameKey], Frame]:
    """Returns the way to get each frame back, for as long as `store` is open."""
    places: dict[FrameKey, tuple[int, int, int]] = {}
    for source, numbers in by_source(keys).items():
        for pending in source_reader(project, source, threads=threads).read(numbers):
            frame = load(pending)
            for number in pending.numbers:
                store.put((source, number), frame.pixels)
                places[source, number] = frame[1:]
    return lambda key: Frame(store.get(key), *places[key])
