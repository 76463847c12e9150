"""One frame as several vectors. The distance between two frames' vectors is one measure of a step."""

import math
import operator
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

import aval_kernels
from aval_continuity.features.images import DARK, LUMA, Image
from aval_continuity.features.lazy import lazy
from aval_continuity.features.raster import Raster
from aval_continuity.features.subject_grid import SubjectGrid

FINE, COARSE, BROAD = 0.015, 0.06, 0.2  # blur, as a share of the subject's height


class Loss(NamedTuple):
    """What a retouch could not bring back: `margin` cells at the edges, and colours outside a range.

    With `soft_colours`, it is the colour of all that is part transparent, which cells cannot put right.
    """

    margin: float = 0
    lowest: float = 0
    highest: tuple[float, ...] = (1, 1, 1)
    soft_colours: bool = False

    def with_(self, other: "Loss | None") -> "Loss":
        if other is None:
            return self
        highest = tuple(map(min, self.highest, other.highest))
        margin, lowest = max(self.margin, other.margin), max(self.lowest, other.lowest)
        return Loss(margin, lowest, highest, self.soft_colours or other.soft_colours)


class Traits(NamedTuple):
    """A frame's short vectors. Places and sizes count in the subject's heights."""

    centre: list[float]
    spread: list[float]  # the standard deviation of the outline, across and down
    area: list[float]
    brightness: list[float]
    tint: list[float]
    contrast: list[float]  # the standard deviation of luma, and the RMS distance from grey
    sharpness: list[float]  # the logarithm of the finest detail's strength, over that of the next finest
    grain: list[float]  # which way its edges run
    texture: list[float]  # logarithms: how few its edges are, how jagged each way, and how much is flat
    haze: list[float]  # how much of it is part transparent
    lean: list[float]  # the slant of the outline, and how lopsided it is
    light: list[float]  # the logarithm of the subject's own luma, with no backdrop in it
    cast: list[float]  # that of each of its colours, over its luma


