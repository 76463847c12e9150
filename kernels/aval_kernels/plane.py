"""One plane of a decoder's picture, in the form that kernels take."""

import numba
import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

# A decoder pads its rows. A kernel takes each with `np.ascontiguousarray`, which copies nothing, and lets the
# loop over it vectorise.
PLANE = numba.types.Array(numba.uint8, 2, "A", readonly=True)


def check_420(luma: Bytes, blue: Bytes, red: Bytes) -> None:
    """Kernels do not check bounds, so a wrong shape must stop here."""
    if luma.shape != (2 * blue.shape[0], 2 * blue.shape[1]) or blue.shape != red.shape:
        raise ValueError("each chroma plane must be half as wide and half as high as the luma plane")
