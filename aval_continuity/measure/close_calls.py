"""Measure again, exactly as AVAL does, the pairs that decide a seam near its limit.

RGB sources skip AVAL's filter, which is slow and loses up to a level, so their figures differ a little.
"""

from collections.abc import Iterable
from contextlib import closing

from aval_continuity.measure import pixels
from aval_continuity.measure.decoded import decode_into
from aval_continuity.measure.measurements import Measurements
from aval_continuity.measure.plan import Pair
from aval_continuity.measure.run import FRAME_BUDGET
from aval_continuity.measure.store import ArrayStore
from aval_continuity.project import Project


def measure_as_aval(project: Project, measured: Measurements, pairs: Iterable[Pair]) -> bool:
    """Returns whether there was anything to measure."""
    rgb = {source.id for source in measured.sources if source.matrix is None}
    chosen = [pair for pair in pairs if any(source in rgb for source, _ in pair)]
    if not chosen:
        return False
    keys = {key for pair in chosen for key in pair}
    measured.reconsider(keys)
    with closing(ArrayStore(FRAME_BUDGET)) as store:
        frame = decode_into(store, project, keys, lambda pending: (pending.as_aval or pending.load)())
        for a, b in chosen:
            measured.differences[a, b] = pixels.difference(
                frame(a), frame(b), (project.width, project.height)
            )
    return True
