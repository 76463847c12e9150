"""A decoded frame, which may be stored without its even border."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray


class Frame(NamedTuple):
    """8-bit straight RGBA at canvas size, one `uint32` a pixel.

    `pixels` has its corner at `x`, `y`. Every pixel outside it equals `fill`, the canvas's first pixel.
    A character on an empty canvas takes a fraction of the memory and time that way, and nothing is lost.
    """

    pixels: NDArray[np.uint32]
    x: int
    y: int
    fill: int

    @classmethod
    def from_rgba(cls, rgba: NDArray[np.uint8]) -> "Frame":
        words = rgba.view(np.uint32)[..., 0]
        x, y, width, height = cv2.boundingRect((words != words[0, 0]).view(np.uint8))
        return cls(words[y : y + height, x : x + width].copy(), x, y, int(words[0, 0]))

    def rgba(self, width: int, height: int) -> NDArray[np.uint8]:
        """The whole canvas, as (height, width, 4)."""
        words = np.empty((height, width), np.uint32)
        bottom, right = self.y + self.pixels.shape[0], self.x + self.pixels.shape[1]
        words[: self.y] = words[bottom:] = words[:, : self.x] = words[:, right:] = self.fill
        words[self.y : bottom, self.x : right] = self.pixels
        return words[..., None].view(np.uint8)
