"""Lay sketches on one grid, so that they can be compared cell by cell."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2

from aval_continuity.features.images import Image
from aval_continuity.features.sketch import Sketch, SketchPlace, as_image, filled, paste, shift_for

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

    def within(self, cells: int) -> "CommonGrid":
        """The same, or as much coarser as it must be to have no more than so many."""
        grid = self
        while grid.columns * grid.rows > cells:
            grid = grid._coarser()
        return grid

    def _coarser(self) -> "CommonGrid":
        """Cells of twice the size, which cover all of these."""
        left, top = self.left // 2, self.top // 2
        right, bottom = (self.left + self.columns + 1) // 2, (self.top + self.rows + 1) // 2
        return CommonGrid(left, top, right - left, bottom - top, self.shift + 1)

    def image(self, sketch: Sketch) -> Image:
        """Premultiplied RGBA, from 0 to 1."""
        cells, place = sketch
        image = filled(self.rows, self.columns, place)
        if place.rows:
            ratio = 2.0 ** (place.shift - self.shift)
            whole = max(int(1 / ratio), 1)  # cells of the sketch in one of ours
            above, before = place.y % whole, place.x % whole
            below, after = -(above + place.rows) % whole, -(before + place.columns) % whole
            padded = cv2.copyMakeBorder(
                cells, above, below, before, after, cv2.BORDER_CONSTANT, value=place.fill
            )
            own = cv2.resize(padded, None, fx=ratio, fy=ratio, interpolation=cv2.INTER_AREA)
            paste(image, own, int(place.x * ratio) - self.left, int(place.y * ratio) - self.top)
        return as_image(image)
