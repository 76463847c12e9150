"""A decoder's own YUV planes, which can be reduced for far less than it costs to convert them."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple, cast

import av
import numpy as np
from numpy.typing import NDArray

import aval_kernels

# The weights of red and blue in luma (ITU-T H.273, table 4).
_WEIGHTS = {
    "bt601": (0.299, 0.114),
    "bt709": (0.2126, 0.0722),
    "bt2020": (0.2627, 0.0593),
    "fcc": (0.30, 0.11),
    "smpte240m": (0.212, 0.087),
}
_FULL_RANGE = 2
_PLANAR = re.compile(r"yuv[aj]?4(20|22|44)p(1[02]le)?")


class Planes(NamedTuple):
    """Views, each (rows, columns). `to_srgb` is (3, 4): it takes Y, U, V and 1 to sRGB values from 0 to 1.

    `alpha_levels` are the values of `alpha` that are clear and opaque.
    """

    colour: tuple[NDArray[Any], ...]
    to_srgb: NDArray[np.float32]
    alpha: NDArray[Any] | None
    alpha_levels: tuple[int, int]

    @property
    def is_subsampled(self) -> bool:
        return bool(self.colour[0].shape != self.colour[1].shape)

    @property
    def is_420(self) -> bool:
        """Whether there is one sample of chroma to each two by two of luma."""
        return self.colour[0].shape == tuple(2 * side for side in self.colour[1].shape)

    @property
    def is_even(self) -> bool:
        """Whether every sample of chroma has as many of luma as the next: not so if a halved side is odd."""
        sides = zip(self.colour[0].shape, self.colour[1].shape, strict=True)
        return all(whole in (own, 2 * own) for whole, own in sides)

    @property
    def is_common(self) -> bool:
        """Most video is opaque, 8-bit and 4:2:0, so that is reduced by a kernel of its own."""
        return self.alpha is None and self.colour[0].itemsize == 1 and self.is_420

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(plane.nbytes for plane in (*self.colour, self.alpha) if plane is not None)

    def each(self) -> Iterator[tuple[NDArray[Any], int, int]]:
        """Each plane, with the pixels that one of its samples covers, across and down."""
        height, width = self.colour[0].shape
        for plane in (*self.colour, self.alpha):
            if plane is not None:
                yield plane, round(width / plane.shape[1]), round(height / plane.shape[0])

    def busy_edges(self) -> tuple[int, int, int, int]:
        """As `aval_kernels.busy_box`, in pixels, for all the planes together. They must be `is_even`."""
        boxes, whole = [], (0, 0, *self.colour[0].shape[::-1])
        for plane, across, down in self.each():
            left, top, right, bottom = aval_kernels.busy_box(plane)
            if (box := (left * across, top * down, right * across, bottom * down)) == whole:
                return box
            boxes += [box] if right else []
        lefts, tops, rights, bottoms = zip(*boxes or [(0, 0, 0, 0)], strict=True)
        return min(lefts), min(tops), max(rights), max(bottoms)

    def busy_part(self, margin: int) -> tuple["Planes", int, int]:
        """All that is not an even ground, with an even `margin` of pixels; and its left and top.

        A character leaves most of its canvas empty. The part's first pixel converts as the picture's does.
        """
        (height, width), (left, top, right, bottom) = self.colour[0].shape, self.busy_edges()
        left, top = (max(edge - edge % 2 - margin, 0) for edge in (left, top))
        if right and not (left or top):  # the first pixel may not be like the ground, once converted
            right, bottom = width, height
        right, bottom = min(right + right % 2 + margin, width), min(bottom + bottom % 2 + margin, height)
        luma, blue, red, *alpha = (
            plane[top // down : bottom // down, left // across : right // across]
            for plane, across, down in self.each()
        )
        return self._replace(colour=(luma, blue, red), alpha=alpha[0] if alpha else None), left, top


def planes_of(frame: av.VideoFrame, matrix: str | None) -> Planes | None:
    """None unless the frame is planar YUV."""
    if matrix is None or not _PLANAR.fullmatch(frame.format.name):
        return None
    bits = frame.format.components[0].bits
    dtype = np.dtype(np.uint8 if bits == 8 else "<u2")
    views: list[NDArray[Any]] = [
        np.ndarray(
            (plane.height, plane.width), dtype, cast(Any, plane), strides=(plane.line_size, dtype.itemsize)
        )
        for plane in frame.planes
    ]
    alpha = views[3] if len(views) > 3 else None
    return Planes(tuple(views[:3]), _to_srgb(matrix, bits, _is_full(frame)), alpha, (0, (1 << bits) - 1))


def fixed_point_matrix(frame: av.VideoFrame, matrix: str) -> list[int]:
    """For `aval_kernels.to_rgba`.

    FFmpeg keeps video range's weights to 16 bits, and derives all from those.
    """
    (_, _, red), (_, *green), (_, blue, _) = np.rint(_mixing(matrix) * (255 / 224 * 65536))
    chroma = np.array([red, *green, blue])
    weights = [65536, *np.trunc(chroma * 224 / 255)] if _is_full(frame) else [65536 * 255 // 219, *chroma]
    return [0 if _is_full(frame) else 16, *(int(weight + 4) >> 3 for weight in weights)]


def _is_full(frame: av.VideoFrame) -> bool:
    return frame.color_range == _FULL_RANGE or frame.format.name.startswith("yuvj")


def _mixing(matrix: str) -> NDArray[np.float64]:
    red, blue = _WEIGHTS[matrix]
    to_red, to_blue, green = 2 * (1 - red), 2 * (1 - blue), 1 - red - blue
    return np.array([[1, 0, to_red], [1, -blue * to_blue / green, -red * to_red / green], [1, to_blue, 0]])


@cache
def _to_srgb(matrix: str, bits: int, full_range: bool) -> NDArray[np.float32]:
    mixing = _mixing(matrix)
    step = 1 << (bits - 8)
    spans = np.full(3, (1 << bits) - 1) if full_range else np.array([219, 224, 224]) * step
    zeros = np.array([0 if full_range else 16, 128, 128]) * step
    return np.column_stack([mixing / spans, -(mixing / spans) @ zeros]).astype(np.float32)