class FrameFeatures:
    """Pictures are scaled so that a distance is an RMS over the subject, and sizes count in its heights."""

    def __init__(self, raster: Raster, grid: SubjectGrid[Any], loss: Loss | None = None) -> None:
        self._raster, self.image, self.grid, self.loss = raster, raster.image, grid, loss
        # A backdrop's noise is part of every difference, so some of it must count in the area too.
        self._area = math.sqrt(grid.rows * grid.columns * grid.area) if grid.backdrop else grid.area

    def suffering(self, loss: Loss) -> "FrameFeatures":
        """Softened, and without what a retouched frame has lost, so that the two can be compared."""
        image = np.asarray(cv2.GaussianBlur(self.image, (5, 5), 0.9), np.float32)
        cover, margin = self.grid.cover(image), math.ceil(loss.margin)
        if loss.lowest > 0 or min(loss.highest) < 1 or loss.soft_colours:
            alpha = self.image[..., 3:]
            colours = self.image[..., :3].clip(
                alpha * np.float32(loss.lowest), alpha * np.array(loss.highest, np.float32)
            )
            if loss.soft_colours:
                colours *= np.clip(20 * alpha - 19, 0, 1)
            image[..., :3] = cv2.GaussianBlur(colours, (5, 5), 0.9)
        if 0 < margin < min(cover.shape) / 3:
            edges = np.ones(cover.shape, bool)
            edges[margin:-margin, margin:-margin] = False
            image[edges, :3] = 0.5 * image[edges, 3:]
            cover = cover * ~edges if self.grid.backdrop else cover
        softened = FrameFeatures(Raster(image), self.grid)
        softened.cover = cover
        return softened

    def scale_of(self, image: Image) -> float:
        """What makes a distance between two blurred pictures of this size an RMS over the subject."""
        return math.sqrt(self.image.size / image.size / (3 * self._area))

    def _picture(self, image: Image) -> Image:
        return image * np.float32(self.scale_of(image))

    def apart_from(self, other: "FrameFeatures") -> float:
        """The plain difference: an RMS over the subject."""
        return cv2.norm(self.fine, other.fine)

    def halved(self, times: int) -> Image:
        return self._raster.halvings[times]

    def ranges(self, halvings: int) -> NDArray[np.uint8]:
        return self._raster.ranges(halvings)

    @property
    def histogram(self) -> Image:
        return self._raster.colours[0]

    @lazy
    def softened(self) -> Image:
        """Blurred just enough that a step of one cell does not look like another picture."""
        return self._raster.blurred(max(FINE * self.grid.height, 0.7))

    @lazy
    def patches(self) -> Image:
        """Blurred to the size of the smallest part that matters, such as a hand."""
        return self._raster.blurred(max(COARSE * self.grid.height / 1.5, 1.3))

    @lazy
    def fine(self) -> Image:
        return self._picture(self.softened)

    @lazy
    def coarse(self) -> Image:
        """Blurred, a difference keeps growing with the distance moved; sharp, it soon levels off."""
        return self._picture(self._raster.blurred(max(COARSE * self.grid.height, 1.2)))

    @lazy
    def broad(self) -> Image:
        side = min(self.grid.rows, self.grid.columns)
        return self._picture(self._raster.blurred(max(BROAD * max(self.grid.height, 0.7 * side), 2)))

    @lazy
    def cover(self) -> Image:
        return self.grid.cover(self.image)

    @lazy
    def _area_shown(self) -> float:
        return float(cv2.sumElems(self.cover)[0]) / self.grid.area

    @lazy
    def _presence(self) -> float:
        """1, falling to 0 as the subject fades out, when its place and colour stop meaning anything."""
        return min(self._area_shown / 0.4, 1)

    @lazy
    def traits(self) -> Traits:
        grid, presence, (red, green, blue, alpha) = self.grid, self._presence, self._raster.totals
        # What is faint on a backdrop is noise, and noise far from the subject would weigh heavily.
        weights = np.square(self.cover) if grid.backdrop else self.cover
        moments = cv2.moments(weights)
        *own, opacity = (weights.ravel() @ self.image.reshape(-1, 4)).tolist()
        light, *cast = (
            math.log1p(max(total, 0) / (DARK * (opacity + 0.01 * grid.area)))
            for total in (sum(map(operator.mul, own, LUMA.tolist())), *own)
        )
        mass, unit = max(moments["m00"], 1e-6), presence / grid.height
        mean = [total / max(alpha, 0.4 * self._area) for total in (red, green, blue)]
        brightness = sum(map(operator.mul, mean, LUMA.tolist()))
        (finest, next_finest), floor = self._raster.detail, 0.004 * math.sqrt(self._area)
        edges, size = self._raster.edges, (moments["mu20"] + moments["mu02"]) / mass + 1
        energy, shown = edges.energy + floor**2, alpha + 0.1 * self._area
        return Traits(
            centre=[
                (moments["m10"] / mass - grid.columns / 2) * unit,
                (moments["m01"] / mass - grid.rows / 2) * unit,
            ],
            spread=[math.sqrt(max(moments[name], 0) / mass) * unit for name in ("mu20", "mu02")],
            area=[self._area_shown],
            brightness=[brightness],
            tint=[colour - brightness for colour in mean],
            contrast=[spread * presence for spread in self._raster.colours[1:]],
            sharpness=[math.log((finest + floor) / (next_finest + floor))],
            grain=[turn / energy for turn in edges.turns],
            texture=[
                math.log((edges.length + 0.004 * self._area) ** 2 / (energy * shown)) / 2,
                *(math.log((bend + floor**2) / energy) / 2 for bend in edges.bends),
                math.log(edges.flat / shown + 0.1) / 2,
            ],
            haze=[math.log(edges.haze / shown + 0.02)],
            lean=[
                moments[name] * presence / (mass * size**power)
                for names, power in ((("mu11",), 1), (("mu30", "mu21", "mu12", "mu03"), 1.5))
                for name in names
            ],
            light=[light],
            cast=[colour - light for colour in cast],
        )

    @lazy
    def level(self) -> float:
        """The sum of its mean colour's channels, however little there is of it."""
        *colours, alpha = (total * self.scale_of(self.image) + 1e-6 for total in self._raster.totals)
        return sum(colours) / alpha

    @lazy
    def log_lumas(self) -> Image:
        """A histogram of the subject's own, in which a backdrop has no part."""
        return aval_kernels.log_lumas(self.image, self.cover, LUMA, cored=self.grid.backdrop is not None)

    @lazy
    def palette(self) -> Image:
        """The roots of a colour histogram with soft bins, so that a distance is Hellinger's."""
        return self._roots(self.histogram)

    def palette_lifted(self, lift: float) -> Image:
        return self._roots(self._raster.colours_lifted(lift)[0])

    def _roots(self, histogram: Image) -> Image:
        return np.asarray(np.sqrt(histogram * self._presence**2 + 1e-4), np.float32)
