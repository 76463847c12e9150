"""Many cells in a few numbers. Approvals store these, so the recipe is a file format."""

import numpy as np
from numpy import uint32 as u32
from numpy.typing import NDArray

from aval_kernels.compiling import helper, kernel
from aval_kernels.image import Image, flat


def count_sketch(image: Image, corner: tuple[int, int], bins: int) -> NDArray[np.float64]:
    """Each channel of each cell is added to one of the `bins`, with a sign. Both depend on its place alone.

    `corner` is the column and row of the first cell.
    """
    if image.ndim != 3 or bins < 1:
        raise ValueError("an image must have rows and columns, and a sketch at least one bin")
    sums = np.zeros(bins)
    _add(flat(image).reshape(image.shape), corner, sums)
    return sums


@helper
def _stirred(value: np.uint32, factor: int) -> np.uint32:
    product = u32(value * u32(factor))
    return u32(product ^ (product >> u32(15)))


@kernel
def _add(image: Image, corner: tuple[int, int], sums: NDArray[np.float64]) -> None:
    """Places are mixed in whole numbers alone, so all machines agree."""
    (rows, columns, _), (left, top) = image.shape, corner
    for y in range(rows):
        for x in range(columns):
            for channel in range(4):
                value = image[y, x, channel]
                if value:
                    place = u32((((top + y) << 18) | ((left + x) << 2) | channel) + 1)
                    mixed = _stirred(_stirred(_stirred(place, 0x9E3779B1), 0x85EBCA77), 0xC2B2AE3D)
                    sums[u32(mixed >> u32(1)) % u32(sums.size)] += value if mixed & 1 else -value
