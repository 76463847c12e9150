"""The picture that kernels take: a rectangle of pixels on an even background."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray


class PatchLike(Protocol):
    @property
    def pixels(self) -> NDArray[np.uint32]: ...
    @property
    def x(self) -> int: ...
    @property
    def y(self) -> int: ...
    @property
    def fill(self) -> int: ...


class Patch(NamedTuple):
    """`pixels` (rows, columns) has its corner at `x`, `y` on the canvas. Every other pixel is `fill`."""

    pixels: NDArray[np.uint32]
    x: int = 0
    y: int = 0
    fill: int = 0


def check_patch(patch: PatchLike, canvas: tuple[int, int] | None = None) -> None:
    """Kernels do not check bounds, so a wrong shape must stop here. `canvas` is (width, height)."""
    pixels = patch.pixels
    if pixels.dtype != np.uint32 or pixels.ndim != 2 or not pixels.flags.c_contiguous:
        raise ValueError("pixels must be a C-contiguous 2-D uint32 array; use np.ascontiguousarray")
    right, bottom = patch.x + pixels.shape[1], patch.y + pixels.shape[0]
    if min(patch.x, patch.y) < 0 or (canvas and (right > canvas[0] or bottom > canvas[1])):
        raise ValueError(f"a patch from ({patch.x}, {patch.y}) to ({right}, {bottom}) is off the canvas")


def check_table(table: NDArray[np.float64]) -> None:
    if table.shape != (256,) or table.dtype != np.float64:
        raise ValueError("the transfer table must hold 256 float64 values")
