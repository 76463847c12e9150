"""A reduced frame, in the form that kernels take."""

import numpy as np
from numpy.typing import NDArray

from aval_kernels.compiling import helper

Image = NDArray[np.float32]  # (..., 4): premultiplied colour and then alpha, from 0 to 1


def flat(image: Image) -> Image:
    """Kernels do not check bounds, so a wrong shape must stop here."""
    if image.dtype != np.float32 or image.shape[-1] != 4:
        raise ValueError("an image must be a float32 array with four channels")
    return image.ravel()


def three(factors: Image) -> Image:
    """One for each colour."""
    return np.ascontiguousarray(factors, np.float32).reshape(3)


@helper
def mirrored(at: int, size: int) -> int:
    """The row or column that stands for one up to two beyond an edge. The edge itself is not repeated."""
    return min(abs(min(abs(at), 2 * (size - 1) - abs(at))), size - 1)
