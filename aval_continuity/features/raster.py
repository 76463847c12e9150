"""A reduced frame, and what can be measured on it before anything is known of its subject."""

import cv2
import numpy as np

import aval_kernels
from aval_continuity.features.images import LUMA, Image, blurred
from aval_continuity.features.lazy import lazy

_MOST_COLOURS = 4500  # visible cells; of more, one in four stands for a frame's palette


class Raster:
    """Grids that have the same cells share these, so each is worked out once however many seams show it."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self._blurs: dict[float, Image] = {}

    def blurred(self, sigma: float) -> Image:
        if sigma not in self._blurs:
            self._blurs[sigma] = blurred(self.image, sigma)
        return self._blurs[sigma]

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
