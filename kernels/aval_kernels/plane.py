"""One plane of a decoder's picture, in the form that kernels take."""

from typing import Any

import numba
import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

PLANE = (numba.types.Array(numba.uint8, 1, "C", readonly=True), numba.int64)


def flattened(plane: NDArray[Any]) -> tuple[Bytes, int]:
    """Its samples and the padding between its rows as one run, which can be vectorised; and a row's pitch."""
    (rows, columns), (pitch, step) = plane.shape, plane.strides
    if plane.dtype != np.uint8 or step != 1 or pitch < columns or not plane.size:
        raise ValueError("a plane must be a 2-D uint8 array whose rows are contiguous and in order")
    return as_strided(plane, ((rows - 1) * pitch + columns,), (1,), writeable=False), pitch


def check_420(luma: Bytes, blue: Bytes, red: Bytes) -> None:
    """Kernels do not check bounds, so a wrong shape must stop here."""
    if not luma.shape == (2 * blue.shape[0], 2 * blue.shape[1]) or blue.shape != red.shape:
        raise ValueError("each chroma plane must be half as wide and half as high as the luma plane")
