"""A few frames at the size that they were encoded, for what a sketch is too coarse to show."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache

import cv2
import numpy as np

from aval_continuity.measure.decoded import DecodedFrameCache
from aval_continuity.measure.measurements import CloseUps
from aval_continuity.measure.plan import by_source
from aval_continuity.measure.store import ArrayStore
from aval_continuity.media import Pending, source_reader
from aval_continuity.media.encode import Picture
from aval_continuity.project import Project
from aval_continuity.project.seams import FrameKey

_MEMORY = 128 << 20
_KEPT = 4  # pictures: those of one seam, half of which the next may share
_LONGEST_SIDE = 1920  # pixels; a screen shows a larger picture reduced


@contextmanager
def close_ups(
    project: Project, keys: Iterable[FrameKey], decoded: DecodedFrameCache, jobs: int
) -> Iterator[CloseUps]:
    """A picture that is still kept is converted when it is asked for, since its planes take less room."""
    waiting: dict[FrameKey, Pending] = {}
    with closing(ArrayStore(_MEMORY)) as store:
        for source, numbers in by_source(keys).items():
            is_kept = decoded.has(source, numbers)
            for pending in decoded.read(source, source_reader(project, source, threads=jobs), numbers):
                if is_kept:
                    waiting[source, pending.numbers[0]] = pending
                    continue
                picture = _close_up(project, pending)
                for number in pending.numbers:
                    store.put((source, number), picture)
        yield lru_cache(_KEPT)(
            lambda key: _close_up(project, waiting[key]) if key in waiting else store.get(key)
        )


def _close_up(project: Project, pending: Pending) -> Picture:
    # To stretch an encoding over the canvas would only soften it.
    as_encoded = pending.original if project.encoding else None
    rgba = as_encoded() if as_encoded else pending.load().rgba(project.width, project.height)
    if not pending.planes or pending.planes.alpha is not None:
        rgba = cv2.cvtColor(rgba, cv2.COLOR_RGBA2mRGBA)
    if (scale := _LONGEST_SIDE / max(rgba.shape)) < 1:
        size = [max(round(side * scale), 1) for side in rgba.shape[1::-1]]
        rgba = cv2.resize(rgba, size, interpolation=cv2.INTER_AREA)
    return np.asarray(rgba, np.uint8)
