"""One small grid for a group of frames, cropped to their subject."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.backdrop import Backdrop
from aval_continuity.features.images import Box, Image, solid
from aval_continuity.features.sketch import FULL, Sketch, SketchPlace

Key = TypeVar("Key")

_CELLS, _ROWS = 9000, 88  # at most, on the grid; more detail costs time and finds no more
_SURVEYED = 16  # frames from which the backdrop and the subject's usual size are taken
_LEAST_MARGIN = 12  # the grid reaches one part in this many beyond the subject


class SubjectGrid(Generic[Key]):
    """`cell` is the grid's spacing in canvas pixels, and `left`, `top` its corner.

    `height` is the subject's usual height in cells, and `area` the cells that it usually covers.
    """

    def __init__(
        self,
        canvas: tuple[int, int],
        keys: Sequence[Key],
        places: Iterable[SketchPlace],
        sketch: Callable[[Key], Sketch],
    ) -> None:
        self._canvas, self._sketch = canvas, sketch
        busy = [place for place in places if place.rows]
        self._coarsest = 1 << max((place.shift for place in busy), default=0)
        self._lay_over(
            min((p.x << p.shift for p in busy), default=0),
            min((p.y << p.shift for p in busy), default=0),
            max(((p.x + p.columns) << p.shift for p in busy), default=1),
            max(((p.y + p.rows) << p.shift for p in busy), default=1),
        )
        survey = scattered(keys, _SURVEYED)
        images = np.array([self.image(key) for key in survey])
        self.backdrop = Backdrop.behind(images)
        if self.backdrop:
            # Any frame may show something outside the subject's usual place, so all are consulted.
            x, y, width, height = self.on_canvas(self.backdrop.reach(map(self.image, keys)))
            self._lay_over(x, y, x + width, y + height)
            images = np.array([self.image(key) for key in survey])
            self.backdrop = Backdrop.behind(images, cropped=True)
        covers = np.array([self.cover(image) for image in images])
        shown = [cover for cover in covers if cover.max() > 0.02] or [np.ones_like(covers[0])]
        self.has_outline = self.backdrop is not None or float(np.median(covers.mean(axis=(1, 2)))) < 0.9
        self.height = max(float(np.median([(solid(cover).sum(axis=1) > 0.5).sum() for cover in shown])), 4.0)
        self.area = max(float(np.quantile([cover.sum() for cover in shown], 0.7)), 4.0)

    def _lay_over(self, left: int, top: int, right: int, bottom: int) -> None:
        margin = max(right - left, bottom - top) // _LEAST_MARGIN + 2
        left, top = max(left - margin, 0), max(top - margin, 0)
        right, bottom = min(right + margin, self._canvas[0]), min(bottom + margin, self._canvas[1])
        spacing = max(math.sqrt((right - left) * (bottom - top) / _CELLS), (bottom - top) / _ROWS)
        self.cell = self._coarsest * math.ceil(spacing / self._coarsest)
        self.left, self.top = left - left % self._coarsest, top - top % self._coarsest
        self.rows = max((bottom - self.top) // self.cell, 1)
        self.columns = max((right - self.left) // self.cell, 1)

    def image(self, key: Key) -> Image:
        cells, place = self._sketch(key)
        across = max(self.cell >> place.shift, 1)
        if across > 8:  # a speck on a wide grid: shrinking it first keeps the scratch image small
            return self._speck(cells, place)
        grid = np.empty((self.rows * across, self.columns * across, 4), np.uint16)
        grid.view(np.uint64)[:] = np.array(place.fill, np.uint16).view(np.uint64)
        _paste(grid, cells, place.x - (self.left >> place.shift), place.y - (self.top >> place.shift))
        small = cv2.resize(grid, (self.columns, self.rows), interpolation=cv2.INTER_AREA)
        return np.multiply(small, np.float32(1 / FULL), dtype=np.float32)

    def _speck(self, cells: NDArray[np.uint16], place: SketchPlace) -> Image:
        rows = (((place.y + np.arange(place.rows)) << place.shift) - self.top) // self.cell
        columns = (((place.x + np.arange(place.columns)) << place.shift) - self.left) // self.cell
        fill, share = np.array(place.fill, np.float32), ((1 << place.shift) / self.cell) ** 2
        grid = np.zeros((self.rows + 2, self.columns + 2, 4), np.float32)
        where = np.ix_(np.clip(rows, -1, self.rows) + 1, np.clip(columns, -1, self.columns) + 1)
        np.add.at(grid, where, (cells - fill) * share)
        return np.asarray(np.maximum(grid[1:-1, 1:-1] + fill, 0) / FULL, np.float32)

    def cover(self, image: Image) -> Image:
        """How much of each cell is the subject, from 0 to 1. All of it, where no subject stands out."""
        return self.backdrop.matte(image) if self.backdrop else np.ascontiguousarray(image[..., 3])

    def inside(self, cover: Image) -> NDArray[np.bool_]:
        """Cells whose colour is the subject's own, and not mixed with a backdrop or a shadow."""
        whole = solid(cover) > 0.5
        if not self.backdrop:
            return whole
        core = cv2.erode(whole.astype(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) > 0
        return core if core.sum() > 0.25 * whole.sum() else whole

    def on_canvas(self, box: Box) -> Box:
        """From cells to canvas pixels."""
        x, y = self.left + box[0] * self.cell, self.top + box[1] * self.cell
        return (
            x,
            y,
            min(box[2] * self.cell, self._canvas[0] - x),
            min(box[3] * self.cell, self._canvas[1] - y),
        )

    def in_cells(self, x: float, y: float) -> tuple[float, float]:
        return (x - self.left) / self.cell, (y - self.top) / self.cell

    def in_pixels(self, column: float, row: float) -> tuple[float, float]:
        return self.left + column * self.cell, self.top + row * self.cell


def scattered(keys: Sequence[Key], most: int) -> Sequence[Key]:
    """Evenly through the list, but out of step with any cycle in it."""
    if len(keys) <= most:
        return keys
    golden = (math.sqrt(5) - 1) / 2
    return [keys[int((n + n * golden % 1) * len(keys) / most)] for n in range(most)]


def _paste(grid: NDArray[np.uint16], cells: NDArray[np.uint16], column: int, row: int) -> None:
    top, left = max(row, 0), max(column, 0)
    bottom, right = min(row + cells.shape[0], grid.shape[0]), min(column + cells.shape[1], grid.shape[1])
    if bottom > top and right > left:
        grid[top:bottom, left:right] = cells[top - row : bottom - row, left - column : right - column]
