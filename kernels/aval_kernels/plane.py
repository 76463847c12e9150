"""One plane of a picture, in the form that kernels take."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from aval_kernels.compiling import helper

Samples = NDArray[np.unsignedinteger[Any]]
# A decoder pads its rows. So: all from the first sample to the last, the step to the next row, and the width.
Rows = tuple[Samples, int, int]


def rows_of(plane: Samples) -> Rows:
    """Kernels do not check bounds, so a wrong shape must stop here."""
    if plane.ndim != 2 or not plane.size or plane.dtype.kind != "u":
        raise ValueError("a plane must have rows of unsigned samples")
    (height, width), size = plane.shape, plane.itemsize
    if (
        plane.flags.c_contiguous
        or plane.strides[1] != size
        or plane.strides[0] < 0
        or plane.strides[0] % size
    ):
        return plane.ravel(), width, width
    step = plane.strides[0] // size
    return as_strided(plane, ((height - 1) * step + width,), (size,)), step, width


@helper
def row(plane: Rows, y: int) -> Samples:
    samples, step, width = plane
    return samples[y * step : y * step + width]
