"""A reduced frame, and what can be measured on it before anything is known of its subject."""

import cv2
import numpy as np
from numpy.typing import NDArray

import aval_kernels
from aval_continuity.features.images import LUMA, Image, blurred
from aval_continuity.features.lazy import lazy

_MOST_COLOURS = 4500  # visible cells; of more, one in four stands for a frame's palette

RANGE_UNIT = 106  # levels of a range, from black to white
# Grey, two of colour, and alpha. A blot may be of a new hue, and yet within the range of each primary.
_OPPONENTS = RANGE_UNIT * np.array(
    [[1 / 3, 1 / 3, 1 / 3, 0, 0], [1.2, -1.2, 0, 0, 1.2], [-0.6, -0.6, 1.2, 0, 1.2], [0, 0, 0, 0.7, 0]]
)
_AROUND = np.ones((3, 3), np.uint8)


class Raster:
    """Grids that have the same cells share these, so each is worked out once however many seams show it."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self._blurs: dict[float, Image] = {}
        self._ranges: dict[int, NDArray[np.uint8]] = {}

    def blurred(self, sigma: float) -> Image:
        if sigma not in self._blurs:
            self._blurs[sigma] = blurred(self.image, sigma)
        return self._blurs[sigma]

    def ranges(self, halvings: int) -> NDArray[np.uint8]:
        """(3, 4, cells): each channel of the picture so reduced, and its least and most within a cell."""
        if halvings not in self._ranges:
            values = cv2.convertScaleAbs(cv2.transform(self.halvings[halvings], _OPPONENTS))
            found = cv2.vconcat([values, cv2.erode(values, _AROUND), cv2.dilate(values, _AROUND)])
            self._ranges[halvings] = np.ascontiguousarray(found.reshape(3, -1, 4).swapaxes(1, 2), np.uint8)
        return self._ranges[halvings]

    @lazy
    def halvings(self) -> list[Image]:
        """The image, and then a half, a quarter and an eighth of it."""
        levels = [self.image]
        for _ in range(3):
            levels.append(np.asarray(cv2.pyrDown(levels[-1]), np.float32))
        return levels

    @lazy
    def edges(self) -> aval_kernels.Edges:
        return aval_kernels.edges(self.image)

    @lazy
    def totals(self) -> tuple[float, ...]:
        """The sum of each channel."""
        return tuple(cv2.sumElems(self.image))

    @lazy
    def detail(self) -> tuple[float, float]:
        """The strength of the finest detail, and of the next finest."""
        return aval_kernels.detail(self.image)

    @lazy
    def colours(self) -> tuple[Image, float, float]:
        """A histogram with soft bins; the standard deviation of luma; and the RMS distance from grey."""
        return self.colours_lifted(0)

    def colours_lifted(self, lift: float) -> tuple[Image, float, float]:
        image = self.image
        if np.count_nonzero(image[..., 3] > 0.02) > _MOST_COLOURS:
            image = np.asarray(
                cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.float32
            )
        return aval_kernels.colour_spread(image, LUMA, lift)
