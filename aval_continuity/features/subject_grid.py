"""One small grid for a group of frames, cropped to their subject."""

import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Generic, NamedTuple, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.backdrop import Backdrop
from aval_continuity.features.images import Box, Image, median, ranked_at, solid
from aval_continuity.features.raster import Raster
from aval_continuity.features.sketch import FULL, Sketch, SketchPlace, as_image, filled, paste

Key = TypeVar("Key")

_CELLS, _ROWS = 9000, 88  # at most, on the grid; more detail costs time and finds no more
_SURVEYED = 16  # frames from which the backdrop and the subject's usual size are taken
_LEAST_MARGIN = 12  # the grid reaches one part in this many beyond the subject


class _Cells(NamedTuple):
    left: int
    top: int
    cell: int
    rows: int
    columns: int


class Rasters(Generic[Key]):
    """Lays sketches on grids, and keeps the last few that it made."""

    def __init__(self, sketch: Callable[[Key], Sketch], most: int = 0) -> None:
        self.on = lru_cache(most)(partial(_raster, sketch))


class SubjectGrid(Generic[Key]):
    """`cell` is the grid's spacing in canvas pixels, and `left`, `top` its corner.

    `height` is the subject's usual height in cells, and `area` the cells that it usually covers. All of a
    `turning` subject moves, so it can be told even from a backdrop that has detail of its own.
    """

    def __init__(
        self,
        canvas: tuple[int, int],
        keys: Sequence[Key],
        places: Iterable[SketchPlace],
        rasters: Rasters[Key],
        *,
        turning: bool = False,
    ) -> None:
        self._canvas, self._rasters = canvas, rasters
        busy = [place for place in places if place.rows]
        self._coarsest = 1 << max((place.shift for place in busy), default=0)
        edges = (
            min((p.x << p.shift for p in busy), default=0),
            min((p.y << p.shift for p in busy), default=0),
            max(((p.x + p.columns) << p.shift for p in busy), default=1),
            max(((p.y + p.rows) << p.shift for p in busy), default=1),
        )
        self._lay_over(*self._with_margin(*edges))
        survey = scattered(keys, _SURVEYED)
        images = np.array([self.image(key) for key in survey])
        self.backdrop = Backdrop.behind(images)
        if self.backdrop:
            # Any frame may show something outside the subject's usual place, unless that is everywhere.
            box = self.backdrop.box
            if self._around(box) != self._around((0, 0, self.columns, self.rows)):
                box = self.backdrop.reach(map(self.image, keys))
            self._lay_over(*self._around(box))
            images = np.array([self.image(key) for key in survey])
            self.backdrop = Backdrop.behind(
                images, cropped=True, detailed=turning and not self.backdrop.plain
            )
        covers = np.array([self.cover(image) for image in images])
        shown = [cover for cover in covers if cover.max() > 0.02] or [np.ones_like(covers[0])]
        self.has_outline = self.backdrop is not None or float(median(covers.mean(axis=(1, 2)))) < 0.9
        self.height = max(
            float(statistics.median(int((solid(cover).sum(axis=1) > 0.5).sum()) for cover in shown)), 4.0
        )
        self.area = max(ranked_at(np.array([cover.sum() for cover in shown]), 0.7)[0], 4.0)

    def _with_margin(self, left: int, top: int, right: int, bottom: int) -> tuple[int, int, int, int]:
        margin, (width, height) = max(right - left, bottom - top) // _LEAST_MARGIN + 2, self._canvas
        return (
            max(left - margin, 0),
            max(top - margin, 0),
            min(right + margin, width),
            min(bottom + margin, height),
        )

    def _around(self, box: Box) -> tuple[int, int, int, int]:
        x, y, width, height = self.on_canvas(box)
        return self._with_margin(x, y, x + width, y + height)

    def _lay_over(self, left: int, top: int, right: int, bottom: int) -> None:
        spacing = max(math.sqrt((right - left) * (bottom - top) / _CELLS), (bottom - top) / _ROWS)
        self.cell = self._coarsest * math.ceil(spacing / self._coarsest)
        self.left, self.top = left - left % self._coarsest, top - top % self._coarsest
        self.rows = max((bottom - self.top) // self.cell, 1)
        self.columns = max((right - self.left) // self.cell, 1)

    def raster(self, key: Key) -> Raster:
        return self._rasters.on(key, _Cells(self.left, self.top, self.cell, self.rows, self.columns))

    def image(self, key: Key) -> Image:
        return self.raster(key).image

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


def _raster(sketch: Callable[[Key], Sketch], key: Key, on: _Cells) -> Raster:
    cells, place = sketch(key)
    across = max(on.cell >> place.shift, 1)
    if across > 8:  # a speck on a wide grid: shrinking it first keeps the scratch image small
        return Raster(_speck(cells, place, on))
    grid = filled(on.rows * across, on.columns * across, place)
    paste(grid, cells, place.x - (on.left >> place.shift), place.y - (on.top >> place.shift))
    return Raster(as_image(cv2.resize(grid, (on.columns, on.rows), interpolation=cv2.INTER_AREA)))


def _speck(cells: NDArray[np.uint16], place: SketchPlace, on: _Cells) -> Image:
    rows = (((place.y + np.arange(place.rows)) << place.shift) - on.top) // on.cell
    columns = (((place.x + np.arange(place.columns)) << place.shift) - on.left) // on.cell
    fill, share = np.array(place.fill, np.float32), ((1 << place.shift) / on.cell) ** 2
    grid = np.zeros((on.rows + 2, on.columns + 2, 4), np.float32)
    where = np.ix_(np.clip(rows, -1, on.rows) + 1, np.clip(columns, -1, on.columns) + 1)
    np.add.at(grid, where, (cells - fill) * share)
    return np.asarray(np.maximum(grid[1:-1, 1:-1] + fill, 0) / FULL, np.float32)
