"""A decoded frame, which may be stored without its even border."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import aval_kernels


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
        left, top, right, bottom = aval_kernels.busy_box(words)
        return cls(words[top:bottom, left:right].copy(), left, top, int(words[0, 0]))

    def rgba(self, width: int, height: int) -> NDArray[np.uint8]:
        """The whole canvas, as (height, width, 4)."""
        words = np.empty((height, width), np.uint32)
        bottom, right = self.y + self.pixels.shape[0], self.x + self.pixels.shape[1]
        words[: self.y] = words[bottom:] = words[:, : self.x] = words[:, right:] = self.fill
        words[self.y : bottom, self.x : right] = self.pixels
        return words[..., None].view(np.uint8)
