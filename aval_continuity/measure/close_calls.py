"""Measure again, exactly as AVAL does, the pairs that decide a seam near its limit.

RGB sources skip AVAL's filter, which is slow and loses up to a level, so their figures differ a little.
"""

from collections.abc import Iterable
from contextlib import closing

from aval_continuity.measure.measurements import Measurements
from aval_continuity.measure.plan import Pair, by_source
from aval_continuity.measure.run import FRAME_BUDGET
from aval_continuity.measure.store import ArrayStore
from aval_continuity.media import Frame, source_reader
from aval_continuity.project import Project
from aval_continuity.project.seams import FrameKey


def measure_as_aval(project: Project, measured: Measurements, pairs: Iterable[Pair]) -> None:
    from aval_continuity.measure import pixels

    rgb = {source.id for source in measured.sources if source.matrix is None}
    chosen = [pair for pair in pairs if any(source in rgb for source, _ in pair)]
    places: dict[FrameKey, tuple[int, int, int]] = {}
    with closing(ArrayStore(FRAME_BUDGET)) as store:
        for source, numbers in by_source(key for pair in chosen for key in pair).items():
            for pending in source_reader(project, source).read(numbers):
                frame = (pending.as_aval or pending.load)()
                for number in pending.numbers:
                    store.put((source, number), frame.pixels)
                    places[source, number] = frame[1:]
        for pair in chosen:
            a, b = (Frame(store.get(key), *places[key]) for key in pair)
            measured.differences[pair] = pixels.difference(a, b, (project.width, project.height))
