"""A group of sketches on one small grid, cropped to the subject."""

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity.measure.measurements import Measurements
from aval_continuity.measure.plan import samples
from aval_continuity.project import Unit
from aval_continuity.project.seams import FrameKey
from aval_continuity.results import Region
from aval_continuity.verdict.backdrop import Backdrop
from aval_continuity.verdict.lazy import lazy

Images = NDArray[np.float32]  # frames, rows, columns, and perhaps channels

LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)  # ITU-R BT.709, for linear light

_CELLS, _ROWS = 9000, 88  # at most, on the grid; more detail costs time and finds no more
_SURVEYED = 16  # frames that are looked at to find the subject and the backdrop
_KEPT = 800  # images; a bound on memory where a long body has a portal on every frame


class Stage:
    """Where `units` play. `cell` is the grid's spacing in canvas pixels, and `left`, `top` its corner."""

    def __init__(self, measured: Measurements, units: Sequence[Unit]) -> None:
        self._measured = measured
        keys = [key for unit in units for key in samples(unit)]
        self._survey = keys if len(keys) <= _SURVEYED else _scattered(keys)
        places = [place for key in keys if (place := measured.places[key]).rows]
        self._coarsest = 1 << max((place.shift for place in places), default=0)
        self._frame(
            min((p.x << p.shift for p in places), default=0),
            min((p.y << p.shift for p in places), default=0),
            max(((p.x + p.columns) << p.shift for p in places), default=1),
            max(((p.y + p.rows) << p.shift for p in places), default=1),
        )
        self.backdrop = Backdrop.behind(self.light(self._survey))
        if self.backdrop:
            box = self.region(*self.backdrop.box)
            self._frame(box.x, box.y, box.x + box.width, box.y + box.height)
            self.backdrop = Backdrop.behind(self.light(self._survey), cropped=True)

    def _frame(self, left: int, top: int, right: int, bottom: int) -> None:
        """Lay the grid over a box of the canvas, with a margin."""
        margin = max(right - left, bottom - top) // 16 + 2
        left, top = max(left - margin, 0), max(top - margin, 0)
        right, bottom = min(right + margin, self._measured.width), min(bottom + margin, self._measured.height)
        spacing = max(math.sqrt((right - left) * (bottom - top) / _CELLS), (bottom - top) / _ROWS)
        self.cell = self._coarsest * math.ceil(spacing / self._coarsest)
        self.left, self.top = left - left % self._coarsest, top - top % self._coarsest
        self.rows = max((bottom - self.top) // self.cell, 1)
        self.columns = max((right - self.left) // self.cell, 1)
        self._kept: dict[tuple[FrameKey, object], Images] = {}

    def _each(self, keys: Sequence[FrameKey], kind: object, make: Callable[[FrameKey], Images]) -> Images:
        """Seams share most of their frames, so what is made of a frame is kept."""
        if len(self._kept) > _KEPT:
            self._kept.clear()
        return np.array([self._one(key, kind, make) for key in keys])

    def _one(self, key: FrameKey, kind: object, make: Callable[[FrameKey], Images]) -> Images:
        image = self._kept.get((key, kind))
        if image is None:  # two threads may both make it, and get the same
            image = self._kept[key, kind] = make(key)
        return image

    def _light(self, key: FrameKey) -> Images:
        return self._one(key, "light", self._place)

    def _see(self, key: FrameKey) -> Images:
        light = self._light(key)
        return np.asarray(cv2.sqrt(light * cv2.merge([cv2.extractChannel(light, 3)] * 4)), np.float32)

    def light(self, keys: Sequence[FrameKey]) -> Images:
        """Linear premultiplied RGBA, from 0 to 1."""
        return self._each(keys, "light", self._place)

    def seen(self, keys: Sequence[FrameKey], sigma: float = 0) -> Images:
        """Premultiplied RGBA on a scale where equal differences are about equally visible."""
        if not sigma:
            return self._each(keys, "seen", self._see)
        return self._each(keys, sigma, lambda key: blurred(self._one(key, "seen", self._see), sigma))

    def cover(self, keys: Sequence[FrameKey]) -> Images:
        """How much of each cell is the subject, from 0 to 1. All of it, where no subject stands out."""
        backdrop = self.backdrop
        return self._each(
            keys, "cover", lambda k: backdrop.matte(self._light(k)) if backdrop else self._light(k)[..., 3]
        )

    def _place(self, key: FrameKey) -> Images:
        place, cells = self._measured.places[key], self._measured.sketch(key)
        across = max(self.cell >> place.shift, 1)
        if across > 8:  # a speck on a wide stage: shrinking it first keeps the scratch image small
            return self._place_speck(key)
        grid = np.empty((self.rows * across, self.columns * across, 4), np.uint16)
        grid.view(np.uint64)[:] = np.array(place.fill, np.uint16).view(np.uint64)
        _paste(grid, cells, place.x - (self.left >> place.shift), place.y - (self.top >> place.shift))
        small = cv2.resize(grid, (self.columns, self.rows), interpolation=cv2.INTER_AREA)
        return np.multiply(small, np.float32(1 / 65535), dtype=np.float32)

    def _place_speck(self, key: FrameKey) -> Images:
        place, cells = self._measured.places[key], self._measured.sketch(key)
        rows = (((place.y + np.arange(place.rows)) << place.shift) - self.top) // self.cell
        columns = (((place.x + np.arange(place.columns)) << place.shift) - self.left) // self.cell
        fill, share = np.array(place.fill, np.float32), ((1 << place.shift) / self.cell) ** 2
        grid = np.zeros((self.rows + 2, self.columns + 2, 4), np.float32)
        where = np.ix_(np.clip(rows, -1, self.rows) + 1, np.clip(columns, -1, self.columns) + 1)
        np.add.at(grid, where, (cells - fill) * share)
        return np.asarray(np.maximum(grid[1:-1, 1:-1] + fill, 0) / 65535, np.float32)

    def inside(self, cover: Images) -> NDArray[np.bool_]:
        """Cells whose colour is the subject's own, and not mixed with a backdrop or a shadow."""
        whole = solid(cover) > 0.5
        if not self.backdrop:
            return whole
        cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        core = np.array([cv2.erode(frame.astype(np.uint8), cross) for frame in whole], bool)
        return core if core.sum() > 0.25 * whole.sum() else whole

    @lazy
    def has_outline(self) -> bool:
        """Whether `cover` has a shape to measure."""
        return self.backdrop is not None or float(self.cover(self._survey).mean()) < 0.9

    @lazy
    def height(self) -> float:
        """The subject's usual height, in cells."""
        widths = solid(self.cover(self._survey)).sum(axis=2)
        return max(float(np.median((widths > 0.5).sum(axis=1))), 4.0)

    def region(self, column: int, row: int, columns: int, rows: int) -> Region:
        x, y = self.left + column * self.cell, self.top + row * self.cell
        width, height = self._measured.width - x, self._measured.height - y
        return Region(x, y, min(columns * self.cell, width), min(rows * self.cell, height))


def solid(cover: Images) -> Images:
    """Cover, with what is half transparent, as a baked shadow is, counting for little."""
    relative = cover / max(float(cover.max()), 1e-6)
    return np.asarray(np.square(np.square(relative)), np.float32)


def blurred(image: Images, sigma: float) -> Images:
    """One frame blurred by `sigma` cells, on a grid as coarse as that allows."""
    step = max(int(sigma), 1)
    size = max(image.shape[1] // step, 1), max(image.shape[0] // step, 1)
    small = cv2.resize(image[: size[1] * step, : size[0] * step], size, interpolation=cv2.INTER_AREA)
    taps = 2 * math.ceil(2.5 * sigma / step) + 1
    return np.asarray(cv2.GaussianBlur(small, (taps, taps), sigma / step), np.float32)


def _scattered(keys: Sequence[FrameKey]) -> list[FrameKey]:
    """Evenly through the list, but out of step with any cycle in it."""
    golden = (math.sqrt(5) - 1) / 2
    return [keys[int((n + n * golden % 1) * len(keys) / _SURVEYED)] for n in range(_SURVEYED)]


def _paste(grid: NDArray[np.uint16], cells: NDArray[np.uint16], column: int, row: int) -> None:
    top, left = max(row, 0), max(column, 0)
    bottom, right = min(row + cells.shape[0], grid.shape[0]), min(column + cells.shape[1], grid.shape[1])
    if bottom > top and right > left:
        grid[top:bottom, left:right] = cells[top - row : bottom - row, left - column : right - column]
