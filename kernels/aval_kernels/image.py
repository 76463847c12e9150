"""A reduced frame, in the form that kernels take."""

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.float32]  # (..., 4): premultiplied colour and then alpha, from 0 to 1


def flat(image: Image) -> Image:
    """Kernels do not check bounds, so a wrong shape must stop here."""
    if image.dtype != np.float32 or image.shape[-1] != 4:
        raise ValueError("an image must be a float32 array with four channels")
    return image.ravel()


def three(factors: Image) -> Image:
    """One for each colour."""
    return np.ascontiguousarray(factors, np.float32).reshape(3)
