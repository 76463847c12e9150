"""One frame as several vectors. The distance between two frames' vectors is one measure of a step."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np

from aval_continuity.features.images import LUMA, Image, blurred, straight
from aval_continuity.features.lazy import lazy
from aval_continuity.features.subject_grid import SubjectGrid

FINE, COARSE, BROAD = 0.015, 0.06, 0.2  # blur, as a share of the subject's height
_PALETTE_LEVELS = 6  # of each channel
_MOST_COLOURS = 1500  # cells that stand for a frame's palette
_CORNERS = np.indices((2, 2, 2)).reshape(3, 8, 1)


class Loss(NamedTuple):
    """What a retouch could not bring back: `margin` cells at the edges, and colours outside a range."""

    margin: float = 0
    lowest: float = 0
    highest: tuple[float, ...] = (1, 1, 1)

    def with_(self, other: "Loss | None") -> "Loss":
        if other is None:
            return self
        highest = tuple(map(min, self.highest, other.highest))
        return Loss(max(self.margin, other.margin), max(self.lowest, other.lowest), highest)


class Look:
    """Pictures are scaled so that a distance is an RMS over the subject, and sizes count in its heights."""

    def __init__(self, image: Image, grid: SubjectGrid[Any], loss: Loss | None = None) -> None:
        self.image, self.grid, self.loss = image, grid, loss
        # A backdrop's noise is part of every difference, so some of it must count in the area too.
        self._area = math.sqrt(grid.rows * grid.columns * grid.area) if grid.backdrop else grid.area

    def suffering(self, loss: Loss) -> "Look":
        """Softened, and without what a retouched look has lost, so that the two can be compared."""
        image = np.asarray(cv2.GaussianBlur(self.image, (5, 5), 0.9), np.float32)
        cover, margin = self.grid.cover(image), math.ceil(loss.margin)
        if loss.lowest > 0 or min(loss.highest) < 1:
            alpha = self.image[..., 3:]
            colours = self.image[..., :3].clip(
                alpha * np.float32(loss.lowest), alpha * np.array(loss.highest, np.float32)
            )
            image[..., :3] = cv2.GaussianBlur(colours, (5, 5), 0.9)
        if 0 < margin < min(cover.shape) / 3:
            edges = np.ones(cover.shape, bool)
            edges[margin:-margin, margin:-margin] = False
            image[edges, :3] = 0.5 * image[edges, 3:]
            cover = cover * ~edges if self.grid.backdrop else cover
        look = Look(image, self.grid)
        look.cover = cover
        return look

    def _picture(self, image: Image) -> Image:
        cells = self.image.size / image.size
        return image * np.float32(np.sqrt(cells / (3 * self._area)))

    @lazy
    def softened(self) -> Image:
        """Blurred just enough that a step of one cell does not look like another picture."""
        return blurred(self.image, max(FINE * self.grid.height, 0.7))

    @lazy
    def patches(self) -> Image:
        """Blurred to the size of the smallest part that matters, such as a hand."""
        return blurred(self.image, max(COARSE * self.grid.height / 1.5, 1.3))

    @lazy
    def fine(self) -> Image:
        return self._picture(self.softened)

    @lazy
    def coarse(self) -> Image:
        """Blurred, a difference keeps growing with the distance moved; sharp, it soon levels off."""
        return self._picture(blurred(self.image, max(COARSE * self.grid.height, 1.2)))

    @lazy
    def broad(self) -> Image:
        side = min(self.grid.rows, self.grid.columns)
        return self._picture(blurred(self.image, max(BROAD * max(self.grid.height, 0.7 * side), 2)))

    @lazy
    def cover(self) -> Image:
        return self.grid.cover(self.image)

    @lazy
    def _moments(self) -> dict[str, float]:
        # What is faint on a backdrop is noise, and noise far from the subject would weigh heavily.
        return dict(cv2.moments(np.square(self.cover) if self.grid.backdrop else self.cover))

    @lazy
    def _presence(self) -> float:
        """1, falling to 0 as the subject fades out, when its place and colour stop meaning anything."""
        return min(float(self.cover.sum()) / self.grid.area / 0.4, 1)

    @lazy
    def area(self) -> Image:
        return np.array([self.cover.sum() / self.grid.area], np.float32)

    @lazy
    def centre(self) -> Image:
        moments, grid = self._moments, self.grid
        centre = np.array([moments["m10"], moments["m01"]]) / max(moments["m00"], 1e-6)
        return np.asarray(
            (centre - (grid.columns / 2, grid.rows / 2)) * self._presence / grid.height, np.float32
        )

    @lazy
    def spread(self) -> Image:
        """The standard deviation of the outline, across and down."""
        moments = self._moments
        variances = np.maximum([moments["mu20"], moments["mu02"]], 0) / max(moments["m00"], 1e-6)
        return np.asarray(np.sqrt(variances) * self._presence / self.grid.height, np.float32)

    @lazy
    def _colours(self) -> tuple[Image, Image]:
        """Some cells' straight colours, as (3, cells), and each one's share of the subject."""
        pixels = self.image.reshape(-1, 4)
        cells = np.flatnonzero(pixels[:, 3] > 0.02)
        if cells.size > 3 * _MOST_COLOURS:
            halved = cv2.resize(self.image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            pixels = np.asarray(halved, np.float32).reshape(-1, 4)
            cells = np.flatnonzero(pixels[:, 3] > 0.02)
        chosen = pixels[cells]
        weights = chosen[:, 3] / max(float(chosen[:, 3].sum()), 1e-6)
        return np.ascontiguousarray(straight(chosen).T.clip(0, 1)), weights

    @lazy
    def _mean(self) -> Image:
        total = np.array(cv2.sumElems(self.image), np.float32)
        return np.asarray(total[:3] / max(total[3], 0.4 * self._area), np.float32)

    @lazy
    def brightness(self) -> Image:
        return np.array([self._mean @ LUMA], np.float32)

    @lazy
    def tint(self) -> Image:
        return np.asarray(self._mean - self.brightness, np.float32)

    @lazy
    def contrast(self) -> Image:
        """The standard deviation of luma, and the RMS distance from grey."""
        colours, weights = self._colours
        luma = LUMA @ colours
        squares = np.square(luma - luma @ weights) @ weights, np.square(colours - luma).mean(axis=0) @ weights
        return np.asarray(np.sqrt(squares) * self._presence, np.float32)

    @lazy
    def sharpness(self) -> Image:
        """The logarithm of the finest detail's strength, over that of the next finest."""
        once = cv2.GaussianBlur(self.image, (3, 3), 0.8)
        floor = 0.004 * np.sqrt(self._area)
        finest, next_finest = cv2.norm(self.image, once), cv2.norm(once, cv2.blur(once, (5, 5)))
        return np.array([np.log((finest + floor) / (next_finest + floor))], np.float32)

    @lazy
    def palette(self) -> Image:
        return self.palette_lifted(0)

    def palette_lifted(self, lift: float) -> Image:
        """The roots of a colour histogram with soft bins, so that a distance is Hellinger's."""
        colours, weights = self._colours
        colours = np.minimum(colours + np.float32(lift), 1)
        position = colours * np.float32(_PALETTE_LEVELS - 1.001)
        lower = position.astype(np.intp)
        part = np.square(
            np.sin((position - lower.astype(np.float32)) * np.float32(np.pi / 2))
        )  # so that its root is smooth
        red, green, blue = np.stack([1 - part, part], axis=1)
        shares = (red * weights)[:, None, None] * green[:, None] * blue
        strides = _PALETTE_LEVELS ** np.arange(3)
        bins = strides @ lower + np.tensordot(strides, _CORNERS, 1)
        histogram = np.bincount(bins.ravel(), shares.ravel(), _PALETTE_LEVELS**3)
        return np.asarray(np.sqrt(histogram * self._presence**2 + 1e-4), np.float32)
