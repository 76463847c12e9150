"""Lay sketches on one grid, so that they can be compared cell by cell."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features.images import Image
from aval_continuity.features.sketch import FULL, Sketch, SketchPlace, shift_for

_MARGIN = 8  # pixels around what is drawn, so that a blur has room


class CommonGrid(NamedTuple):
    """Cells of `2 ** shift` canvas pixels. The other fields count those cells."""

    left: int
    top: int
    columns: int
    rows: int
    shift: int

    @classmethod
    def over(cls, canvas: tuple[int, int]) -> "CommonGrid":
        """All of the canvas, whatever is on it."""
        return cls._within((0, 0, *canvas), shift_for(canvas[0] * canvas[1]))

    @classmethod
    def around(cls, places: Sequence[SketchPlace], canvas: tuple[int, int]) -> "CommonGrid":
        """The finest that holds all that differs among these sketches."""
        busy = [place for place in places if place.rows]
        if not busy or len({place.fill for place in places}) > 1:
            return cls.over(canvas)
        left = max(min(p.x << p.shift for p in busy) - _MARGIN, 0)
        top = max(min(p.y << p.shift for p in busy) - _MARGIN, 0)
        right = min(max(p.x + p.columns << p.shift for p in busy) + _MARGIN, canvas[0])
        bottom = min(max(p.y + p.rows << p.shift for p in busy) + _MARGIN, canvas[1])
        shift = max(shift_for((right - left) * (bottom - top)), *(place.shift for place in busy))
        return cls._within((left, top, right, bottom), shift)

    @classmethod
    def _within(cls, edges: tuple[int, int, int, int], shift: int) -> "CommonGrid":
        left, top, right, bottom = (edge >> shift for edge in edges)
        return cls(left, top, max(right - left, 1), max(bottom - top, 1), shift)

    @property
    def cell(self) -> int:
        return 1 << self.shift

    def image(self, sketch: Sketch) -> Image:
        """Premultiplied RGBA, from 0 to 1."""
        cells, place = sketch
        # numpy is slow to repeat four numbers, and quick to repeat a row.
        fill, own_fill = (
            np.tile(np.array(place.fill, np.float32), (n, 1)) for n in (self.columns, place.columns)
        )
        image = np.zeros((self.rows, self.columns, 4), np.float32)
        if place.rows:
            ratio = 2.0 ** (place.shift - self.shift)
            whole = max(int(1 / ratio), 1)  # cells of the sketch in one of ours
            above, before = place.y % whole, place.x % whole
            below, after = -(above + place.rows) % whole, -(before + place.columns) % whole
            padded = cv2.copyMakeBorder(cells - own_fill, above, below, before, after, cv2.BORDER_CONSTANT)
            own = cv2.resize(padded, None, fx=ratio, fy=ratio, interpolation=cv2.INTER_AREA)
            row, column = int(place.y * ratio) - self.top, int(place.x * ratio) - self.left
            own = own[max(-row, 0) :, max(-column, 0) :]
            target = image[max(row, 0) :, max(column, 0) :][: own.shape[0], : own.shape[1]]
            target[:] = own[: target.shape[0], : target.shape[1]]
        return (image + fill) / np.float32(FULL)
