"""Colour that has been mixed with a matte by its alpha stays within that alpha of the matte.

The images are premultiplied, so one that was exported so has been multiplied twice.
"""

from collections.abc import Sequence

import numpy as np

from aval_continuity.features.images import LEVEL, LUMA, Image
from aval_continuity.thresholds import Threshold

_FAINT = 0.05, 0.5  # alpha
_ROUNDING = 3 * LEVEL
_NOISE = Threshold(0.04, "sRGB, from 0 to 1, by which a codec may change a pixel", "visible")
_STRAY = Threshold(0.1, "of the faint pixels, that a codec may have changed by more")


def is_straight(image: Image, matte: Sequence[int] = (0, 0, 0)) -> bool:
    """Whether whole pixels prove that they were not. It goes by luma, since video shares its chroma."""
    faint = _faint(image)
    alpha = faint[:, 3]
    own = faint[:, :3] @ LUMA / alpha - (1 - alpha) * float(LUMA @ matte) * LEVEL
    strays = np.abs(own - alpha / 2) > alpha / 2 + _NOISE + LEVEL / alpha
    return bool(strays.sum() > _STRAY * len(strays))


def is_within_alpha(image: Image) -> bool:
    """Whether no colour is above its alpha, but for rounding, as when it has been multiplied by that."""
    faint = _faint(image)
    above = faint[:, :3].max(axis=1) / faint[:, 3] - faint[:, 3] - 0.5 * LEVEL / faint[:, 3]
    return len(faint) > 0 and bool(np.quantile(above, 0.99) < _ROUNDING)


def _faint(image: Image) -> Image:
    return image[(image[..., 3] > _FAINT[0]) & (image[..., 3] < _FAINT[1])]
