"""Colour that has been mixed with a matte by its alpha stays within that alpha of the matte."""

from collections.abc import Sequence

import numpy as np

from aval_continuity.features.images import LEVEL, LUMA, Image
from aval_continuity.thresholds import Threshold

_FAINT = 0.05, 0.5  # alpha
_NOISE = Threshold(0.04, "sRGB, from 0 to 1, by which a codec may change a pixel", "visible")
_STRAY = Threshold(0.1, "of the faint pixels, that a codec may have changed by more")


def is_straight(image: Image, matte: Sequence[int] = (0, 0, 0)) -> bool:
    """Whether whole pixels prove that they were not. It goes by luma, since video shares its chroma."""
    faint = image[(image[..., 3] > _FAINT[0]) & (image[..., 3] < _FAINT[1])]
    alpha = faint[:, 3]
    own = faint[:, :3] @ LUMA / alpha - (1 - alpha) * float(LUMA @ matte) * LEVEL
    strays = np.abs(own - alpha / 2) > alpha / 2 + _NOISE + LEVEL / alpha
    return bool(strays.sum() > _STRAY * len(strays))
