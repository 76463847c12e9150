"""A few frames at the size that they were encoded, for what a sketch is too coarse to show."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

import cv2
import numpy as np

from aval_continuity.features.images import Image
from aval_continuity.measure.plan import by_source
from aval_continuity.measure.store import ArrayStore
from aval_continuity.media import source_reader
from aval_continuity.project import Project
from aval_continuity.project.seams import FrameKey

CloseUps = Callable[[FrameKey], Image]  # the whole canvas, as premultiplied sRGB and alpha from 0 to 1

_MEMORY = 128 << 20
_LONGEST_SIDE = 1920  # pixels; a screen shows a larger picture reduced


@contextmanager
def close_ups(project: Project, keys: Iterable[FrameKey], jobs: int) -> Iterator[CloseUps]:
    """These frames are decoded a second time, since few projects need any, and none needs many."""
    if project.encoding:  # stretching it over the canvas would only soften it
        picture_area = project.encoding.rendition.alpha_layout.color_rect
        project = replace(project, width=picture_area.width, height=picture_area.height)
    size = project.width, project.height
    with closing(ArrayStore(_MEMORY)) as store:
        for source, numbers in by_source(keys).items():
            for pending in source_reader(project, source, threads=jobs).read(numbers):
                rgba = cv2.cvtColor(pending.load().rgba(*size), cv2.COLOR_RGBA2mRGBA)
                scale = min(_LONGEST_SIDE / max(size), 1)
                reduced = max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
                picture = cv2.resize(rgba, reduced, interpolation=cv2.INTER_AREA)
                for number in pending.numbers:
                    store.put((source, number), picture)
        yield lambda key: np.multiply(store.get(key), np.float32(1 / 255), dtype=np.float32)
