"""The embeddings of a loop's pictures, whatever form it came in."""

from collections.abc import Callable, Iterator
from functools import partial

import cv2
import numpy as np

from aval_continuity.art.loop import Loop
from aval_continuity.measure.embeddings import Embeddings, embeddings_of
from aval_continuity.media import Frame, Pending
from aval_continuity.media.convert import Original


class Embedder:
    """Decodes each loop once. Embeddings compare only at one size, so it keeps them by the canvas."""

    def __init__(self, jobs: int, progress: Callable[[int, int], None] | None = None) -> None:
        self.jobs, self.progress = jobs, progress
        self._known: dict[tuple[Loop, tuple[int, int]], Embeddings] = {}

    def pictures(self, loop: Loop, canvas: tuple[int, int]) -> Embeddings:
        """One for each picture, however long it is held."""
        if (loop, canvas) not in self._known:
            self._known[loop, canvas] = embeddings_of(
                _pending(loop, canvas), canvas, range(loop.length), self.jobs, self.progress
            )
        return self._known[loop, canvas]

    def frames(self, loop: Loop, canvas: tuple[int, int], holds: list[int]) -> Embeddings:
        vectors, contrasts = self.pictures(loop, canvas)
        return Embeddings(np.repeat(vectors, holds, axis=0), np.repeat(contrasts, holds))


def _pending(loop: Loop, canvas: tuple[int, int]) -> Iterator[Pending]:
    if loop.clip and loop.size == canvas:
        return (pending._replace(numbers=[number]) for number, pending in enumerate(loop.clip.pictures()))
    return (
        Pending([number], partial(_on_canvas, frame, canvas)) for number, frame in enumerate(loop.frames())
    )


def _on_canvas(frame: Original, canvas: tuple[int, int]) -> Frame:
    in_bytes = cv2.convertScaleAbs(frame, alpha=255 / np.iinfo(frame.dtype).max)
    return Frame.from_rgba(np.asarray(cv2.resize(in_bytes, canvas, interpolation=cv2.INTER_AREA), np.uint8))
